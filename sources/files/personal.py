"""One person's mail, from any mix of mbox files, Maildirs and .eml files."""

from dataclasses import dataclass
from datetime import UTC, datetime

from ...models.mail.addresses import canonical
from ...models.mail.mime import Parsed
from ...models.settings import DAY
from .filing import ACTIONS, Filing
from .owner import Evidence, is_relayed
from .tally import Tally
from .timeline import Entry, Timeline

NOT_WAITING = {Filing.DRAFT: "drafts", Filing.JUNK: "junk", Filing.CHAT: "chats"}
REMOVED = Filing.ARCHIVED | Filing.DELETED
FLAG_SECONDS = 365 * DAY
"""No list keeps mail for longer, so older flags could change nothing."""


@dataclass(slots=True)
class Filed:
    entry: Entry
    sender: str
    filing: Filing
    relayed: bool


class PersonalMail:
    """Gathers messages, then gives them all to one owner."""

    def __init__(self, timeline: Timeline, tally: Tally) -> None:
        self._timeline, self._skipped = timeline, tally.skipped
        self._messages: dict[str, Filed] = {}
        self._evidence = Evidence()
        self._previous: datetime | None = None

    def take(self, message: Parsed, filing: Filing, time: datetime | None, modified: float) -> None:
        """With no `time` a message takes its neighbour's, or else that of its file."""
        for flag, reason in NOT_WAITING.items():
            if flag in filing:
                self._skipped[reason] += 1
                return
        self._evidence.take(message, Filing.SENT in filing)
        fields = message.fields
        sender = canonical(fields["from"])
        first = self._messages.get(fields["id"])
        if first:
            self._skipped["copies"] += 1
            if first.sender == sender:
                still_there = not (first.filing & REMOVED and filing & REMOVED)
                first.filing = (first.filing | filing) & ~(REMOVED if still_there else Filing.NONE)
                return
            if not _came_first(filing, time, first):
                return
        entry = self._timeline.put(fields, time or self._previous or _past(modified))
        self._note_time(time)
        self._messages[fields["id"]] = Filed(entry, sender, filing, is_relayed(message))

    def finish(self, user: str | None, flags: bool) -> None:
        if not self._messages:
            return
        user = user or self._evidence.owner()
        aliases = self._evidence.aliases(user)
        own = set(map(canonical, [user, *aliases]))
        self._timeline.introduce(user, {"aliases": aliases})
        # Ties are broken by id, so that the order of the files does not matter.
        messages = sorted(self._messages.items(), key=lambda pair: (pair[1].entry.stamp, pair[0]))
        for _, filed in messages:
            sent = Filing.SENT in filed.filing or (filed.sender in own and not filed.relayed)
            self._timeline.add(filed.entry, "sent" if sent else "received", user)
        if flags:
            self._add_flags(messages, user)

    def _note_time(self, time: datetime | None) -> None:
        if time and not self._previous:
            for undated in self._messages.values():
                undated.entry.time, undated.entry.stamp = time, time.timestamp()
        self._previous = time or self._previous

    def _add_flags(self, messages: list[tuple[str, Filed]], user: str) -> None:
        """They are dated at the end, because a file does not say when they were set."""
        last = messages[-1][1].entry
        for id_, filed in messages:
            if filed.entry.type == "received" and last.stamp - filed.entry.stamp <= FLAG_SECONDS:
                for flag, action in ACTIONS.items():
                    if flag in filed.filing:
                        entry = self._timeline.put({"id": id_, "action": action}, last.time)
                        self._timeline.add(entry, "action", user)


def _came_first(filing: Filing, time: datetime | None, other: Filed) -> bool:
    """Of two senders' messages with one id, the later is a list's copy or somebody's forgery."""
    if (Filing.SENT in filing) != (Filing.SENT in other.filing):
        return Filing.SENT in filing
    return time is not None and time < other.entry.time


def _past(stamp: float) -> datetime:
    """An archive can give a file any time at all."""
    valid = 2 * DAY < stamp < datetime.now(UTC).timestamp()
    return datetime.fromtimestamp(int(stamp), UTC) if valid else datetime.now(UTC)
