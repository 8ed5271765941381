"""Write-back: a keyword on the top items. The ledger says which keywords are the bridge's own."""

from collections.abc import Collection

from ..files.tally import SourceError
from .download import batches
from .ledger import Ledger
from .mirror import Mirror
from .search import identify
from .session import INBOX, opens
from .sync import Sync

CLEARED_LEVEL = 2
"""What taking a mark off says: not important, though not worthless either."""


def observe(sync: Sync) -> None:
    """Settle the ledger against the inbox, and report marks that the user has cleared."""
    state, known = sync.ledger.state, sync.progress.known
    inbox, validity = sync.mirror.contents(), sync.progress.folders[INBOX].validity
    # A rebuilt folder can lose its keywords, which is not the user's doing.
    rebuilt, state.validity = state.validity != validity, validity
    labels: list[dict[str, object]] = []
    for keyword, marks in state.marks.items():
        for id_, mark in list(marks.items()):
            if id_ in inbox and mark != "cleared":
                if keyword.lower() in inbox[id_]:
                    marks[id_] = "set"
                elif mark == "set" and not rebuilt:
                    marks[id_] = "cleared"
                else:
                    del marks[id_]
            if marks.get(id_) == "cleared":
                if id_ not in known:
                    del marks[id_]
                elif not known[id_].demoted:
                    known[id_].demoted = True
                    labels.append({"type": "label", "id": id_, "level": CLEARED_LEVEL})
    sync.tell(labels)
    sync.ledger.save()


def plan(sync: Sync, top: Collection[str]) -> tuple[list[str], list[str]]:
    """The ids to mark and to unmark. A keyword that somebody else has set is left alone."""
    keyword, inbox = sync.account.keyword, sync.mirror.contents()
    marks = sync.ledger.state.marks.get(keyword, {})
    unmarked = (id_ for id_ in top if id_ in inbox and keyword.lower() not in inbox[id_])
    stale = (id_ for id_, mark in marks.items() if mark != "cleared" and id_ not in top)
    return [id_ for id_ in unmarked if id_ not in marks], list(stale)


def put(mirror: Mirror, ledger: Ledger, keyword: str, ids: Collection[str]) -> None:
    kept = mirror.select(INBOX, readonly=False).get(b"PERMANENTFLAGS", (b"\\*",))
    if {b"\\*", keyword.lower().encode()}.isdisjoint(flag.lower() for flag in kept):
        raise SourceError(f"this server does not keep the keyword {keyword}")
    marks = ledger.state.marks.setdefault(keyword, {})
    marks |= dict.fromkeys(ids, "changing")
    ledger.save()
    uids = [uid for uid, id_ in mirror.stored[INBOX].ids.items() if id_ in ids]
    for batch in batches(uids):
        mirror.client.add_flags(batch, [keyword], silent=True)
    marks |= dict.fromkeys(ids, "set")
    ledger.save()


def remove(mirror: Mirror, ledger: Ledger, keyword: str, ids: Collection[str], every: bool) -> None:
    """A keyword moves with its message, so look until all are found, or in `every` folder."""
    marks, missing = ledger.state.marks[keyword], set(ids)
    marks |= dict.fromkeys(ids, "changing")
    ledger.save()
    mirror.list_folders()
    for name in sorted(mirror.uses, key=lambda name: (name != INBOX, not mirror.uses[name])):
        if not (missing or every):
            break
        if not opens(mirror.client, name):
            continue
        uids = mirror.client.search(["KEYWORD", keyword])
        seen = mirror.stored[name].ids if name in mirror.flags else {}
        holders = {uid: seen[uid] for uid in uids if uid in seen}
        holders |= identify(mirror.client, [uid for uid in uids if uid not in seen])
        if ours := {uid: id_ for uid, id_ in holders.items() if id_ in ids}:
            mirror.select(name, readonly=False)
            for batch in batches(list(ours)):
                mirror.client.remove_flags(batch, [keyword], silent=True)
            # A move can leave the original behind, flagged as deleted.
            missing -= mirror.contents(name).keys() if name == INBOX else set(ours.values())
    for id_ in ids:
        del marks[id_]
    ledger.save()
