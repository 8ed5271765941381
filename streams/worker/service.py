"""The worker: the agent on Kafka, with recovery and ticks around it."""

import asyncio
from collections import defaultdict
from functools import partial
from math import nan

from ...models.rankers.quality import QUALITY
from ...models.settings import Settings
from ...state.redis.checkpoints import Checkpoints
from ...state.redis.store import RedisStore
from ..connection import Connection
from ..kafka.records import Record
from ..kafka.service import Service
from ..kafka.topics import ensure_topics
from ..runtime import metrics
from ..runtime.settings import ProcessSettings
from . import ticks
from .agent import BATCH_EVENTS
from .guard import GuardedAgent
from .progress import Behind, Progress, spans_of
from .recovery import Recovery
from .user_batch import Mode


class Worker(Service):
    batch_limit = BATCH_EVENTS

    def __init__(
        self,
        settings: Settings,
        connection: Connection,
        process_settings: ProcessSettings,
        store: RedisStore,
        partitions: int,
    ) -> None:
        topic, group = connection.events_topic, connection.worker_group
        super().__init__(connection, process_settings, store, topic, group)
        self._progress = Progress(Checkpoints(store.client, store.prefix))
        self.agent = GuardedAgent(
            Mode(settings, verdicts=process_settings.verdicts),
            store,
            self.publisher,
            self.retrying,
            process_settings.cache_mb,
            self._progress,
            partitions,
        )
        self._recovery = Recovery(
            self.agent,
            self._progress,
            self.reader,
            process_settings.accept_loss,
            self.health.progressed,
        )
        self._applying = asyncio.Lock()
        self._ends_at: tuple[float, dict[int, int]] = 0.0, {}
        metrics.QUALITY.labels("listed").set_function(partial(self._mean, "reciprocal_rank"))
        metrics.QUALITY.labels("newest").set_function(partial(self._mean, "newest_reciprocal_rank"))

    async def handle(self, records: list[Record]) -> None:
        """Faust can skip records around a rebalance, so no gap in offsets is taken on trust."""
        offsets: dict[int, list[int]] = defaultdict(list)
        for record in records:
            offsets[record.partition].append(record.offset)
        async with self._applying:
            for partition, seen in offsets.items():
                if seen != list(range(seen[0], seen[0] + len(seen))):
                    await self._reach(partition, max(seen) + 1)
                    records = [record for record in records if record.partition != partition]
                elif seen[0] != self.positions.get(partition):
                    await self._reach(partition, seen[0])
            while records:
                try:
                    return await self.agent.take(records)
                except Behind:
                    for partition, (start, _) in spans_of(records).items():
                        await self._reach(partition, start)

    async def upkeep(self, now: float, ends: dict[int, int]) -> None:
        handled = dict(self.positions)
        saved = await self.retrying(partial(self._progress.checkpoints.read, list(handled)))
        for partition, offset in handled.items():
            if saved[partition].offset < offset:
                async with self._applying:
                    if partition in self.held:
                        await self._reach(partition, offset)
        # A partition is quiet as of the last round once all that it held then is applied.
        (then, ended), self._ends_at = self._ends_at, (now, ends)
        quiet = [number for number, end in ended.items() if handled.get(number, -1) >= end]
        if self.process_settings.ticks and quiet:
            await self.retrying(partial(ticks.fire, self.agent, quiet, then))

    def released(self) -> None:
        self.agent.released()

    async def _reach(self, partition: int, end: int) -> None:
        await self._recovery.reach(partition, end, self.positions.get(partition, 0))

    def _mean(self, measure: str) -> float:
        rows = [QUALITY.get(entry.pages) for entry in self.agent.cache]
        answers = sum(row.answers for row in rows)
        return (
            sum(getattr(row, measure) * row.answers for row in rows) / answers if answers else nan
        )


async def work(
    settings: Settings, connection: Connection, process_settings: ProcessSettings
) -> None:
    store = await RedisStore.open(connection.redis, connection.prefix)
    partitions = await asyncio.to_thread(ensure_topics, connection, process_settings.verdicts)
    worker = Worker(settings, connection, process_settings, store, partitions)
    await worker.retrying(store.declare_format)
    await worker.run()
