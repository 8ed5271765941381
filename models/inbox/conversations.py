"""Messages by subject, and within a subject by conversation: by headers, else by participants."""

from bisect import bisect_right, insort
from collections.abc import Callable, Iterator
from operator import attrgetter

from msgspec.structs import replace

from ..mail.addresses import canonical
from ..mail.words import topic_key
from ..settings import DAY
from ..tables.pages import Pages
from ..tables.rows import Filed, Known, Mark
from ..tables.table import SPARED, Layout, Table
from . import errands
from .people import People, key_of

SUBJECTS = Layout("subject", list[Filed], 128, 1 << 30, len)
KNOWN = Layout("known", Known, 64, 128, attrgetter("day"))
MESSAGES_IN_PAGE, MOST_IN_PAGE = 30, 36
"""A page that passes the second is cut to the first."""
MESSAGES_IN_SUBJECT = 48
CROWDED = MESSAGES_IN_SUBJECT + 16
"""Only open items can keep a subject this long."""
MARKS_KEPT = 12
ECHOES_HELD = 3
SUBJECT_LASTS = 30 * DAY
ERRAND_LASTS = 120 * DAY
OWN_DAYS = 60
"""What the user took part in is kept as if it were this much newer, so a flood spares it."""

Thread = list[Filed]
"""A conversation's messages, oldest first."""


