"""The worker's job, with or without a broker. `Agent._commit` holds the order of a batch."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import compress, groupby
from operator import attrgetter

from ...models.contract.events import Forget
from ...state.cache import Cache
from ...state.entry import Entry
from ...state.store import Store
from ..kafka.records import Publisher, Record, read_records
from ..runtime import metrics
from ..runtime.retry import Retry
from . import forgets
from .applying import Applying
from .progress import Progress, Spans, spans_of
from .user_batch import Mode, UserBatch

BATCH_EVENTS = 2_000
BATCH_USERS = 200
"""Their mailboxes and all of their scores are held beside the cache, so this bounds memory."""
PAUSE_SECONDS = 1.0

Work = dict[str, list[Record]]


class Agent:
    def __init__(
        self,
        mode: Mode,
        store: Store,
        publisher: Publisher,
        retrying: Retry,
        cache_mb: int,
        progress: Progress | None = None,
        partitions: int = 0,
    ) -> None:
        self.mode, self.store, self.publisher, self.retrying = mode, store, publisher, retrying
        self.cache = Cache(cache_mb * 1_000_000)
        self._progress, self._partitions = progress, partitions
        self.held: set[str] | None = None
        """While it is a set, users are noted here and their lists are not published."""

    async def take(self, records: list[Record]) -> None:
        """Return when the records may be acknowledged. Raises `Behind` or `ServiceError`."""
        read_records(records)
        for run in self._runs(records):
            await self.retrying(partial(self._commit, run))
        metrics.LATENCY.observe(max(0, time.time() - records[0].millis / 1_000))

    async def republish(self, users: Iterable[str]) -> None:
        await self.retrying(partial(self._commit, [], list(users)))

    def _runs(self, records: list[Record]) -> Iterator[list[Record]]:
        """Cut a batch where it would hold too many users, and around forgets.

        All that precedes a forget is thus checkpointed before the user is erased, so that no later
        reading of it can bring them back.
        """
        for _, alike in groupby(records, key=lambda record: isinstance(record.event, Forget)):
            run: list[Record] = []
            users: set[str] = set()
            for record in alike:
                run.append(record)
                if record.event:
                    users.add(record.event.user)
                    if len(users) == BATCH_USERS:
                        yield run
                        run, users = [], set()
            if run:
                yield run

    async def _commit(self, records: list[Record], also: Sequence[str] = ()) -> None:
        """Any step may fail or be the last, and all may then be done again from the top."""
        work, spans = _by_user(records, also), spans_of(records)
        await self._reject([record for record in records if not record.event])
        await forgets.find_repeats(self.store, records)
        witness = b""
        while work:
            batches = await self._apply(work, spans)
            await self._reject([record for batch in batches for record in batch.rejected])
            await self._announce(batches)
            batches = await self._save(batches)
            await self._publish(batches)
            if self._progress and not witness:
                witness = await self._progress.witness(spans)
            # If another writer got in, its list may have gone out before ours: do the user again.
            for batch in await self._current(batches):
                del work[batch.entry.user]
                self._keep(batch)
            metrics.CONFLICTS.inc(len(work))
        await forgets.note(self.store, records)
        if self._progress:
            await self._progress.advance(spans, witness)
        metrics.CACHE_BYTES.set(self.cache.bytes)

    async def _apply(self, work: Work, spans: Spans) -> list[UserBatch]:
        cached = sum(user in self.cache for user in work)
        metrics.CACHE_HITS.inc(cached)
        metrics.CACHE_MISSES.inc(len(work) - cached)
        batches = [
            UserBatch(self.mode, self.cache.take(user) or Entry(user, self.mode.settings), records)
            for user, records in work.items()
        ]
        return await Applying(self.store, self._progress, spans).run(batches)

    async def _save(self, batches: list[UserBatch]) -> list[UserBatch]:
        writes = [batch.stage() for batch in batches]
        began = time.monotonic()
        batches = list(compress(batches, await self.store.save(writes)))
        # After a pause, an old list is better held back than published and then corrected.
        return await self._current(batches) if time.monotonic() - began > PAUSE_SECONDS else batches

    async def _current(self, batches: list[UserBatch]) -> list[UserBatch]:
        """Those whose revision the store still holds."""
        revisions = await self.store.revisions([batch.entry.user for batch in batches])
        return [b for b, now in zip(batches, revisions, strict=True) if b.entry.revision == now]

    async def _reject(self, records: list[Record]) -> None:
        if records:
            await self.publisher.reject(records)
            metrics.DEAD_LETTERS.inc(len(records))

    async def _announce(self, batches: list[UserBatch]) -> None:
        """Before the save, after which a second reading would skip their events."""
        verdicts = [verdict for batch in batches for verdict in batch.verdicts]
        if verdicts and self.held is None:
            await self.publisher.announce(verdicts)

    async def _publish(self, batches: list[UserBatch]) -> None:
        outputs = [output for batch in batches for output in batch.outputs]
        to_train = [batch.entry.user for batch in batches if batch.to_train]
        if self.held is not None:
            self.held.update(output.user for output in outputs)
            outputs, to_train = [], []
        outputs.sort(key=attrgetter("offset"))
        delivery = self.publisher.publish(outputs, to_train)
        for result in await asyncio.gather(
            delivery, self._schedule(batches), return_exceptions=True
        ):
            if result:
                raise result
        metrics.LISTS.inc(len(outputs))

    async def _schedule(self, batches: list[UserBatch]) -> None:
        batches = [batch for batch in batches if batch.records]
        timers = [(b.records[-1].partition, b.entry.user, b.due) for b in batches]
        # A producer may have sent an erased user's events to any partition.
        gone = [batch.entry.user for batch in batches if batch.gone]
        timers += [(number, user, None) for user in gone for number in range(-1, self._partitions)]
        await self.store.set_timers(timers)

    def _keep(self, batch: UserBatch) -> None:
        metrics.APPLIED.inc(batch.applied)
        if unchanged := len(batch.records) - len(batch.rejected) - batch.applied:
            metrics.UNCHANGED.inc(unchanged)
        if batch.entry.born and batch.cacheable:
            self.cache.put(batch.entry)


def _by_user(records: list[Record], also: Sequence[str]) -> Work:
    work: Work = defaultdict(list, {user: [] for user in also})
    for record in records:
        if record.event:
            work[record.event.user].append(record)
    return work
