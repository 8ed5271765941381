"""Find messages in folders that the bridge does not follow."""

from collections.abc import Collection, Sequence
from contextlib import suppress

from ...models.mail.mime import DERIVED_ID, NotMail, parse
from .download import batches, download, fetch
from .session import Client, opens

MAX_FOLDERS = 100


def identify(client: Client, uids: Sequence[int]) -> dict[int, str]:
    """The ids of these messages of the selected folder, from their headers alone."""
    ids: dict[int, str] = {}
    for uid, data in fetch(client, uids, ["BODY.PEEK[HEADER]"]).items():
        with suppress(NotMail):
            ids[uid] = parse(data[b"BODY[HEADER]"] or b"").fields["id"]
    # An id that we derived can depend on the text as well.
    derived = [uid for uid, id_ in ids.items() if id_.endswith(DERIVED_ID)]
    return ids | {uid: message.fields["id"] for uid, message in download(client, derived).items()}


def filed_in(client: Client, folders: Sequence[str], ids: Collection[str]) -> set[str]:
    """Those of `ids` that are in one of the folders."""
    # An id is the sender's text, so only a plain one may go into a command.
    missing = {id_ for id_ in ids if id_.isascii() and id_.isprintable() and not {*'"\\{'} & {*id_}}
    found: set[str] = set()
    for folder in folders[:MAX_FOLDERS]:
        if not missing:
            break
        if not opens(client, folder):
            continue
        for batch in batches(sorted(missing), 20):
            terms = " ".join(f'HEADER Message-ID "{id_[1:-1][:300]}"' for id_ in batch)
            uids = client.search(f"UNDELETED {'OR ' * (len(batch) - 1)}{terms}")
            found |= missing.intersection(identify(client, uids).values())
        missing -= found
    return found
