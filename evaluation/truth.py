"""What a user really answered and chased, found with hindsight and without the core's threading.

A sent message answers a received one, at most seven days old, that its `In-Reply-To` names. With
no such header it must be a "Re:" with the same subject, addressed to that message's sender.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from ..models.contract.events import Event, Message
from ..models.inbox.intake import Mail, read_all
from ..models.mail.addresses import canonical
from ..models.settings import DAY

SPAN = 7 * DAY
AT_WORK_DAYS = 4
_PREFIXES = re.compile(r"(\s*(re|fwd?)\s*:)*", re.IGNORECASE)


@dataclass
class Moment:
    """A point at which a list is judged: just after the event at `index`."""

    index: int
    waiting: list[int]
    """The received messages that are still unanswered, newest first."""
    answered_next: str | None = None
    """The topic that the very next event answers."""
    owed: set[str] = field(default_factory=set)
    """At the end of a day, the waiting topics that will get an answer."""
    chased_next: str | None = None


class Truth:
    """Messages are named by their index among the user's events."""

    def __init__(self, events: Sequence[Event]) -> None:
        self.events = events
        self.times = [event.time.timestamp() for event in events]
        self.mail = {i: event for i, event in enumerate(events) if isinstance(event, Message)}
        self.topics = {i: _topic(message) for i, message in self.mail.items()}
        self.topic_by_id = {self.mail[i].id: topic for i, topic in self.topics.items()}
        self.answered: dict[int, int] = {}
        """Each answered message, to its answer."""
        self.chased: dict[int, bool] = {}
        """For each sent message that met a day of silence, whether the user wrote again."""
        self.moments: dict[int, Moment] = {}
        self._find_answers()
        self._find_chases()

        sent_days = {self.times[i] // DAY for i, m in self.mail.items() if m.type == "sent"}
        self.arrivals = {
            index: index in self.answered
            for index, message in self.mail.items()
            if message.type == "received"
            and index < len(events) - 1
            and any(self.times[index] // DAY + n in sent_days for n in range(AT_WORK_DAYS))
        }
        """Mail that came while the user was around, and whether it got an answer."""

    @cached_property
    def read(self) -> list[Mail | None]:
        """What the core makes of each event, kept because a study plays a mailbox many times."""
        return read_all(self.events)

    def _find_answers(self) -> None:
        waiting: list[int] = []
        day_ends: list[Moment] = []
        for index, time in enumerate(self.times):
            before = waiting
            if index and time // DAY > self.times[index - 1] // DAY:
                day_ends.append(Moment(index - 1, before))
            waiting = [i for i in waiting if time - self.times[i] <= SPAN]
            message = self.mail.get(index)
            if message and message.type == "received":
                waiting.insert(0, index)
            elif message and (parent := self._parent(index, waiting)) is not None:
                self.answered[parent] = index
                self.moments[index - 1] = Moment(index - 1, before, self.topics[parent])
                closed = self.topics[index], self.topics[parent]
                waiting = [i for i in waiting if self.topics[i] not in closed]
        for moment in day_ends:
            if owed := {self.topics[i] for i in moment.waiting if i in self.answered}:
                self.moments.setdefault(moment.index, moment).owed = owed

    def _parent(self, index: int, waiting: list[int]) -> int | None:
        sent = self.mail[index]
        for other in waiting:
            received = self.mail[other]
            if sent.in_reply_to:
                if sent.in_reply_to == received.id:
                    return other
            elif (
                self.topics[other] == self.topics[index]
                and sent.subject[:3].lower() == "re:"
                and canonical(received.sender) in map(canonical, sent.to + sent.cc)
            ):
                return other
        return None

    def _find_chases(self) -> None:
        last_word: dict[str, int] = {}
        silences: dict[int, int | None] = {}
        for index, message in self.mail.items():
            if (earlier := last_word.pop(self.topics[index], None)) is not None:
                silences[earlier] = index
            if message.type == "sent" and message.to:
                last_word[self.topics[index]] = index
                silences[index] = None
        for index, ending in silences.items():
            silence = self.times[-1 if ending is None else ending] - self.times[index]
            if silence < DAY:
                continue
            again = self.mail[ending] if ending is not None and silence <= SPAN else None
            chased = bool(again and again.type == "sent" and self.mail[index].to[0] in again.to)
            self.chased[index] = chased
            if chased and ending and self.times[ending - 1] - self.times[index] >= DAY:
                moment = self.moments.setdefault(ending - 1, Moment(ending - 1, []))
                moment.chased_next = self.topics[index]


def _topic(message: Message) -> str:
    """The subject without its prefixes. Mail with no subject goes by its other party."""
    other = message.sender if message.type == "received" else "".join(message.to[:1])
    return _PREFIXES.sub("", message.subject, count=1).strip().lower() or other
