"""The backend beside a broker: lists and revocations come from Kafka, and state from Redis."""

import asyncio
import threading
from collections.abc import AsyncIterator, Sequence
from contextlib import aclosing, asynccontextmanager, closing

from ..models.contract.events import Event
from ..models.settings import Settings
from ..state.opening import open_store
from ..state.store import Store
from ..streams.client import Client, Update
from ..streams.connection import Connection
from ..streams.kafka import revocations
from ..streams.kafka.probe import Probe
from .backend import Backend, alongside
from .health import Fault
from .home import Home
from .lists import Lists

PUBLISH_SECONDS = 8


@asynccontextmanager
async def on_kafka(
    settings: Settings, connection: Connection, home: Home
) -> AsyncIterator[Backend]:
    store = await open_store(connection.redis, connection.prefix)
    try:
        with Client(connection, PUBLISH_SECONDS) as client:
            yield _Brokered(settings, store, client, home)
    finally:
        await store.close()


class _Brokered(Backend):
    def __init__(self, settings: Settings, store: Store, client: Client, home: Home) -> None:
        super().__init__(settings, store, Lists(), home)
        self._client, self._connection = client, client.connection

    async def publish(self, events: Sequence[Event]) -> None:
        await asyncio.to_thread(self._client.publish_all, events)

    @asynccontextmanager
    async def following(self) -> AsyncIterator[None]:
        """If a subscription fails, the server ends rather than go stale."""
        has_lists, has_revocations = asyncio.Event(), asyncio.Event()
        async with (
            aclosing(Probe(self._connection)) as probe,
            alongside(
                self._follow_lists(has_lists),
                self._follow_revocations(has_revocations),
                self.health.watch("kafka", probe.check),
                self.health.watch("redis", self._ping),
            ),
        ):
            await has_lists.wait()
            await has_revocations.wait()
            yield

    async def _keep_revocation(self, key: str, at: float) -> None:
        await revocations.publish(self._connection, key, at, PUBLISH_SECONDS)

    async def _ping(self) -> Fault | None:
        await self.store.ping()

    async def _follow_revocations(self, caught_up: asyncio.Event) -> None:
        async with aclosing(revocations.batches(self._connection)) as batches:
            async for batch in batches:
                self.revocations.merge(batch)
                caught_up.set()

    async def _follow_lists(self, caught_up: asyncio.Event) -> None:
        loop, stop = asyncio.get_running_loop(), threading.Event()

        def take(batch: list[Update]) -> None:
            for update in batch:
                self.lists.put(update.user, update.record, update.published)
            caught_up.set()

        def follow() -> None:
            with closing(self._client.batches()) as batches:
                for batch in batches:
                    if stop.is_set():
                        return
                    loop.call_soon_threadsafe(take, batch)

        try:
            await asyncio.to_thread(follow)
        finally:
            stop.set()
