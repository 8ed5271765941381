"""One user's line to the service, which all of their accounts share."""

import threading
from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path

from ...models.contract.events import Event, Forget, Profile
from ...models.contract.ranking import Ranking
from ...models.mail.addresses import canonical
from .ledger import key_of
from .record import Progress

Publish = Callable[[Sequence[Event]], None]
"""Returns once the service has the events."""

EPOCH = datetime(1970, 1, 3, tzinfo=UTC)


class Forgotten(Exception):
    """The user was erased from the service, and nothing more of them may be published."""


class Feed:
    def __init__(self, user: str, folder: Path, publish: Publish) -> None:
        self.user, self._publish = user, publish
        self.ranking: Ranking | None = None
        self.listeners: list[Callable[[], None]] = []
        """Called with each new list, and on a `forget`."""
        self.replied: set[str] = set()
        """The ids that sent mail answers."""
        self._own = {canonical(user): user}
        self._lock = threading.RLock()
        self._latest = EPOCH
        self._in_flight: str | None = None
        """The last id that was published, until a list shows that it was taken."""
        self._tombstone = folder / f"imap-{key_of(user)}.forgotten"
        self.forgotten = self._tombstone.exists()

    def join(self, progress: Progress) -> None:
        """Take in what an account has published before."""
        self.replied.update(message.parent for message in progress.known.values())
        if progress.known:
            self._latest = datetime.now(UTC)

    def is_own(self, address: str) -> bool:
        return canonical(address) in self._own

    def add_aliases(self, addresses: Iterable[str]) -> None:
        with self._lock:
            for address in addresses:
                self._own.setdefault(canonical(address), address)

    def publish(self, events: Sequence[Event], progress: Progress) -> None:
        """With the aliases first, if they have changed: they explain the mail that follows."""
        with self._lock:
            aliases = sorted(set(self._own.values()) - {self.user})
            if aliases != progress.aliases:
                time = max(events[0].time, self._latest + timedelta(milliseconds=1))
                profile = Profile(type="profile", user=self.user, time=time, aliases=aliases)
                events = [profile, *events]
            self._latest = max(self._latest, *(event.time for event in events))
            if self.forgotten:
                raise Forgotten
            for event in events:
                self._in_flight = getattr(event, "id", self._in_flight)
            self._publish(events)
            progress.aliases = aliases

    def take(self, ranking: Ranking | None) -> None:
        """The user's newest list, or None if they were erased. Any thread may call this."""
        if self.forgotten:
            return
        self.ranking, self.forgotten = ranking, ranking is None
        if ranking is None:
            self._tombstone.touch(mode=0o600)
        elif ranking.last_event_id == self._in_flight:
            self._in_flight = None
        for listener in self.listeners:
            listener()

    def finish_forgetting(self) -> None:
        """Mail that was on its way may have arrived behind the `forget`, and must go too."""
        with self._lock:
            if self._in_flight:
                self._publish([Forget(type="forget", user=self.user, time=datetime.now(UTC))])
                self._in_flight = None

    def start_over(self) -> None:
        self._tombstone.unlink(missing_ok=True)
        self.forgotten = False
