"""A second try at a user's events after a failure, which costs only the events that cause it."""

import logging
from contextlib import suppress

from ...models.tables.pages import Damaged
from ...state.entry import Entry
from ..kafka.records import Record
from ..runtime.logs import blame
from .user_batch import UserBatch

log = logging.getLogger(__name__)

DAMAGED = "user: the stored state is damaged; a forget event clears it"


def report(user: str, error: Exception) -> None:
    log.error("ranking failed", extra={"user": user, "error": blame(error)})


class OneByOne(UserBatch):
    """It reads the user afresh, and whole. An event stands once it is listed and encoded."""

    cacheable = False

    def __init__(self, failed: UserBatch) -> None:
        entry = Entry(failed.entry.user, failed.mode.settings)
        super().__init__(failed.mode, entry, failed.records)
        self.prefetch.whole = True

    async def _take(self, record: Record, new: bool) -> None:
        # A bad model must not cost an event, so each is tried without it too.
        error = await self._try(record, new, False) and await self._try(record, new, True)
        if error and new:
            damaged = isinstance(error, Damaged)
            record.reason = DAMAGED if damaged else f"ranking failed: {blame(error)}"
            self.rejected.append(record)

    async def _try(self, record: Record, new: bool, without_model: bool) -> Exception | None:
        entry = self.entry
        before = self.applied, self.model_due, len(self.outputs), len(self.verdicts)
        try:
            with suppress(Damaged):  # a forget needs no mailbox
                entry.box.models.suspended = without_model
            await super()._take(record, new)
            if self.exists:
                entry.box.listing().records()
            entry.checkpoint()
        except Exception as error:
            report(entry.user, error)
            entry.roll_back()
            self.applied, self.model_due, outputs, verdicts = before
            del self.outputs[outputs:], self.verdicts[verdicts:]
            return error
        return None

    def _conclude(self) -> None:
        try:
            super()._conclude()
        except Exception as error:
            report(self.entry.user, error)
