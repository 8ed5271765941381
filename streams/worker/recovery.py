"""Reading again whatever lies between Redis's checkpoint and the consumer group's position."""

import logging
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from ...state.codec import Position
from ...state.errors import ServiceError
from ..kafka.reader import Reader
from ..runtime import metrics
from .agent import BATCH_EVENTS, BATCH_USERS, Agent
from .progress import Behind, Progress

log = logging.getLogger(__name__)


class Recovery:
    def __init__(
        self,
        agent: Agent,
        progress: Progress,
        reader: Reader,
        accept_loss: bool,
        progressed: Callable[[], None],
    ) -> None:
        self._agent, self._progress, self._reader = agent, progress, reader
        self._accept_loss, self._progressed = accept_loss, progressed

    async def reach(self, partition: int, end: int, handled: int) -> None:
        """Bring the checkpoint up to `end`. Offsets before `handled` have had their lists."""
        agent, retrying = self._agent, self._agent.retrying
        start = await retrying(partial(self._checkpoint, partition))
        if start >= end:
            return
        committed = await retrying(partial(self._reader.committed, partition))
        handled = min(end, max(handled, committed or 0))
        first_run = committed is None and not start
        if handled - start > 1 and not first_run:
            log.warning(
                "Redis is behind Kafka: reading again",
                extra={"partition": partition, "from": start, "to": handled},
            )
        # Subscribers have seen newer lists than those on the way, so only the last ones go out.
        agent.held = users = set()
        try:
            await self._read(partition, handled, first_run)
        finally:
            agent.held = None
        while users:
            await agent.republish(users.pop() for _ in range(min(len(users), BATCH_USERS)))
            self._progressed()
        await self._read(partition, end, first_run)

    async def _read(self, partition: int, end: int, first_run: bool) -> None:
        retrying = self._agent.retrying
        while (start := await retrying(partial(self._checkpoint, partition))) < end:
            with suppress(Behind):  # Redis lost data again, and the checkpoint says how much
                await retrying(partial(self._step, partition, start, end, first_run))

    async def _step(self, partition: int, start: int, end: int, first_run: bool) -> None:
        reached = await self._reader.beginning(partition)
        if reached > start:
            if not first_run:  # a new service begins wherever the topic does
                self._lose(partition, start, reached)
        else:
            records, reached = await self._reader.read(partition, start, end, BATCH_EVENTS)
            if records:
                await self._agent.take(records)
                start = records[-1].offset + 1
                self._progressed()
                if self._agent.held is not None:
                    metrics.REREAD.inc(len(records))
        await self._progress.advance({partition: (start, Position(reached))})

    async def _checkpoint(self, partition: int) -> int:
        return (await self._progress.checkpoints.read([partition]))[partition].offset

    def _lose(self, partition: int, start: int, beginning: int) -> None:
        if not self._accept_loss:
            raise ServiceError(
                f"Redis lacks offsets {start} to {beginning - 1} of partition {partition}, and "
                "Kafka no longer has them: restore a newer backup, or go on with --accept-loss"
            )
        log.error("events are lost", extra={"partition": partition, "from": start, "to": beginning})
