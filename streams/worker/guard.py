"""Finding the event that kills the process, so that its partition can go on without it.

Whoever takes over a partition marks its first batches in the store. When two workers running have
died in a marked batch, the next takes that batch one event at a time, and marks each while it is
being read and ranked. Waiting for a server is not marked, so a kill from outside is hardly ever
blamed on an event, and it takes two on the same one.
"""

import logging
from collections import defaultdict
from functools import partial
from itertools import groupby

import msgspec

from ...state.errors import ServiceError
from ...state.redis.client import REDIS_ERRORS
from ...state.store import Store
from ..kafka.records import Publisher, Record
from ..runtime.retry import Retry
from .agent import BATCH_EVENTS, Agent, Work
from .progress import Behind, Progress, Spans
from .user_batch import Mode, UserBatch

log = logging.getLogger(__name__)

BATCH_DEATHS = 2
EVENT_DEATHS = 2
KEPT_FATAL = 100
REASON = "event: the worker died each time that it took this event"
Place = tuple[int, int]
"""An offset and its timestamp, since a topic that is made anew uses its offsets again."""


class Marker(msgspec.Struct):
    """What a worker leaves for the next one that holds the partition."""

    end: int = 0
    """Of the batch in hand. If the checkpoint is short of it, the worker died there."""
    batch_deaths: int = 0
    suspect: Place | None = None
    event_deaths: int = 0
    """The suspect's, counted in advance."""
    fatal: list[Place] = []
    """Kept, because records that are not yet committed are read again."""


class Watch(msgspec.Struct):
    marker: Marker
    checkpoint: int
    left: int = BATCH_EVENTS
    """Events still to be marked. The batch that killed the last worker had no more."""


class GuardedAgent(Agent):
    def __init__(
        self,
        mode: Mode,
        store: Store,
        publisher: Publisher,
        retrying: Retry,
        cache_mb: int,
        progress: Progress,
        partitions: int,
    ) -> None:
        super().__init__(mode, store, publisher, retrying, cache_mb, progress, partitions)
        self._checkpoints = progress.checkpoints
        self._watches: dict[int, Watch] = {}
        self._outdated = False
        self._suspected: int | None = None
        """The partition whose marker names the event in hand."""

    def released(self) -> None:
        """Other workers may now change the users and the markers."""
        self._outdated = True  # not cleared here, since a recovery may be under way
        self.cache.clear()

    async def take(self, records: list[Record]) -> None:
        if self._outdated:
            self._watches, self._outdated = {}, False
        for partition in {record.partition for record in records} - self._watches.keys():
            self._watches[partition] = await self.retrying(partial(self._take_over, partition))
        for alone, group in groupby(records, self._goes_alone):
            if alone:
                for record in list(group):
                    await self._take_alone(record)
            else:
                await self._take_together(list(group))

    async def _take_over(self, partition: int) -> Watch:
        note = await self.store.note(_name(partition))
        marker = msgspec.json.decode(note, type=Marker) if note else Marker()
        checkpoint = (await self._checkpoints.read([partition]))[partition].offset
        marker.batch_deaths = marker.batch_deaths + 1 if checkpoint < marker.end else 0
        return Watch(marker, checkpoint)

    def _goes_alone(self, record: Record) -> bool:
        watch = self._watches[record.partition]
        marker = watch.marker
        if marker.batch_deaths >= BATCH_DEATHS and watch.checkpoint <= record.offset < marker.end:
            return record.offset < watch.checkpoint + BATCH_EVENTS
        return bool(marker.fatal) and _place(record) in marker.fatal

    async def _take_together(self, records: list[Record]) -> None:
        new: dict[int, list[int]] = defaultdict(list)
        for record in records:
            watch = self._watches[record.partition]
            if watch.left > 0 and record.offset >= watch.checkpoint:
                new[record.partition].append(record.offset)
        for partition, offsets in new.items():
            watch = self._watches[partition]
            watch.left -= len(offsets)
            watch.marker.end = offsets[-1] + 1
            if watch.marker.batch_deaths >= BATCH_DEATHS:  # the search is over
                watch.marker.batch_deaths = 0
        if new:
            await self.retrying(partial(self._leave, *new))
        await super().take(records)

    async def _take_alone(self, record: Record) -> None:
        marker, place = self._watches[record.partition].marker, _place(record)
        deaths = marker.event_deaths if marker.suspect == place else 0
        if deaths >= EVENT_DEATHS and place not in marker.fatal:
            where = {"partition": record.partition, "offset": record.offset}
            log.error("an event kills the worker: rejecting it", extra=where)
            marker.fatal = [*marker.fatal, place][-KEPT_FATAL:]
            await self.retrying(partial(self._leave, record.partition))
        if place in marker.fatal:
            record.event, record.reason = None, REASON
            return await self.retrying(partial(self._commit, [record]))
        marker.suspect, marker.event_deaths = place, deaths + 1
        await self.retrying(partial(self._leave, record.partition))
        self._suspected = record.partition
        await super().take([record])
        await self.retrying(self._clear)

    async def _apply(self, work: Work, spans: Spans) -> list[UserBatch]:
        """All of an event's own work is done when this returns, and only waiting is left."""
        try:
            batches = await super()._apply(work, spans)
        except (Behind, ServiceError, *REDIS_ERRORS):
            await self._clear()
            raise
        await self._clear()
        return batches

    async def _clear(self) -> None:
        if (partition := self._suspected) is not None:
            self._watches[partition].marker.suspect = None
            await self._leave(partition)
            self._suspected = None

    async def _leave(self, *partitions: int) -> None:
        await self.store.set_notes(
            {
                _name(number): msgspec.json.encode(self._watches[number].marker)
                for number in partitions
            }
        )


def _name(partition: int) -> str:
    return f"marker-{partition}"


def _place(record: Record) -> Place:
    return record.offset, record.millis
