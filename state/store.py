"""The store interface: each user is a revision, a header and named pages, written atomically."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager

from msgspec import DecodeError

from ..models.mailbox import Mailbox
from ..models.settings import Settings
from .codec import Header, decode_header
from .entry import Entry, Stored, Write
from .prefetch import Prefetch

Request = tuple[str, Sequence[str] | None]
"""A user and the names of some pages, or None for all."""
Timer = tuple[int, str, float | None]
"""A partition, a user, and the wall time of their next tick or None to cancel it."""


class Store(ABC):
    @abstractmethod
    async def read(self, requests: Sequence[Request], reserve: bool) -> list[Stored]:
        """Of each user, known or not. Only a reserved one can be saved as new."""

    @abstractmethod
    async def save(self, writes: Sequence[Write]) -> list[bool]:
        """Make each write atomically. False: the revision had moved, so drop the entry."""

    @abstractmethod
    async def revisions(self, users: Sequence[str]) -> list[bytes | None]: ...

    @abstractmethod
    async def add_page(self, entry: Entry, name: str, data: bytes) -> bool:
        """Without a new revision. False if the page exists, or the user was forgotten meanwhile."""

    @abstractmethod
    async def users(self) -> list[str]: ...

    @abstractmethod
    async def set_timers(self, timers: Iterable[Timer]) -> None: ...

    @abstractmethod
    async def due(self, partitions: Sequence[int], now: float, limit: int) -> dict[int, list[str]]:
        """In each partition, users whose timer has run out."""

    @abstractmethod
    async def note(self, name: str) -> bytes | None:
        """A small fact that belongs to no mailbox."""

    @abstractmethod
    async def set_notes(self, notes: Mapping[str, bytes], seconds: int | None = None) -> None: ...

    @abstractmethod
    def alone(self) -> AbstractAsyncContextManager[None]:
        """Be the one process that ranks here without a broker, or raise `ServiceError`."""

    @abstractmethod
    async def ping(self) -> None: ...

    @abstractmethod
    async def close(self) -> None: ...

    async def load(self, user: str, settings: Settings) -> Mailbox | None:
        """A private copy of the user's whole mailbox. Any use may raise `Unreadable`."""
        entry = await self.entry(user, settings)
        return entry.box if entry else None

    async def entry(self, user: str, settings: Settings) -> Entry | None:
        entry = Entry(user, settings)
        entry.absorb(*await self.read([(user, None)], reserve=False))
        return entry if entry.born and entry.box else None

    async def fetch(self, wanted: Sequence[tuple[Entry, Prefetch]], reserve: bool) -> bool:
        """Read what all of them want in one round trip, and in more while that leads on.

        True if some entry now stands at a revision that it did not hold before.
        """
        afresh = False
        while asking := [
            (entry, prefetch, names)
            for entry, prefetch in wanted
            if (names := prefetch.wanted(entry)) is None or names
        ]:
            found = await self.read([(entry.user, names) for entry, _, names in asking], reserve)
            for (entry, prefetch, _), stored in zip(asking, found, strict=True):
                held = entry.revision
                if not entry.absorb(stored):
                    afresh = True
                    # Only one read can be sure of one revision, while another writer is busy.
                    prefetch.whole |= held is not None
                if stored.format_1:
                    await asyncio.sleep(0)  # a batch of migrations must not stop health checks
            wanted = [(entry, prefetch) for entry, prefetch, _ in asking]
        return afresh

    async def headers(self, users: Sequence[str]) -> list[Header | None]:
        """None for a user who is unknown, or whose header is damaged."""
        found = await self.read([(user, ()) for user in users], reserve=False)
        return [_header(stored.header) for stored in found]


def _header(data: bytes | None) -> Header | None:
    try:
        return decode_header(data or b"")
    except DecodeError:
        return None
