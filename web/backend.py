"""What the API stands on: the published lists, the store, and a way to publish events."""

import asyncio
import time
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Coroutine, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from dataclasses import replace
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

from ..models.contract.events import Event, Forget
from ..models.mailbox import Mailbox
from ..models.settings import Settings
from ..state.errors import ServiceError
from ..state.store import Store
from .health import Fault, Health
from .home import Home
from .lists import Lists, Published
from .replay import Replay
from .revocations import Revocations, key_of

if TYPE_CHECKING:
    from ..streams.embedded import Embedded

LOOK_SECONDS = 1


class Backend(ABC):
    uses_redis = True

    def __init__(self, settings: Settings, store: Store, lists: Lists, home: Home | None) -> None:
        self.settings, self.store, self.lists, self.home = settings, store, lists, home
        self.replay: Replay | None = None
        self.health = Health()
        self.revocations = Revocations()
        self.measuring = asyncio.Lock()
        """A large network takes seconds to measure, so one is measured at a time."""

    @abstractmethod
    async def publish(self, events: Sequence[Event]) -> None:
        """Return once the events would outlive this process, or raise `ServiceError`."""

    @abstractmethod
    def following(self) -> AbstractAsyncContextManager[None]:
        """Within it, the lists, the revocations and the health are kept current."""

    @abstractmethod
    async def _keep_revocation(self, key: str, at: float) -> None: ...

    def users(self) -> list[str]:
        return sorted(self.lists.latest)

    async def published(self, user: str) -> Published | None:
        return self.lists.latest.get(user)

    async def mailbox(self, user: str) -> Mailbox | None:
        """The stored mailbox, under the ranker that made its last list."""
        last = self.lists.latest.get(user)
        settings = replace(self.settings, ranker=last.heading.ranker) if last else self.settings
        return await self.store.load(user, settings)

    async def revoke(self, user: str) -> None:
        key, at = key_of(user), self.revocations.after(user, time.time())
        await self._keep_revocation(key, at)
        self.revocations.merge({key: at})

    async def forget(self, user: str) -> None:
        """Tokens go last: after a failure, their owner can still ask again."""
        await self.publish([Forget(type="forget", user=user, time=datetime.now(UTC))])
        await self.revoke(user)


@asynccontextmanager
async def alongside(*jobs: Coroutine[Any, Any, None]) -> AsyncIterator[None]:
    """Run jobs for the length of the block. One that fails ends the block with its error."""
    try:
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(job) for job in jobs]
            try:
                yield
            finally:
                for task in tasks:
                    task.cancel()
    except* Exception as failures:
        raise failures.exceptions[0] from None


async def on_embedded(
    settings: Settings, service: "Embedded", lists: Lists, replay: Replay | None = None
) -> Backend:
    """For a service whose records go to `lists`."""
    backend = _InProcess(settings, service, lists, set(await service.store.users()))
    backend.replay = replay
    return backend


class _InProcess(Backend):
    def __init__(
        self, settings: Settings, service: "Embedded", lists: Lists, stored_users: set[str]
    ) -> None:
        home = service.state_dir and Home(service.state_dir, service.connection)
        super().__init__(settings, service.store, lists, home)
        self.uses_redis = bool(service.connection.redis)
        self._service = service
        self._stored_users = stored_users
        """Users from before this process, whose lists are made when first asked for."""

    async def publish(self, events: Sequence[Event]) -> None:
        """A busy service is waited for, and one that is held up by a fault is not."""
        storing = asyncio.create_task(self._store(events))
        try:
            while not storing.done():
                await asyncio.wait([storing], timeout=LOOK_SECONDS)
                if not (self.health.is_well or storing.done()):
                    raise ServiceError("Redis cannot be reached")
            await storing
        finally:
            storing.cancel()
        self._stored_users -= {event.user for event in events if event.type == "forget"}

    @asynccontextmanager
    async def following(self) -> AsyncIterator[None]:
        await self.revocations.share(self.store, self.home)
        async with alongside(self.health.watch("redis", self._check)):
            yield

    def users(self) -> list[str]:
        return sorted(self.lists.latest.keys() | self._stored_users)

    async def published(self, user: str) -> Published | None:
        if user in self._stored_users:
            erasures = self.lists.erasures
            box = await self.mailbox(user)
            if erasures == self.lists.erasures:
                self._stored_users.discard(user)
                if box and user not in self.lists.latest:
                    self.lists.put(user, box.ranking().model_dump_json().encode())
        return self.lists.latest.get(user)

    async def _keep_revocation(self, key: str, at: float) -> None:
        self.revocations.merge({key: at})
        await self.revocations.share(self.store, self.home)

    async def _store(self, events: Sequence[Event]) -> None:
        for event in events:
            await self._service.publish(event)
        await self._service.drain()

    async def _check(self) -> Fault | None:
        await self.revocations.share(self.store, self.home)
        return "worker" if self._service.has_failed else None
