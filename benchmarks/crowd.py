"""Many users with full histories: copies of a few mailboxes, each with mail still to come."""

from typing import NamedTuple

from inboxrank.models.contract.events import Event, Message, encode
from inboxrank.state.entry import Stored, Write, new_revision
from inboxrank.state.redis.store import RedisStore
from tests.service.systems import InProcess, System

Keyed = tuple[bytes, bytes]
QUANTILES = (0.1, 0.3, 0.5, 0.7, 0.9)
HELD_BACK = 120


class Original(NamedTuple):
    user: str
    stored: Stored
    history: list[Event]
    to_come: list[Message]


class Crowd:
    def __init__(self, by_size: list[list[Event]]) -> None:
        self._originals = [_original(by_size[int(q * len(by_size))]) for q in QUANTILES]

    def copy_into(self, system: System, users: int) -> None:
        store: RedisStore = system.store
        for user, stored, *_ in self._originals:
            (reserved,) = system.run(store.read([(user, ())], reserve=True))
            write = Write(
                user, reserved.revision, "put", new_revision(), stored.header, stored.pages
            )
            system.run(store.save([write]))
        pairs = [(self._of(number).user, self._name(number)) for number in range(users)]
        for start in range(0, users, 100):
            copies = [("COPY", *map(store.key, pair)) for pair in pairs[start:][:100]]
            system.run(store.client.run(copies))

    def turn(self, users: int, turn: int) -> list[Keyed]:
        """One event for each user. Copies start at different places, so that few are alike."""
        return [self._event(number, turn) for number in range(users)]

    def histories(self, users: int) -> list[Keyed]:
        """The events that made the state which `copy_into` copies."""
        return [self._renamed(n, event) for n in range(users) for event in self._of(n).history]

    def _event(self, number: int, turn: int) -> Keyed:
        place = number // len(QUANTILES) % (HELD_BACK // 2) + turn
        return self._renamed(number, self._of(number).to_come[place])

    def _renamed(self, number: int, event: Event) -> Keyed:
        name = self._name(number).encode()
        return name, encode(event).replace(self._of(number).user.encode(), name)

    def _of(self, number: int) -> Original:
        return self._originals[number % len(self._originals)]

    def _name(self, number: int) -> str:
        return f"{number}.{self._of(number).user}"


def _original(events: list[Event]) -> Original:
    messages = {e.id: e for e in reversed(events) if isinstance(e, Message)}
    to_come = [*messages.values()][:HELD_BACK][::-1]
    user, history = events[0].user, events[: events.index(to_come[0])]
    with InProcess(training=True) as system:
        system.feed(*history)
        (stored,) = system.run(system.store.read([(user, None)], False))
        return Original(user, stored, history, to_come)
