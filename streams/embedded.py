"""The service in one process: the worker's agent on a Faust channel, with training inline."""

import asyncio
import secrets
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AsyncExitStack
from functools import partial
from pathlib import Path
from typing import Any, Self

from ..models.contract.events import Event
from ..models.settings import Settings
from ..state.opening import open_store
from ..state.store import Store
from .connection import Connection
from .kafka.app import attach, embedded_app
from .kafka.records import Output, Record
from .runtime.retry import Retry
from .runtime.settings import ProcessSettings
from .trainer.deferred import catch_up
from .worker import ticks as quiet_users
from .worker.agent import BATCH_EVENTS, Agent
from .worker.user_batch import Mode

PATIENCE_SECONDS = 30.0
TICK_SECONDS = 1.0


class Embedded:
    """Use as `async with`, which drains on the way out.

    `on_ranking` gets each published JSON record (None is a tombstone), and `on_rejected` each
    dead letter with its reason. An error in either ends the service, and is raised by the next
    `publish` or `drain`. State is kept in the connection's Redis, or else in `state_dir`, or else
    not at all.
    """

    store: Store

    def __init__(
        self,
        settings: Settings,
        connection: Connection | None = None,
        on_ranking: Callable[[str, bytes | None], object] | None = None,
        on_rejected: Callable[[bytes, str], object] | None = None,
        every_event: bool = False,
        training: bool = True,
        ticks: bool = False,
        cache_mb: int = ProcessSettings.cache_mb,
        state_dir: Path | None = None,
        patience: float = PATIENCE_SECONDS,
    ) -> None:
        self._mode = Mode(settings, every_event, training)
        self.connection = connection or Connection()
        self._publisher = _Callbacks(self, on_ranking, on_rejected)
        self._ticks, self._cache_mb, self.state_dir = ticks, cache_mb, state_dir
        self._patience = patience
        self._partition = -1 - secrets.randbelow(2**62)
        self._published = self._handled = 0
        self._moved = asyncio.Event()

    async def __aenter__(self) -> Self:
        async with AsyncExitStack() as stack:
            self.store = await open_store(
                self.connection.redis, self.connection.prefix, self.state_dir
            )
            stack.push_async_callback(self.store.close)
            await stack.enter_async_context(self.store.alone())
            retrying = Retry(self._patience)
            self._agent = Agent(self._mode, self.store, self._publisher, retrying, self._cache_mb)
            app = embedded_app()
            self._channel: Any = app.channel(maxsize=2 * BATCH_EVENTS)
            self._failure = attach(app, self._channel, BATCH_EVENTS, self._handle)
            self._failure.add_done_callback(lambda _: self._moved.set())
            await app.start()
            stack.push_async_callback(app.stop)
            app.flow_control.resume()
            if self._ticks:
                stack.callback(asyncio.create_task(self._tick()).cancel)
            self._close: Callable[[], Awaitable[None]] = stack.pop_all().aclose
        return self

    async def __aexit__(self, kind: type[BaseException] | None, *_: object) -> None:
        try:
            if kind is None:
                await self.drain()
        finally:
            await self._close()

    @property
    def has_failed(self) -> bool:
        return self._failure.done()

    async def publish(self, event: Event | bytes) -> None:
        """Queue an event, or the JSON of one. Waits while two batches are already queued."""
        while self._failure.done() or self._published - self._handled >= 2 * BATCH_EVENTS:
            await self._movement()
        millis = int(time.time() * 1_000)
        self._published += 1
        await self._channel.put(Record(self._partition, self._published, millis, None, event))

    async def drain(self) -> None:
        """Return when every event published so far has had its effect."""
        published = self._published
        while self._handled < published:
            await self._movement()

    async def _movement(self) -> None:
        if self._failure.done():
            raise self._failure.result()
        self._moved.clear()
        await self._moved.wait()

    async def _handle(self, records: list[Record]) -> None:
        await self._agent.take(records)
        waiting = self._publisher.to_train
        handled = self._handled + len(records)
        while self._mode.train_inline and waiting and handled == self._published:
            user, agent = waiting.pop(), self._agent
            await agent.retrying(
                partial(catch_up, user, self._mode.settings, self.store, agent.cache)
            )
        self._handled = handled
        self._moved.set()

    async def _tick(self) -> None:
        async def fire() -> None:
            now = time.time()
            await self.drain()
            await quiet_users.fire(self._agent, [self._partition], now)

        try:
            while True:
                await asyncio.sleep(TICK_SECONDS)
                await self._agent.retrying(fire)
        except Exception as error:
            if not self._failure.done():
                self._failure.set_result(error)


class _Callbacks:
    """The publisher of an embedded service."""

    def __init__(
        self,
        service: Embedded,
        on_ranking: Callable[[str, bytes | None], object] | None,
        on_rejected: Callable[[bytes, str], object] | None,
    ) -> None:
        self._service, self._on_ranking, self._on_rejected = service, on_ranking, on_rejected
        self.to_train: set[str] = set()

    async def reject(self, records: Sequence[Record]) -> None:
        if self._on_rejected:
            for record in records:
                self._on_rejected(record.data or b"", record.reason or "")

    async def publish(self, outputs: Sequence[Output], to_train: Sequence[str]) -> None:
        self.to_train.update(to_train)
        if self._on_ranking:
            for output in outputs:
                self._on_ranking(output.user, output.value)

    async def announce(self, verdicts: Sequence[Output]) -> None:
        raise NotImplementedError("verdicts go to a topic, and this service has none")

    async def inject(self, events: Sequence[tuple[Event, int | None]]) -> None:
        for event, _ in events:
            await self._service.publish(event)
