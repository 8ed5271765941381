"""One user's share of a batch, applied in memory."""

from collections.abc import Mapping
from dataclasses import dataclass

from ...models.contract.events import Forget, Message
from ...models.rankers.open_items import View
from ...models.settings import Settings
from ...models.tables.pages import Missing
from ...state.codec import Position
from ...state.entry import Entry, Write
from ...state.prefetch import Prefetch
from ..kafka.records import Output, Record
from ..trainer.training import shapes_lists, train_in_place, wants_model

Done = Mapping[int, Position]
"""How far each partition is saved and published."""


@dataclass(frozen=True)
class Mode:
    settings: Settings
    every_event: bool = False
    train_inline: bool = False
    verdicts: bool = False


class UserBatch:
    """Read what its `prefetch` wants and `run` it until it is through. Then list it and save it."""

    cacheable = True

    def __init__(self, mode: Mode, entry: Entry, records: list[Record]) -> None:
        self.mode, self.entry, self.records = mode, entry, records
        whole = mode.train_inline or mode.every_event or mode.settings.uses_papers
        self.prefetch = Prefetch([(r.event, r.mail) for r in records if r.event], whole)
        self._begin()

    def _begin(self) -> None:
        self.outputs: list[Output] = []
        self.verdicts: list[Output] = []
        self.rejected: list[Record] = []
        self.view: View | None = None
        """What the user's list is to be made of."""
        self.due: float | None = None
        """The wall time of their next tick."""
        self.model_due = self.forgotten = False
        self.applied = 0
        self.again = not self.records
        """This is not the first reading, and what the first published may be wrong or missing."""

    @property
    def exists(self) -> bool:
        return bool(self.entry.born or self.applied) and not self.forgotten

    @property
    def gone(self) -> bool:
        """Whether a tombstone is owed."""
        return self.forgotten or (self.again and not self.exists)

    @property
    def to_train(self) -> bool:
        return bool(self.view and self.view.head.windows and (self.model_due or self.again))

    async def run(self, done: Done) -> bool:
        """False if a page was missing. After an error, the entry must be dropped."""
        try:
            for record in self.records:
                await self._take(record, self._is_new(record, done))
            self._conclude()
        except Missing as missing:
            self.prefetch.missed(missing.page)
            self.entry.roll_back()
            self._begin()
            return False
        return True

    def stage(self) -> Write:
        return self.entry.stage(self.applied > 0, self.forgotten)

    def _is_new(self, record: Record, done: Done) -> bool:
        for positions in (self.entry.header.marks, done):
            position = positions.get(record.partition)
            if position and position.covers(record.offset, record.millis):
                return False
        return not record.repeat

    async def _take(self, record: Record, new: bool) -> None:
        if not new:
            self.again = True
        elif isinstance(record.event, Forget):
            self.forgotten = True
        else:
            await self._apply(record)
        if self.mode.every_event:
            ranking = None if self.gone else self.entry.box.listing().records()[0]
            self.outputs.append(Output(self.entry.user, ranking, record.offset))

    async def _apply(self, record: Record) -> None:
        entry, event, box = self.entry, record.event, self.entry.box
        assert event is not None
        windows, now = box.windows, record.millis / 1_000
        if not box.apply(event, now, record.mail):
            return
        self.applied += 1
        if box.clock != entry.header.clock:
            entry.header.clock, entry.header.moved_at = box.clock, now
        if self.mode.verdicts and isinstance(event, Message) and event.type == "received":
            self.verdicts.append(Output(entry.user, box.verdict(event).model_dump_json().encode()))
        if box.windows != windows:
            self.model_due |= self.mode.train_inline or wants_model(box)
            if self.mode.train_inline and shapes_lists(box):
                await train_in_place(box)

    def _conclude(self) -> None:
        """Do here all that can still miss a page, or fail for this user alone."""
        if self.exists:
            self.view = self.entry.box.view()
        if self.applied:
            for record in self.records:
                self.entry.header.mark(record.partition, record.offset, record.millis)
            self.entry.checkpoint()
