"""The worker's job, with or without a broker. `Agent._commit` holds the order of a batch."""

import asyncio
import logging
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import compress, groupby
from operator import attrgetter

from ...models.contract.events import Forget, Trained
from ...state.cache import Cache
from ...state.entry import Entry
from ...state.redis.checkpoints import Checkpoints
from ...state.redis.store import Store
from ...state.redis.timers import Timers
from ..kafka.records import Publisher, Record
from ..runtime import metrics
from ..runtime.retry import Retry
from .progress import Progress, Spans, spans_of
from .user_batch import Mode, UserBatch

log = logging.getLogger(__name__)

BATCH_EVENTS = 2_000
BATCH_LOADS = 64
"""Mailboxes read at once. They are held beside the cache, so this bounds memory."""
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
        partitions: int = 0,
    ) -> None:
        self.mode, self.store, self.publisher, self.retrying = mode, store, publisher, retrying
        self.cache = Cache(cache_mb * 1_000_000)
        self.timers = Timers(store, partitions)
        self.progress = Progress(Checkpoints(store))
        self.held: set[str] | None = None
        """While it is a set, users are noted here and their lists are not published."""

    async def take(self, records: list[Record]) -> None:
        """Return when the records may be acknowledged. Raises `Behind` or `ServiceError`."""
        for record in records:
            record.decode()
        for run in self._runs(records):
            await self.retrying(partial(self._commit, run))
        metrics.LATENCY.observe(max(0, time.time() - records[0].millis / 1_000))

    async def republish(self, users: Iterable[str]) -> None:
        await self.retrying(partial(self._commit, [], list(users)))

    def _runs(self, records: list[Record]) -> Iterator[list[Record]]:
        """Cut a batch where it would load too many users, and around forgets.

        All that precedes a forget is thus checkpointed before the user is erased, so that no later
        reading of it can bring them back.
        """
        for _, alike in groupby(records, key=lambda record: isinstance(record.event, Forget)):
            run: list[Record] = []
            to_load: set[str] = set()
            for record in alike:
                run.append(record)
                if record.event and record.event.user not in self.cache:
                    to_load.add(record.event.user)
                    if len(to_load) == BATCH_LOADS:
                        yield run
                        run, to_load = [], set()
            if run:
                yield run

    async def _commit(self, records: list[Record], also: Sequence[str] = ()) -> None:
        """Any step may fail or be the last, and all may then be done again from the top."""
        work, spans = _by_user(records, also), spans_of(records)
        await self._reject([record for record in records if not record.event])
        while work:
            turns = await self._apply(work, spans)
            await self._reject([record for turn in turns for record in turn.rejected])
            turns = await self._save(turns)
            await self._publish(turns)
            # If another writer got in, its list may have gone out before ours: do the user again.
            for turn in await self._current(turns):
                del work[turn.entry.user]
                self._keep(turn)
            metrics.CONFLICTS.inc(len(work))
        await self.progress.advance(spans)
        metrics.CACHE_BYTES.set(self.cache.bytes)

    async def _apply(self, work: Work, spans: Spans) -> list[UserBatch]:
        entries = [entry for user in work if (entry := self.cache.take(user))]
        await self.store.read_models(
            [e for e in entries if any(isinstance(r.event, Trained) for r in work[e.user])]
        )
        metrics.CACHE_HITS.inc(len(entries))
        found = {entry.user for entry in entries}
        entries += await self._read([user for user in work if user not in found], spans)
        turns = []
        for entry in entries:
            turn = UserBatch(self.mode, entry, work[entry.user])
            try:
                await turn.run(self.progress.done)
            except Exception:
                (fresh,) = await self._read([entry.user], spans)
                turn = UserBatch(self.mode, fresh, work[entry.user])
                await turn.run_warily(self.progress.done)
            turns.append(turn)
        return turns

    async def _read(self, users: list[str], spans: Spans) -> list[Entry]:
        if not users:
            return []
        metrics.CACHE_MISSES.inc(len(users))
        entries = await self.store.read(users, self.mode.settings, reserve=True)
        # In this order: what the checkpoints then say is also true of the state that was read.
        await self.progress.check(spans)
        return entries

    async def _save(self, turns: list[UserBatch]) -> list[UserBatch]:
        began = time.monotonic()
        turns = list(compress(turns, await self.store.save([turn.entry for turn in turns])))
        # After a pause, an old list is better held back than published and then corrected.
        return await self._current(turns) if time.monotonic() - began > PAUSE_SECONDS else turns

    async def _current(self, turns: list[UserBatch]) -> list[UserBatch]:
        return list(compress(turns, await self.store.current([turn.entry for turn in turns])))

    async def _reject(self, records: list[Record]) -> None:
        if records:
            await self.publisher.reject(records)
            metrics.DEAD_LETTERS.inc(len(records))

    async def _publish(self, turns: list[UserBatch]) -> None:
        outputs = [output for turn in turns for output in turn.outputs]
        to_train = [turn.entry.user for turn in turns if turn.to_train]
        if self.held is not None:
            self.held.update(output.user for output in outputs)
            outputs, to_train = [], []
        outputs.sort(key=attrgetter("offset"))
        delivery = self.publisher.publish(outputs, to_train)
        for result in await asyncio.gather(delivery, self._schedule(turns), return_exceptions=True):
            if result:
                raise result
        metrics.LISTS.inc(len(outputs))

    async def _schedule(self, turns: list[UserBatch]) -> None:
        turns = [turn for turn in turns if turn.records]
        await self.timers.set((t.records[-1].partition, t.entry.user, t.due) for t in turns)
        gone = [turn for turn in turns if turn.outputs and turn.outputs[-1].value is None]
        await self.timers.erase([turn.entry.user for turn in gone])

    def _keep(self, turn: UserBatch) -> None:
        metrics.APPLIED.inc(turn.applied)
        if unchanged := len(turn.records) - len(turn.rejected) - turn.applied:
            metrics.UNCHANGED.inc(unchanged)
        if turn.entry.born and not turn.entry.damaged:
            self.cache.put(turn.entry)


def _by_user(records: list[Record], also: Sequence[str]) -> Work:
    work: Work = defaultdict(list, {user: [] for user in also})
    for record in records:
        if record.event:
            work[record.event.user].append(record)
    return work
