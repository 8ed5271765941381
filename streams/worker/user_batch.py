"""One user's share of a batch, applied in memory."""

import logging
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

from ...models.contract.events import Forget, Tick, Trained
from ...models.contract.ranking import Ranking
from ...models.mailbox import Mailbox
from ...models.settings import Settings
from ...models.tables.memory import Memory
from ...state import codec
from ...state.codec import Position
from ...state.entry import Entry
from ..kafka.records import Output, Record
from ..runtime.logs import blame
from ..trainer.training import retrain

log = logging.getLogger(__name__)

MAX_MARKS = 64
QUIET_SECONDS = 3.0
"""A user is not quiet before this, so a replay in progress draws no ticks."""
STUCK_SECONDS = 600.0
START = Position()
_to_json = Ranking.__pydantic_serializer__.to_json


@dataclass(frozen=True)
class Mode:
    settings: Settings
    every_event: bool = False
    train_inline: bool = False


class UserBatch:
    """After `run`, the entry is ready to save and the rest is ready to publish."""

    def __init__(self, mode: Mode, entry: Entry, records: list[Record]) -> None:
        self.mode, self.entry, self.records = mode, entry, records
        self.outputs: list[Output] = []
        self.rejected: list[Record] = []
        self.to_train = False
        self.due: float | None = None
        self.applied = 0
        self._again = not records
        """This is not the first reading, and what the first published may be wrong or missing."""

    async def run(self, done: Mapping[int, Position]) -> None:
        """Raises if ranking does. The entry is then spoiled: use a fresh one with `run_warily`."""
        for record in self.records:
            if self._is_new(record, done):
                await self._apply(record)
            if self.mode.every_event:
                self._render(record.offset)
        self._finish()

    async def run_warily(self, done: Mapping[int, Position]) -> None:
        """Rank after each event, to find those that break ranking, and undo them alone."""
        entry = self.entry
        good = [codec.encode(entry.box.memory.snapshot())]
        for record in self.records:
            if self._is_new(record, done):
                await self._try(record, good)
            if self.mode.every_event and record not in self.rejected:
                self._render(record.offset)
        entry.snapshot_bytes = 0  # the changes went into `good`, so Redis gets a whole snapshot
        for model in (entry.box.model, None):
            entry.box.model = model
            try:
                return self._finish()
            except Exception as error:
                log.error("ranking failed", extra={"user": entry.user, "error": blame(error)})
        entry.stage()  # no list can be made of this user, and the others must not wait for one

    async def _try(self, record: Record, good: list[bytes]) -> None:
        """With the model and then without it, since a bad model must not cost an event."""
        entry, reason = self.entry, ""
        model, changed, applied = entry.box.model, entry.changed, self.applied
        for attempt in (model, None) if model else (None,):
            entry.box.model = attempt
            try:
                await self._apply(record)
                _to_json(entry.box.ranking())
                entry.box.deadline()
                patch = codec.encode(entry.box.memory.changes())
            except Exception as error:
                reason = f"ranking failed: {blame(error)}"
                log.error("ranking failed", extra={"user": entry.user, "error": blame(error)})
                memory = Memory.restore(map(codec.decode_patch, good))
                entry.box = Mailbox(entry.user, self.mode.settings, memory)
                entry.changed, self.applied = changed, applied
            else:
                good.append(patch)
                return
        entry.box.model = model
        self._reject(record, reason)

    def _is_new(self, record: Record, done: Mapping[int, Position]) -> bool:
        mark = self.entry.header.marks.get(record.partition, START)
        place = record.offset, record.millis
        if mark.covers(*place) or done.get(record.partition, START).covers(*place):
            self._again = True
            return False
        if self.entry.damaged and not isinstance(record.event, Forget):
            self._reject(record, "user: the stored state is damaged; a forget event clears it")
            return False
        return True

    async def _apply(self, record: Record) -> None:
        entry, event = self.entry, record.event
        assert event is not None
        if isinstance(event, Forget):
            entry.forgotten = True
            return
        box = entry.box
        windows = box.windows
        if box.apply(event, record.millis / 1_000):
            entry.changed = True
            self.applied += 1
            if box.clock != entry.header.clock:
                entry.header.clock, entry.header.moved_at = box.clock, record.millis / 1_000
            if isinstance(event, Trained):
                entry.header.adopted = event.version
        if box.windows != windows:
            self.to_train = True
            if self.mode.train_inline:
                await self._train()

    async def _train(self) -> None:
        model = None
        with suppress(Exception):  # logged already, and the old model goes on serving
            model = await retrain(self.entry)
        if model:
            self.entry.box.adopt(model)
            self.entry.retrained, self.entry.header.adopted = True, model.version

    def _reject(self, record: Record, reason: str) -> None:
        record.reason = reason
        self.rejected.append(record)

    def _render(self, offset: int = 0) -> None:
        entry = self.entry
        if entry.forgotten or (self._again and not (self._exists or entry.damaged)):
            self.outputs.append(Output(entry.user, None, offset))
        elif self._exists or (self.mode.every_event and not entry.damaged):
            self.outputs.append(Output(entry.user, _to_json(entry.box.ranking()), offset))

    def _finish(self) -> None:
        if self.entry.changed:
            self._mark()
        self.to_train = (self.to_train or self._again) and self._exists
        self.to_train &= self.entry.box.windows > 0
        self.due = self._due() if self._exists else None
        if not self.mode.every_event:
            self._render()
        self.entry.stage()

    @property
    def _exists(self) -> bool:
        entry = self.entry
        return bool(entry.born or entry.changed) and not (entry.forgotten or entry.damaged)

    def _mark(self) -> None:
        marks = self.entry.header.marks
        for record in self.records:
            mark = marks.pop(record.partition, START)
            if not mark.covers(record.offset, record.millis):
                mark = Position(record.offset + 1, max(mark.millis, record.millis))
            marks[record.partition] = mark
        for oldest in list(marks)[:-MAX_MARKS]:
            del marks[oldest]

    def _due(self) -> float | None:
        """The wall time at which the user's next deadline passes, if no mail comes."""
        deadline, header = self.entry.box.deadline(), self.entry.header
        if deadline is None:
            return None
        due = header.moved_at + max(deadline - header.clock, QUIET_SECONDS)
        last = self.records[-1] if self.records else None
        if last and isinstance(last.event, Tick) and due <= (now := last.millis / 1_000):
            return now + STUCK_SECONDS  # that tick did not help, and the next would not either
        return due
