"""What the worker and the trainer share: a Faust agent in a consumer group, kept under watch."""

import asyncio
import gc
import logging
import signal
import time
from abc import ABC, abstractmethod
from functools import partial
from typing import Any, cast

from ...state.errors import ServiceError
from ...state.store import Store
from ..connection import Connection
from ..runtime import metrics
from ..runtime.health import Health
from ..runtime.retry import Retry
from ..runtime.settings import ProcessSettings
from .app import attach, kafka_app
from .publisher import KafkaPublisher
from .reader import Reader
from .records import Record

log = logging.getLogger(__name__)

ROUND_SECONDS = 1.0
STOP_SECONDS = 25.0


class Service(ABC):
    batch_limit: int

    def __init__(
        self,
        connection: Connection,
        process_settings: ProcessSettings,
        store: Store,
        topic: str,
        group: str,
    ) -> None:
        self.process_settings, self.store, self.topic = process_settings, store, topic
        self.health = Health(process_settings)
        self.retrying = Retry(process_settings.stall_seconds, self._obstructed)
        self.publisher = KafkaPublisher(connection)
        self.reader = Reader(connection, topic, group)
        self.app = kafka_app(connection, group, process_settings)
        self.held: frozenset[int] = frozenset()
        self.positions: dict[int, int] = {}
        """For partitions held, the offset before which all is handled."""
        self._last_round: dict[int, tuple[int, int]] = {}
        self._pending: dict[int, int] = {}

    @abstractmethod
    async def handle(self, records: list[Record]) -> None:
        """Return only when the records may be acknowledged."""

    async def upkeep(self, now: float, ends: dict[int, int]) -> None:  # noqa: B027
        """Called about once a second, with where the partitions held ended at `now`."""

    def released(self) -> None:  # noqa: B027
        """The partitions are being dealt again, and no batch is in hand."""

    async def run(self) -> None:
        """Until SIGTERM or SIGINT, which drain and commit. A failure is raised with neither."""
        stop, app = asyncio.Event(), self.app
        for number in (signal.SIGTERM, signal.SIGINT):
            asyncio.get_running_loop().add_signal_handler(number, stop.set)
        await self.health.serve()
        self.health.start_watchdog()
        await self.retrying(self.reader.start)
        failure = attach(app, app.topic(self.topic), self.batch_limit, self._handle)
        app.on_partitions_assigned.connect(cast(Any, self._assigned))
        app.on_partitions_revoked.connect(self._revoked)
        gc.freeze()
        running = asyncio.create_task(self._start_and_watch())
        stopping = asyncio.create_task(stop.wait())
        await asyncio.wait([failure, running, stopping], return_when=asyncio.FIRST_COMPLETED)
        if not stop.is_set():
            raise failure.result() if failure.done() else running.exception() or RuntimeError()
        log.info("stopping")
        running.cancel()
        done, _ = await asyncio.wait([asyncio.create_task(app.stop())], timeout=STOP_SECONDS)
        if not done:
            raise ServiceError("Stopped before the batch in hand was done: it will be read again")
        log.info("stopped")

    async def _handle(self, records: list[Record]) -> None:
        await self.handle(records)
        self.positions |= {r.partition: r.offset + 1 for r in records if r.partition in self.held}
        self.health.progressed()

    async def _assigned(self, _: Any, assigned: set[Any], **__: Any) -> None:
        self.held = frozenset(partition.partition for partition in assigned)
        log.info("assigned", extra={"partitions": sorted(self.held)})

    async def _revoked(self, *_: Any, **__: Any) -> None:
        self.held = frozenset()
        self.positions.clear()
        metrics.LAG.clear()
        self.released()

    def _obstructed(self, obstacle: str) -> None:
        self.health.obstacle = obstacle

    async def _start_and_watch(self) -> None:
        await self.app.start()
        while not self.app.crashed:
            now, held = time.time(), self.held
            ends = await self.retrying(partial(self._survey, held))
            if held is self.held:
                await self.upkeep(now, ends)
            await asyncio.sleep(ROUND_SECONDS)
        raise ServiceError(f"The Kafka consumer failed ({type(self.app.crash_reason).__name__})")

    async def _survey(self, held: frozenset[int]) -> dict[int, int]:
        """Measure the lag, and check that both servers answer."""
        await self.store.ping()
        known = dict(self.positions)
        for number in held - known.keys():
            committed = await self.reader.committed(number)
            known[number] = committed or await self.reader.beginning(number)
        ends = await self.reader.ends(held)
        for number, end in ends.items():
            if known[number] < end and self._last_round.get(number) == (known[number], end):
                known[number] = await self._past_empty_offsets(number, known[number], end)
        if held is not self.held or self.app.rebalancing or not self.app.rebalancing_count:
            self.health.checked("joining the consumer group")
            return {}
        for number, end in ends.items():
            self.positions[number] = max(known[number], self.positions.get(number, 0))
            metrics.LAG.labels(number).set(max(0, end - self.positions[number]))
        self._last_round = {number: (known[number], ends[number]) for number in held}
        if any(ends[number] < known[number] for number in held):
            self.health.checked(f"{self.topic} ends before the offsets read: reset the group")
            return {}
        self.health.checked()
        if not held:
            await self._stand_by()
        elif all(self.positions[number] >= end for number, end in ends.items()):
            self.health.progressed()
        return ends

    async def _stand_by(self) -> None:
        """Holding nothing is healthy only while the rest of the group does the work."""
        before, self._pending = self._pending, await self.reader.pending()
        if self._pending == before:
            for number, end in (await self.reader.ends(before)).items():
                if await self._past_empty_offsets(number, before[number], end) < end:
                    return
        self.health.progressed()

    async def _past_empty_offsets(self, partition: int, start: int, end: int) -> int:
        """A lag that does not move may be a transaction's marker or its aborted records."""
        if (beginning := await self.reader.beginning(partition)) > start:
            return beginning
        records, reached = await self.reader.read(partition, start, end, 1)
        return start if records else reached
