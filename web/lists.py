"""Each user's last published list, and the open pages that wait for the next."""

import asyncio
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

import msgspec

from ..models.settings import RankerName


class Heading(msgspec.Struct):
    """The part of a record that the server itself needs."""

    as_of: datetime
    ranker: RankerName


@dataclass(frozen=True)
class Published:
    record: bytes
    at: float

    @cached_property
    def heading(self) -> Heading:
        return msgspec.json.decode(self.record, type=Heading)


class Lists:
    """Taking a record copies nothing to the pages. Each reads the latest when it is ready."""

    def __init__(self) -> None:
        self.latest: dict[str, Published] = {}
        self.stamps: dict[str, datetime] = {}
        """The time that each user's last feedback was given."""
        self.erasures = 0
        self.pages: Counter[str] = Counter()
        self.closed = False
        self._changes: dict[str, asyncio.Event] = {}

    def put(self, user: str, record: bytes | None, at: float | None = None) -> None:
        if record is None:
            self.latest.pop(user, None)
            self.stamps.pop(user, None)
            self.erasures += 1
        else:
            self.latest[user] = Published(record, at or time.time())
        if change := self._changes.pop(user, None):
            change.set()

    @contextmanager
    def page(self, user: str) -> Iterator[None]:
        self.pages[user] += 1
        try:
            yield
        finally:
            self.pages[user] -= 1
            if not self.pages[user]:
                del self.pages[user]
                self._changes.pop(user, None)

    async def wait(self, user: str, known: Published | None, seconds: float) -> None:
        """Return when the user's list is no longer `known`, or after `seconds`."""
        if self.latest.get(user) is known and not self.closed:
            with suppress(TimeoutError):
                async with asyncio.timeout(seconds):
                    await self._changes.setdefault(user, asyncio.Event()).wait()

    def close(self) -> None:
        self.closed = True
        for change in self._changes.values():
            change.set()
