"""What MOSR's protocol needs of a mailbox: each day's candidates, and whom the user wrote to."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from time import time

from ...models.contract.events import Event, Message, Tick
from ...models.inbox.intake import read_all
from ...models.mailbox import Mailbox
from ...models.rankers.mosr.criteria import Candidate
from ...models.settings import Settings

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


def record_days(user: str, events: Sequence[Event], settings: Settings) -> list[Day]:
    box = Mailbox(user, replace(settings, ranker="mosr"))
    last_message: dict[str, tuple[int, int]] = {}
    days: list[Day] = []
    now = time()
    for index, (event, mail) in enumerate(zip(events, read_all(events), strict=True)):
        if event.type == "sent":
            box.apply(Tick(type="tick", user=user, time=event.time), now)
            if box.mosr.state.people is None:
                days.append(_morning(box, last_message))
        box.apply(event, now, mail)
        if event.type == "sent" and days:
            days[-1].truth[:] = box.mosr.state.written
        elif isinstance(event, Message):
            last_message[box.people.person(event.sender)] = index, len(event.body)
    return [day for day in days if day.truth]


def _morning(box: Mailbox, last_message: dict[str, tuple[int, int]]) -> Day:
    found = {name: box.mosr.candidates(name) for name in DISTANCES}
    backgrounds = [
        Background(
            box.people.is_insider(each.person),
            box.graph.edges.two_paths(each.person),
            *last_message.get(each.person, (None, 0)),
        )
        for each in found[DISTANCES[0]]
    ]
    return Day(box.user, EPOCH + timedelta(box.head.day), found, backgrounds, [])
