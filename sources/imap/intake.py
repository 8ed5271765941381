"""Publish the mail that the mirror has found, in the order of its delivery."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from functools import partial
from typing import NamedTuple

from ...models.contract.events import Event
from ...models.mail.decoding import validate
from ...models.mail.mime import Parsed
from ..files.owner import is_relayed
from . import aliases, download
from .feed import Feed
from .folders import Role
from .ledger import Ledger
from .links import link_to
from .mirror import Mirror
from .record import Known

BATCH = 1_000
"""Each batch opens every folder that it draws on, and is saved when it is published."""
SENT_AHEAD = 2_000
"""The headers of so many sent messages are read first, because aliases explain the rest."""

Advance = Callable[[int, int], None]
"""Told how many messages are done, and of how many."""


class Arrival(NamedTuple):
    time: datetime
    received: bool
    """Sent mail sorts first, so that it is known as sent where the inbox has a copy."""
    folder: str
    uid: int
    gmail_id: int | None
    gmail_thread: int | None


class Intake:
    def __init__(self, mirror: Mirror, ledger: Ledger, feed: Feed, advance: Advance) -> None:
        self._mirror, self._ledger, self._feed, self._advance = mirror, ledger, feed, advance
        self._progress = ledger.record.progress
        self._heads: dict[Arrival, download.Head | None] = {}

    def run(self, since: datetime) -> None:
        mirror, gmail_ids = self._mirror, self._progress.gmail_ids
        found = sorted(a for name in mirror.unsettled for a in self._arrivals(name, since))
        mirror.unsettled.clear()
        # Gmail shows a message under each of its labels, unless All Mail can be read.
        firsts = {a.gmail_id or a: a for a in reversed(found) if a.gmail_id not in gmail_ids}
        arrivals = sorted(firsts.values())
        self._read_heads([a for a in arrivals if not a.received][-SENT_AHEAD:])
        for start in range(0, len(arrivals), BATCH):
            self._advance(start, len(arrivals))
            self._take(arrivals[start : start + BATCH])
            if start + BATCH < len(arrivals):
                self._ledger.save()
        for arrival in found:
            if id_ := gmail_ids.get(arrival.gmail_id or 0):
                mirror.stored[arrival.folder].ids[arrival.uid] = id_
                mirror.changed.add(id_)

    def _arrivals(self, name: str, since: datetime) -> list[Arrival]:
        mirror, now = self._mirror, datetime.now(UTC)
        if not (folder := mirror.stored.get(name)):
            return []
        items = ["INTERNALDATE"] + ["X-GM-MSGID", "X-GM-THRID"] * mirror.session.is_gmail
        uids = [uid for uid in folder.flags if self._is_wanted(name, uid, folder.ids.get(uid))]
        arrivals: list[Arrival] = []
        for uid, data in mirror.fetch(name, uids, items).items():
            if (delivered := data["INTERNALDATE"] or now) < since:
                folder.ids[uid] = ""
            else:
                time, received = min(delivered, now), not mirror.copy(name, uid).sent
                gmail = data.get("X-GM-MSGID"), data.get("X-GM-THRID")
                arrivals.append(Arrival(time, received, name, uid, *gmail))
        return arrivals

    def _is_wanted(self, name: str, uid: int, id_: str | None) -> bool:
        """Of junk only the id is wanted, to know published mail that is moved there."""
        if id_ == "" or id_ in self._progress.known:
            return False
        role = self._mirror.copy(name, uid).role
        if role is Role.JUNK:
            return id_ is None and not self._mirror.session.is_gmail
        return role is not Role.DRAFTS

    def _read_heads(self, arrivals: Sequence[Arrival]) -> None:
        for name, group in _by_folder([a for a in arrivals if a not in self._heads]):
            found = download.heads(partial(self._mirror.fetch, name), [a.uid for a in group])
            for arrival in group:
                head = self._heads[arrival] = found.get(arrival.uid)
                if head and head.message and not arrival.received:
                    aliases.note_sender(self._progress, head.message)
        self._feed.add_aliases(aliases.learned(self._progress))

    def _take(self, batch: Sequence[Arrival]) -> None:
        progress, read = self._progress, self._read(batch)
        events: dict[str, Event] = {}
        known: dict[str, Known] = {}
        for arrival, message in sorted(read.items()):
            if message and self._is_new(arrival, message) and message.fields["id"] not in known:
                id_, sent = message.fields["id"], not arrival.received or self._is_own(message)
                events[id_] = self._event(arrival, message, sent)
                known[id_] = Known(arrival.time.timestamp(), sent)
        if events:
            self._feed.publish(list(events.values()), progress)
        progress.known |= known
        for arrival, message in read.items():
            self._note(arrival, message)

    def _read(self, arrivals: Sequence[Arrival]) -> dict[Arrival, Parsed | None]:
        """With the text only of what is to be published. What is refused is left out."""
        read: dict[Arrival, Parsed | None] = {}
        for name, group in _by_folder(arrivals):
            self._read_heads(group)
            wanted: dict[int, download.Head] = {}
            for arrival in group:
                if not (head := self._heads.pop(arrival)):
                    continue
                message = head.message
                if message and (
                    self._is_new(arrival, message) or download.needs_text_for_id(message)
                ):
                    wanted[arrival.uid] = head
                else:
                    read[arrival] = message
            whole = download.messages(partial(self._mirror.fetch, name), wanted)
            read |= {arrival: whole[arrival.uid] for arrival in group if arrival.uid in whole}
        return read

    def _is_new(self, arrival: Arrival, message: Parsed) -> bool:
        junk = self._mirror.copy(arrival.folder, arrival.uid).role is Role.JUNK
        return not junk and message.fields["id"] not in self._progress.known

    def _is_own(self, message: Parsed) -> bool:
        return self._feed.is_own(message.fields["from"]) and not is_relayed(message)

    def _event(self, arrival: Arrival, message: Parsed, sent: bool) -> Event:
        link = link_to(message.fields["id"], arrival.gmail_thread, self._mirror.session.account)
        common = {"user": self._feed.user, "time": arrival.time, "link": link}
        return validate({**message.fields, **common, "type": "sent" if sent else "received"})

    def _note(self, arrival: Arrival, message: Parsed | None) -> None:
        id_ = message.fields["id"] if message else ""
        self._mirror.stored[arrival.folder].ids[arrival.uid] = id_
        self._mirror.changed.add(id_)
        if message and (known := self._progress.known.get(id_)):
            if arrival.gmail_id:
                self._progress.gmail_ids[arrival.gmail_id] = id_
            if known.sent:
                ancestors = message.fields.get("references") or [""]
                known.parent = message.fields.get("in_reply_to") or ancestors[-1]
                self._feed.replied.add(known.parent)


def _by_folder(arrivals: Sequence[Arrival]) -> list[tuple[str, Sequence[Arrival]]]:
    folders: dict[str, list[Arrival]] = defaultdict(list)
    for arrival in arrivals:
        folders[arrival.folder].append(arrival)
    return [(name, part) for name, group in folders.items() for part in download.batches(group)]
