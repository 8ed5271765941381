"""What MOSR's protocol needs of a mailbox: each day's candidates, and whom the user wrote to."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta

from ...models.contract.events import Event, Message
from ...models.mailbox import Mailbox
from ...models.rankers.mosr.criteria import Candidate
from ...models.rankers.mosr.recommender import Recommender
from ...models.settings import Settings
from ..playback import play

EPOCH = date(1970, 1, 1)
DISTANCES = ("two-paths", "shortest-path")


@dataclass(frozen=True)
class Background:
    """What else is known of a candidate."""

    insider: bool
    two_paths: int
    message: int | None
    """The index of their last message among the user's events."""
    length: int


@dataclass(frozen=True)
class Day:
    """A day on which the user wrote. All but `truth` is from before their first message."""

    user: str
    date: date
    candidates: dict[str, list[Candidate]]
    """The same people for each social distance."""
    backgrounds: list[Background]
    truth: list[str]
    """The people written to, in order."""

    @property
    def people(self) -> list[str]:
        return [candidate.person for candidate in self.candidates[DISTANCES[0]]]


class _Recorder(Recommender):
    """The core's recommender, which also writes down what each daily lesson is drawn from."""

    def __init__(self, box: Mailbox) -> None:
        parts = box.memory, box.people, box.graph
        super().__init__(*parts, box.settings)
        self._box = box
        self._by_distance = {
            name: Recommender(*parts, replace(box.settings, mosr_distance=name))
            for name in DISTANCES
        }
        self.last_message: dict[str, tuple[int, int]] = {}
        self.days: list[Day] = []

    def writing_to(self, recipients: list[str]) -> None:
        box = self._box
        if not box.memory.forecast:
            found = {name: each.candidates() for name, each in self._by_distance.items()}
            backgrounds = [self._background(c.person) for c in found[DISTANCES[0]]]
            today = EPOCH + timedelta(box.memory.head.day)
            self.days.append(Day(box.user, today, found, backgrounds, []))
        super().writing_to(recipients)
        self.days[-1].truth[:] = box.memory.written

    def _background(self, person: str) -> Background:
        box = self._box
        last = self.last_message.get(person, (None, 0))
        return Background(box.people.is_insider(person), box.graph.two_paths(person), *last)


def record_days(user: str, events: Sequence[Event], settings: Settings) -> list[Day]:
    box = Mailbox(user, replace(settings, ranker="mosr"))
    box.mosr = recorder = _Recorder(box)
    for index in play(box, events):
        event = events[index]
        if isinstance(event, Message) and event.type == "received":
            recorder.last_message[box.people.person(event.sender)] = index, len(event.body)
    return [day for day in recorder.days if day.truth]
