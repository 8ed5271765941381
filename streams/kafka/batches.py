"""Batches from a Faust stream: whatever has arrived, so an idle stream adds no wait."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import cast

from faust import EventT, Stream, StreamT

from .records import Record

MAX_BYTES = 16_000_000
QUIET_TURNS = 8
"""Faust hands over a fetched record every few turns of the loop. This many with none is a lull."""


class Batches:
    """Gathers the next batch while the last is being handled, and acknowledges each afterwards.

    Faust's own `noack_take` holds a short batch back for a fixed time, and polls while idle.
    """

    def __init__(self, stream: StreamT, limit: int) -> None:
        self._stream = cast(Stream, stream).noack()
        self._limit = limit
        self._records: list[Record] = []
        self._events: list[EventT] = []
        self._bytes = 0
        self._arrived = asyncio.Event()
        self._room = asyncio.Event()

    async def each(self, handle: Callable[[list[Record]], Awaitable[None]]) -> None:
        """Run until cancelled. If `handle` raises, its batch stays unacknowledged."""
        gathering = asyncio.create_task(self._gather())
        gathering.add_done_callback(lambda _: self._arrived.set())
        try:
            while True:
                await self._lull()
                if gathering.done() and not self._records:
                    return gathering.result()
                records, events = self._records, self._events
                self._records, self._events, self._bytes = [], [], 0
                if not gathering.done():
                    self._arrived.clear()
                self._room.set()
                await handle(records)
                for event in events:
                    event.ack()
        finally:
            gathering.cancel()

    async def _gather(self) -> None:
        async for value in self._stream:
            if event := self._stream.current_event:
                self._events.append(event)
                sent = event.message
                millis = round(sent.timestamp * 1_000)
                value = Record(sent.partition, sent.offset, millis, sent.key, sent.value)
            self._records.append(value)
            self._bytes += len(value.value) if isinstance(value.value, bytes) else 0
            self._arrived.set()
            if len(self._records) >= self._limit or self._bytes >= MAX_BYTES:
                self._room.clear()
                await self._room.wait()

    async def _lull(self) -> None:
        await self._arrived.wait()
        count = 0
        while count < len(self._records):
            count = len(self._records)
            for _ in range(QUIET_TURNS):
                await asyncio.sleep(0)
