"""The Enron corpus, in CMU's layout: `maildir/OWNER/FOLDER/N.`."""

import re
import sys
from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache

from ...models.mail.mime import Parsed
from .owner import can_be_user
from .tally import Tally
from .timeline import Entry, Timeline

FILE_NAME = re.compile(r"\d+[._]")
"""Windows turns the final dot into an underscore."""
MAILBOX_NAME = re.compile(r"[a-z]+(-[a-z]+)*-[a-z]\d?")
SENT_FOLDERS = {"sent", "sent_items", "_sent_mail", "_sent"}
YEARS = range(1998, 2003)
COPY_SECONDS = 12 * 3_600
"""Folders repeat a message under a new id, some with the time shifted by whole hours."""


@dataclass(slots=True)
class Copy:
    entry: Entry
    id: str
    sender: str
    recipient: str
    content: int
    filed_as_sent: bool


def belongs(name: str, message: Parsed) -> bool:
    file = name.rpartition("/")[2]
    numbered = FILE_NAME.fullmatch(file) or (file.isdigit() and "x-origin" in message.headers)
    return bool(numbered) and name.count("/") > 2


class Corpus:
    """Gathers files, then gives each mailbox to its owner."""

    def __init__(self, timeline: Timeline, tally: Tally) -> None:
        self._timeline, self._skipped = timeline, tally.skipped
        self._mailboxes: dict[str, list[Copy]] = defaultdict(list)

    def take(self, name: str, message: Parsed, time: datetime | None) -> None:
        if time is None:
            self._skipped["with no date"] += 1
            return
        mailbox, sent = _place(name.rpartition("/")[0])
        fields = message.fields
        fields["from_name"] = message.header("x-from")[:200].partition("<")[0].strip(' "')
        sender, recipient = sys.intern(fields["from"]), sys.intern("".join(fields["to"][:1]))
        text = fields["body"][:600].encode().translate(None, b" \t\r\n")[:200]
        content = hash((sender, recipient, fields["subject"], text, time.minute))
        entry = self._timeline.put(fields, time)
        self._mailboxes[mailbox].append(Copy(entry, fields["id"], sender, recipient, content, sent))

    def finish(self) -> None:
        copies: dict[str, list[Copy]] = defaultdict(list)
        addresses: dict[str, dict[str, None]] = defaultdict(dict)
        for mailbox, found in sorted(self._mailboxes.items()):
            if own := _own_addresses(mailbox, found):
                copies[own[0]] += found
                addresses[own[0]] |= dict.fromkeys(own)
            else:
                self._skipped["in a mailbox with no clear owner"] += len(found)
        for user, own in addresses.items():
            profile = {"aliases": list(own)[1:], "domains": [user.rpartition("@")[2]]}
            self._timeline.introduce(user, profile)
            for copy in self._originals(self._well_dated(copies[user])):
                # Assistants write from some mailboxes under their own names.
                sent = copy.filed_as_sent or copy.sender in own
                self._timeline.add(copy.entry, "sent" if sent else "received", user)

    def _well_dated(self, copies: list[Copy]) -> list[Copy]:
        kept = [copy for copy in copies if copy.entry.time.year in YEARS]
        if len(kept) * 2 < len(copies):
            return copies  # other mail in the same layout
        self._skipped.update({"dated outside 1998 to 2002": len(copies) - len(kept)})
        return kept

    def _originals(self, copies: list[Copy]) -> list[Copy]:
        originals: list[Copy] = []
        latest: dict[int, Copy] = {}
        for copy in sorted(copies, key=lambda copy: (copy.entry.stamp, copy.id)):
            original = latest.get(copy.content)
            if original and copy.entry.stamp - original.entry.stamp <= COPY_SECONDS:
                original.filed_as_sent |= copy.filed_as_sent
                self._skipped["copies"] += 1
            else:
                latest[copy.content] = copy
                originals.append(copy)
        return originals


@lru_cache(maxsize=16)
def _place(folder: str) -> tuple[str, bool]:
    """The mailbox that a folder is in, and whether the folder holds sent mail."""
    parts = folder.split("/")
    below_root = [i for i in range(1, len(parts)) if parts[i - 1] == "maildir"]
    named = [i for i, part in enumerate(parts) if MAILBOX_NAME.fullmatch(part)]
    at = ([i for i in below_root if i in named] or named[::-1] or below_root or [len(parts) - 2])[0]
    return parts[at], not SENT_FOLDERS.isdisjoint(parts[at + 1 : at + 3])


def _own_addresses(mailbox: str, copies: list[Copy]) -> list[str]:
    """The main one first. A few mailboxes have no sent mail, and a few misspell the surname."""
    surname = mailbox.split("-")[0]

    def by_use(addresses: list[str]) -> list[str]:
        return [address for address, _ in Counter(addresses).most_common() if can_be_user(address)]

    def named(address: str) -> bool:
        return surname in re.sub(r"[^a-z]", "", address.rpartition("@")[0])

    senders = by_use([copy.sender for copy in copies if copy.filed_as_sent])
    if own := list(filter(named, senders)):
        return [address for address in own if address.split("@")[-1] == own[0].split("@")[-1]]
    return (list(filter(named, by_use([copy.recipient for copy in copies]))) or senders)[:1]
