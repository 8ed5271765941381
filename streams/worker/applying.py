"""The first step of a batch: read what its users need, apply their events and make their lists."""

from collections.abc import Sequence

from ...state.store import Store
from ..runtime import metrics
from .lists import Lists
from .one_by_one import OneByOne, report
from .progress import Progress, Spans
from .user_batch import UserBatch


class Applying:
    """Nothing is saved or published here."""

    def __init__(self, store: Store, progress: Progress | None, spans: Spans) -> None:
        self._store, self._progress, self._spans = store, progress, spans

    async def run(self, batches: Sequence[UserBatch]) -> list[UserBatch]:
        """The batches as they ended, less any whose user another writer has changed meanwhile.

        One that failed is replaced by its second try.
        """
        failed, overtaken = await self._attempt(batches)
        second = [OneByOne(batch) for batch in failed]
        for batch, error in (await self._attempt(second))[0].items():
            report(batch.entry.user, error)  # the others must not wait for this user's list
        return [b for b in batches if b not in failed and b not in overtaken] + second

    async def _attempt(
        self, batches: Sequence[UserBatch]
    ) -> tuple[dict[UserBatch, Exception], set[UserBatch]]:
        """Gives those that failed, and those that were overtaken."""
        failed: dict[UserBatch, Exception] = {}
        waiting = batches
        while waiting:
            await self._read(waiting)
            running, waiting = waiting, []
            for batch in running:
                try:
                    if not await batch.run(self._progress.done if self._progress else {}):
                        waiting.append(batch)
                        metrics.PAGE_MISSES.inc()
                except Exception as error:
                    failed[batch] = error
        lists = Lists(self._store)
        await lists.make([batch for batch in batches if batch not in failed])
        return failed | lists.failed, lists.overtaken

    async def _read(self, batches: Sequence[UserBatch]) -> None:
        afresh = await self._store.fetch([(b.entry, b.prefetch) for b in batches], reserve=True)
        # In this order: what the checkpoints then say is also true of the state that was read.
        if afresh and self._progress:
            await self._progress.check(self._spans)
