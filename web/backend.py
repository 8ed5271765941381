"""What the API stands on: the published lists, the store, and a way to publish events."""

import asyncio
import threading
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager, closing
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from ..models.contract.events import Event
from ..models.mailbox import Mailbox
from ..models.settings import Settings
from ..state.opening import open_store
from ..state.store import Store
from ..streams.client import Client, Update
from ..streams.connection import Connection
from .lists import Lists, Published
from .replay import Replay

if TYPE_CHECKING:
    from ..streams.embedded import Embedded

KAFKA_SECONDS = 8


@dataclass
class Backend:
    settings: Settings
    store: Store
    lists: Lists
    publish: Callable[[Sequence[Event]], Awaitable[None]]
    replay: Replay | None = None
    stored_users: set[str] = field(default_factory=set)
    """Users from before this process, where no topic tells of them."""
    measuring: asyncio.Lock = field(default_factory=asyncio.Lock)
    """A large network takes seconds to measure, so one is measured at a time."""

    def users(self) -> list[str]:
        return sorted(self.lists.latest.keys() | self.stored_users)

    async def published(self, user: str) -> Published | None:
        if user in self.stored_users:
            erasures = self.lists.erasures
            box = await self.mailbox(user)
            if erasures == self.lists.erasures:
                self.stored_users.discard(user)
                if box and user not in self.lists.latest:
                    self.lists.put(user, box.ranking().model_dump_json().encode())
        return self.lists.latest.get(user)

    async def mailbox(self, user: str) -> Mailbox | None:
        """The stored mailbox, under the ranker that made its last list."""
        last = self.lists.latest.get(user)
        settings = replace(self.settings, ranker=last.heading.ranker) if last else self.settings
        return await self.store.load(user, settings)


def open_backend(
    settings: Settings, connection: Connection
) -> AbstractAsyncContextManager[Backend]:
    connection.require_state()
    return (_on_kafka if connection.broker else _embedded)(settings, connection)


async def on_embedded(
    settings: Settings, service: "Embedded", lists: Lists, replay: Replay | None = None
) -> Backend:
    """For a service whose records go to `lists`."""

    async def publish(events: Sequence[Event]) -> None:
        for event in events:
            await service.publish(event)

    users = set(await service.store.users())
    return Backend(settings, service.store, lists, publish, replay, users)


@asynccontextmanager
async def _embedded(settings: Settings, connection: Connection) -> AsyncIterator[Backend]:
    from ..streams.embedded import Embedded  # beside a broker, Faust is not needed

    lists = Lists()
    async with Embedded(settings, connection, on_ranking=lists.put, ticks=True) as service:
        yield await on_embedded(settings, service, lists)


@asynccontextmanager
async def _on_kafka(settings: Settings, connection: Connection) -> AsyncIterator[Backend]:
    lists, loop = Lists(), asyncio.get_running_loop()
    caught_up, stop = asyncio.Event(), threading.Event()

    def take(batch: list[Update]) -> None:
        for update in batch:
            lists.put(update.user, update.record, update.published)
        caught_up.set()

    def follow(client: Client) -> None:
        with closing(client.batches()) as batches:
            for batch in batches:
                if stop.is_set():
                    return
                loop.call_soon_threadsafe(take, batch)

    async def publish(events: Sequence[Event]) -> None:
        await asyncio.to_thread(client.publish_all, events)

    store = await open_store(connection.redis, connection.prefix)
    try:
        with Client(connection, KAFKA_SECONDS) as client:
            # If the subscription fails, the group ends the server rather than let it go stale.
            async with asyncio.TaskGroup() as group:
                group.create_task(asyncio.to_thread(follow, client))
                try:
                    await caught_up.wait()
                    yield Backend(settings, store, lists, publish)
                finally:
                    stop.set()
    except* Exception as failures:
        raise failures.exceptions[0] from None
    finally:
        await store.close()
