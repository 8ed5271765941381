"""Where a message was filed and how it is flagged, in the conventions of each mail store."""

import re
from enum import IntFlag, auto
from functools import lru_cache

from ...models.contract.events import ActionName
from ...models.mail.mime import Parsed


class Filing(IntFlag):
    NONE = 0
    SENT = auto()
    DRAFT = auto()
    JUNK = auto()
    CHAT = auto()
    OPENED = auto()
    STARRED = auto()
    ANSWERED = auto()
    ARCHIVED = auto()
    DELETED = auto()


ACTIONS: dict[Filing, ActionName] = {
    Filing.OPENED: "opened",
    Filing.STARRED: "starred",
    Filing.ANSWERED: "done",
    Filing.ARCHIVED: "archived",
    Filing.DELETED: "deleted",
}
FOLDERS = {
    name: filing
    for filing, names in {
        Filing.SENT: "sent, sent items, sent mail, sent messages, gesendet, gesendete elemente, "
        "gesendete objekte, envoyés, éléments envoyés, messages envoyés, enviados, "
        "elementos enviados, itens enviados, posta inviata, inviati, verzonden, verzonden items",
        Filing.DRAFT: "drafts, draft, templates, outbox, unsent messages, entwürfe, brouillons, "
        "borradores, rascunhos, bozze, concepten",
        Filing.JUNK: "junk, spam, junk email, junk e-mail, junk mail, bulk mail, junk-e-mail, "
        "indésirables, courrier indésirable, correo no deseado, posta indesiderata",
        Filing.DELETED: "trash, bin, deleted items, deleted messages, papierkorb, "
        "gelöschte elemente, corbeille, papelera, lixeira, cestino, prullenbak",
        Filing.ARCHIVED: "archive, archives, archived, archiv, archiviert, archivés, archivados",
    }.items()
    for name in names.split(", ")
}
GMAIL_LABELS = FOLDERS | {"opened": Filing.OPENED, "starred": Filing.STARRED, "chat": Filing.CHAT}
MAILDIR_FLAGS = {
    "S": Filing.OPENED,
    "F": Filing.STARRED,
    "R": Filing.ANSWERED,
    "T": Filing.DELETED,
    "D": Filing.DRAFT,
}
STATUS_FLAGS = {"F": Filing.STARRED, "A": Filing.ANSWERED, "D": Filing.DELETED, "T": Filing.DRAFT}
MOZILLA_BITS = {1: Filing.OPENED, 2: Filing.ANSWERED, 4: Filing.STARRED, 8: Filing.DELETED}
MAILDIR_INFO = re.compile(r"[:;!]2,([A-Za-z]*)")
EXTENSIONS = re.compile(r"(\.(mbox|mbx|sbd|tar|tgz|zip|gz|xz|bz2|zst))+$")


def filing(name: str, is_mbox: bool, message: Parsed) -> Filing:
    """`name` is the file's path from the one that the user gave, that one's last part included."""
    folder, _, file = name.rpartition("/")
    found = _of_folder(name if is_mbox else folder)
    if info := MAILDIR_INFO.search(file):
        found |= _of_letters(info[1], MAILDIR_FLAGS)
    if labels := message.header("x-gmail-labels"):
        for label in labels.lower().split(","):
            found |= GMAIL_LABELS.get(label.strip(), Filing.NONE)
    if re.fullmatch(r"[0-9a-fA-F]{4}", status := message.header("x-mozilla-status").strip()):
        found |= sum(flag for bit, flag in MOZILLA_BITS.items() if bit & int(status, 16))
    elif is_mbox:
        found |= _of_letters(message.header("status"), {"R": Filing.OPENED})
        found |= _of_letters(message.header("x-status"), STATUS_FLAGS)
    return found


def of_folder_name(name: str) -> Filing:
    return FOLDERS.get(name.lower(), Filing.NONE)


@lru_cache(maxsize=1_000)
def _of_folder(path: str) -> Filing:
    """The innermost folder with a known name decides: `Archives.sbd/2024` is an archive."""
    for depth, part in reversed(list(enumerate(path.lower().split("/")))):
        if EXTENSIONS.search(part) and not part.endswith(".sbd") and "archiv" in part:
            continue  # archive.zip says how mail was packed, not how it was filed
        for name in reversed(EXTENSIONS.sub("", part).split(".")):
            found = of_folder_name(name)
            if name == "inbox" or (found and (depth or found != Filing.ARCHIVED)):
                return found
    return Filing.NONE


def _of_letters(letters: str, meanings: dict[str, Filing]) -> Filing:
    return Filing(sum(flag for letter, flag in meanings.items() if letter in letters))
