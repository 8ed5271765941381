"""Where a message was filed and how it is flagged, in the conventions of each mail store."""

import itertools
import re
import unicodedata
from enum import IntFlag, auto
from functools import lru_cache

from ...models.contract.events import ActionName
from ...models.mail.languages import phrases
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


def _named(*filings: Filing) -> dict[str, Filing]:
    return {name: each for each in filings for name in phrases(f"label_{each.name}".lower())}


FOLDERS = _named(Filing.SENT, Filing.DRAFT, Filing.JUNK, Filing.DELETED, Filing.ARCHIVED)
GMAIL_LABELS = FOLDERS | _named(Filing.OPENED, Filing.STARRED, Filing.CHAT)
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
THUNDERBIRD_FILE = re.compile(r"/cur/[^/]*\.eml$")
MAC_MAILBOX = re.compile(r"(?:^|/)(?:([^/]*)\.mbox/mbox|([A-Z][^/]*)\.mbox)$")
"""Apple Mail exports a mailbox as a folder, and others name a file after it."""
TRACE = ("received", "return-path", "delivered-to")
EXTENSIONS = re.compile(r"(\.(mbox|mbx|sbd|tar|tgz|zip|gz|xz|bz2|zst))+$")


def filing(name: str, is_mbox: bool, message: Parsed) -> Filing:
    """`name` is the file's path from the one that the user gave, that one's last part included."""
    folder, _, file = name.rpartition("/")
    found = _of_folder(name if is_mbox else folder)
    if info := MAILDIR_INFO.search(file):
        found |= _of_letters(info[1], MAILDIR_FLAGS)
    if (is_mbox and not name.endswith(".mbox/mbox")) or THUNDERBIRD_FILE.search(name):
        found |= _of_headers(message, is_mbox)
    return found


def of_folder_name(name: str) -> Filing:
    return FOLDERS.get(_folded(name), Filing.NONE)


def _of_headers(message: Parsed, is_mbox: bool) -> Filing:
    """A sender can write these headers too, but not above those that the delivery adds."""
    above = set(itertools.takewhile(lambda name: name not in TRACE, message.headers))
    found = Filing.NONE
    if is_mbox and "x-gmail-labels" in above:
        for label in message.header("x-gmail-labels").split(","):
            found |= GMAIL_LABELS.get(_folded(label.strip(' "')), Filing.NONE)
    if "x-mozilla-status" in above:
        if re.fullmatch(r"[0-9a-fA-F]{4}", status := message.header("x-mozilla-status").strip()):
            found |= sum(flag for bit, flag in MOZILLA_BITS.items() if bit & int(status, 16))
    elif is_mbox and above.isdisjoint(("x-gmail-labels", "x-gm-thrid")):
        # Programs that keep their flags in these append them.
        found |= _of_letters(message.headers.get("status", [""])[-1], {"R": Filing.OPENED})
        found |= _of_letters(message.headers.get("x-status", [""])[-1], STATUS_FLAGS)
    return found


def _folded(name: str) -> str:
    """macOS writes the accents of a file's name as characters of their own."""
    return unicodedata.normalize("NFC", name).lower()


@lru_cache(maxsize=1_000)
def _of_folder(path: str) -> Filing:
    """The innermost folder with a known name decides: `Archives.sbd/2024` is an archive."""
    mailbox = MAC_MAILBOX.search(path)
    if mailbox and (found := of_folder_name(mailbox[1] or mailbox[2] or "")):
        return found
    for depth, part in reversed(list(enumerate(_from_utf7(path).lower().split("/")))):
        packed = EXTENSIONS.search(part) and not part.endswith(".sbd")
        if packed and (
            "archiv" in part or of_folder_name(part.partition(".")[0]) == Filing.ARCHIVED
        ):
            continue  # archive.zip says how mail was packed, not how it was filed
        for name in reversed(EXTENSIONS.sub("", part).split(".")):
            found = of_folder_name(name)
            if name == "inbox" or (found and (depth or found != Filing.ARCHIVED)):
                return found
    return Filing.NONE


def _from_utf7(path: str) -> str:
    """An IMAP server names a Maildir's folders as the protocol does: `.Entw&APw-rfe`."""
    return re.sub(
        r"&([A-Za-z0-9+,]+-)",
        lambda run: f"+{run[1].replace(',', '/')}".encode().decode("utf-7", "replace"),
        path,
    )


def _of_letters(letters: str, meanings: dict[str, Filing]) -> Filing:
    return Filing(sum(flag for letter, flag in meanings.items() if letter in letters))