class Conversations:
    """`is_open` says whether a message stands for an open item. Such a message is never evicted."""

    def __init__(self, pages: Pages, people: People, is_open: Callable[[int], bool]) -> None:
        self._people, self._is_open = people, is_open
        self._subjects, self.known = Table(SUBJECTS, pages), Table(KNOWN, pages)

    def under(self, subject: int) -> list[Filed]:
        return self._subjects.get(subject) or []

    def all(self) -> Iterator[tuple[int, list[Filed]]]:
        return self._subjects.items()

    def find(self, key: int, subject: int = 0) -> tuple[int, Filed] | None:
        """A message, and the subject that it is filed under."""
        if not subject and (known := self.known.get(key)):
            subject = known.subject
        for filed in self.under(subject) if subject else ():
            if filed.key == key and not filed.echo:
                return subject, filed
        return None

    def thread(self, subject: int, thread: int) -> Thread:
        return [filed for filed in self.under(subject) if filed.thread == thread]

    def is_crowded(self, subject: int) -> bool:
        return _length(self._subjects.page(subject).get(subject, [])) >= CROWDED

    def place_of(self, subject: int, filed: Filed) -> int:
        """Where to file a message, so that a flood under one subject makes no long row.

        A crowded subject goes on apart for each other party, and then for each message. A reply
        finds its way by its headers, or else by its party.
        """
        if filed.role:
            return subject
        if filed.parent and (found := self.find(filed.parent)):
            place, parent = found
            if place == subject or place in _places_apart(subject, parent):
                return place
        if self.is_crowded(subject):
            of_party, alone = _places_apart(subject, filed)
            if not (filed.says_re or filed.parent):
                return alone if self.is_crowded(of_party) else of_party
            return of_party if self.under(of_party) else subject
        return subject

    def file(self, subject: int, filed: Filed) -> list[tuple[int, Thread]]:
        """Add a message, and give the conversations that it changed, each with its subject."""
        held = self.known.get(filed.key) or Known()
        day = int(filed.time // DAY) + OWN_DAYS * filed.own
        self.known.put(filed.key, Known(subject, day))
        filed.marks = held.marks
        here = {other.key for other in self.under(subject)} if held.echoes else ()
        threads = self._insert(subject, filed)
        for echo in held.echoes:
            if echo.key not in here or not echo.echo:
                threads |= self._insert(subject, echo)
        changed = self._changed(subject, threads)
        if filed.parent and not filed.role and not filed.is_forward:
            changed += self._echo(subject, filed)
        return changed

    def file_bounce(self, _: int, bounce: Filed) -> list[tuple[int, Thread]]:
        """A bounce is filed with the message that failed, once that is known."""
        known = self.known.get(bounce.parent)
        if known and known.subject:
            return self.file(known.subject, bounce)
        if bounce.parent:
            self._hold(bounce.parent, bounce.time, echo=bounce)
        return []

    def file_as_answer(self, subject: int, to: Filed, filed: Filed) -> list[tuple[int, Thread]]:
        """Let a message count, besides, as a reply in another conversation."""
        echo = replace(_echo_of(filed), parent=to.key, says_re=True, is_forward=False, settles=100)
        return self._changed(subject, self._insert(subject, echo))

    def forwarded(self, subject: int, forward: Filed) -> int:
        """The key of the message that the user's forward passes on, or 0."""
        earlier = [m.key for m in self.under(subject) if not m.own and m.time <= forward.time]
        return forward.parent if forward.parent in earlier else next(reversed(earlier), 0)

    def mark(self, subject: int, filed: Filed, mark: Mark) -> None:
        marks = [old for old in filed.marks if mark.name != "opened" or old.name != "opened"]
        insort(marks, mark, key=attrgetter("time"))
        if len(marks) > MARKS_KEPT:  # only the latest of each name can matter
            marks = sorted({(m.name, m.kind): m for m in marks}.values(), key=attrgetter("time"))
        filed.marks = marks
        self.save(subject)
        if known := self.known.get(filed.key):
            day = max(known.day, int(mark.time // DAY) + OWN_DAYS * (mark.name != "opened"))
            self.known.put(filed.key, replace(known, day=day))

    def hold_mark(self, key: int, mark: Mark) -> None:
        """Keep an action on a message that has not been seen, in case it comes later."""
        self._hold(key, mark.time, mark=mark)

    def redate(self, subject: int, filed: Filed, time: float) -> None:
        filed.time = time
        self.under(subject).sort(key=attrgetter("time"))
        self.save(subject)

    def save(self, subject: int) -> None:
        if messages := self.under(subject):
            self._subjects.put(subject, messages)

    def trim(self, subject: int) -> None:
        """Make room in the subject and in its page. Call it once the items are up to date."""
        messages, is_open = self.under(subject), self._is_open
        if len(messages) > MESSAGES_IN_SUBJECT and len(messages) % 16 == 0:
            # What opens an item goes before what closed it, so nothing comes back.
            excess = len(messages) - MESSAGES_IN_SUBJECT
            kept = [
                f for f in messages[:excess] if is_open(f.key) or _is_kept(f, messages, is_open)
            ]
            messages[:excess] = kept
        size = sum(map(_length, self._subjects.page(subject).values()))
        if size > MOST_IN_PAGE:
            others = self._subjects.neighbours(subject)[:-SPARED]
            for old, messages in sorted(others, key=lambda pair: _worth(pair[1])):
                if size > MESSAGES_IN_PAGE and not any(is_open(filed.key) for filed in messages):
                    size -= len(messages)
                    self._subjects.drop(old)

    def _hold(
        self, key: int, time: float, mark: Mark | None = None, echo: Filed | None = None
    ) -> None:
        held = self.known.get(key) or Known()
        marks = [*held.marks, mark][-MARKS_KEPT:] if mark else held.marks
        echoes = [*held.echoes, echo][-ECHOES_HELD:] if echo else held.echoes
        self.known.put(key, Known(0, int(time // DAY), marks, echoes))

    def _echo(self, subject: int, filed: Filed) -> list[tuple[int, Thread]]:
        """An answer under another subject also counts in the conversation that it answers."""
        known = self.known.get(filed.parent)
        may_answer = filed.own or filed.says_re or not (filed.discussion or filed.generated)
        if (known and known.subject == subject) or not may_answer:
            return []
        echo = _echo_of(filed)
        if not (known and known.subject):
            if filed.own or len(self.under(subject)) == 1:
                self._hold(filed.parent, filed.time - OWN_DAYS * DAY, echo=echo)
        elif self.under(known.subject):
            return self._changed(known.subject, self._insert(known.subject, echo))
        return []

    def _changed(self, subject: int, threads: set[int]) -> list[tuple[int, Thread]]:
        return [(subject, self.thread(subject, thread)) for thread in sorted(threads)]

    def _insert(self, subject: int, filed: Filed) -> set[int]:
        """Later messages are linked again, so the result does not depend on the order of coming."""
        messages = self.under(subject)
        place = bisect_right(messages, filed.time, key=attrgetter("time"))
        for earlier in range(max(0, place - MESSAGES_IN_SUBJECT), place):
            if messages[earlier].parent == filed.key:  # the two clocks disagree
                place = earlier
                break
        messages.insert(place, filed)
        for later in messages[max(place, 1) : place + 2]:
            if later.cues:
                later.cues.subject_seen = True
        changed: set[int] = set()
        for index in range(place, len(messages)):
            message = messages[index]
            if message is filed or message.says_re or message.parent or message.role:
                thread = self._thread_of(message, messages, index)
                if message is filed or thread != message.thread:
                    changed |= {thread} if message is filed else {thread, message.thread}
                    message.thread = thread
            if index > place + MESSAGES_IN_SUBJECT:
                break
        self._subjects.put(subject, messages)
        return changed

    def _thread_of(self, filed: Filed, messages: list[Filed], index: int) -> int:
        if not (filed.says_re or filed.parent or filed.role) or (filed.is_forward and filed.own):
            return thread_key(filed.key)
        earlier = messages[:index][::-1]
        joined = filed.parent and (
            next((other for other in earlier if other.key == filed.parent), None)
            or next((other for other in earlier if filed.root in (other.key, other.root)), None)
        )
        if not joined and filed.errand:
            joined = _same_errand(filed, earlier)
        elif not joined and (filed.says_re or filed.parent):
            recent = [
                m for m in earlier[:MESSAGES_IN_SUBJECT] if filed.time - m.time <= SUBJECT_LASTS
            ]
            joined = self._by_participants(filed, recent)
        return joined.thread if joined else thread_key(filed.key)

    def _by_participants(self, filed: Filed, recent: list[Filed]) -> Filed | None:
        """The latest message that the author had a part in."""
        people = self._people
        if filed.own:
            written = {*filed.to, *filed.cc}
            return next(
                (m for m in recent if not m.own and not written.isdisjoint(keys(m, people))), None
            ) or next((m for m in recent if not written.isdisjoint(m.to)), None)
        author, source = keys(filed, people), errands.source_of(filed.address)
        outsider = not people.is_insider(filed.address)
        for other in recent:
            if not author.isdisjoint([*other.to, *other.cc, *keys(other, people)]) or (
                outsider and other.own and errands.source_of(other.address) == source
            ):
                return other
        return None


def apart(subject: int, part: str) -> int:
    return topic_key(f"{subject} {canonical(part)}")


def _places_apart(subject: int, filed: Filed) -> tuple[int, int]:
    return apart(subject, filed.address), apart(subject, str(filed.key))


def thread_key(message: int) -> int:
    """Of the conversation that a message begins."""
    return message >> 16


def keys(filed: Filed, people: People) -> set[int]:
    """All that may stand for a message's other party among recipients."""
    person = people.person(filed.address)
    return {key_of(person), key_of(filed.address)}


def _length(row: list[Filed] | bytes) -> int:
    """MessagePack starts an array with its length, which takes two more bytes from 16 up."""
    if isinstance(row, list):
        return len(row)
    return row[0] - 0x90 if row[0] < 0xA0 else int.from_bytes(row[1:3])


def _echo_of(filed: Filed) -> Filed:
    return replace(filed, id="", name="", echo=True, cues=None, marks=[], ref=None, link=None)


def _same_errand(filed: Filed, earlier: list[Filed]) -> Filed | None:
    recent = [other for other in earlier if filed.time - other.time <= ERRAND_LASTS]
    best = max(recent, key=lambda other: errands.likeness(other, filed), default=None)
    return best if best and errands.likeness(best, filed) else None


def _is_kept(filed: Filed, messages: list[Filed], is_open: Callable[[int], bool]) -> bool:
    """A star or a snooze on an earlier message of an open conversation must outlast it."""
    lasting = any(mark.name in ("starred", "snoozed", "label") for mark in filed.marks)
    return lasting and any(m.thread == filed.thread and is_open(m.key) for m in messages)


def _worth(messages: list[Filed]) -> float:
    took_part = any(filed.own or filed.marks for filed in messages)
    return messages[-1].time + took_part * OWN_DAYS * DAY
