"""One user's share of a batch, applied in memory."""

import logging
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from ...models.contract.events import Forget, Message, Tick, Trained
from ...models.inbox.clock import HEAD
from ...models.learning.pep.serving import model_page
from ...models.rankers.listing import Listing
from ...models.settings import Settings
from ...models.tables.pages import Damaged, Missing
from ...state import prefetch
from ...state.codec import Position
from ...state.entry import Entry, Write
from ..kafka.records import Output, Record
from ..runtime.logs import blame
from ..trainer.training import retrain

log = logging.getLogger(__name__)

MAX_MARKS = 64
FEW_EVENTS = 12
FEW_MISSES = 5
"""With more than either, the user is read whole."""
QUIET_SECONDS = 3.0
"""A user is not quiet before this, so a replay in progress draws no ticks."""
STUCK_SECONDS = 600.0
START = Position()
DAMAGED = "user: the stored state is damaged; a forget event clears it"


@dataclass(frozen=True)
class Mode:
    settings: Settings
    every_event: bool = False
    train_inline: bool = False
    verdicts: bool = False


class UserBatch:
    """Fetch what it `wants` and `run` it until it is through. Then `finish` it, and `stage` it."""

    def __init__(self, mode: Mode, entry: Entry, records: list[Record]) -> None:
        self.mode, self.entry, self.records = mode, entry, records
        self.wary = False
        """Ranking has failed, so the events are tried one by one."""
        self._missed: list[str] = []
        self._misses = 0
        self._offers = [
            model_page(r.event.version) for r in records if isinstance(r.event, Trained)
        ]
        self._begin()

    def _begin(self) -> None:
        self.outputs: list[Output] = []
        self.verdicts: list[Output] = []
        self.rejected: list[Record] = []
        self.to_train = self.forgotten = False
        self.due: float | None = None
        self.applied = 0
        self.again = not self.records
        """This is not the first reading, and what the first published may be wrong or missing."""

    def wants(self) -> Sequence[str] | None:
        """The pages to read first, or None for all. A model's may have come since the last read."""
        pages, offers, self._offers = self.entry.pages, self._offers, []
        if pages.whole:
            return offers
        mode, events = self.mode, [(r.event, r.mail) for r in self.records if r.event]
        many = len(events) > FEW_EVENTS or self._misses > FEW_MISSES
        if many or self.wary or mode.train_inline or mode.settings.uses_papers:
            return None
        names = [*prefetch.CORE, *self._missed]
        for event, mail in events:
            names += prefetch.named_by(event, mail)
            with suppress(Missing, Damaged):
                names += prefetch.named_by_rows(event, pages)
        return [*dict.fromkeys(offers + pages.lacking(names))]

    def may_want_more(self) -> bool:
        """Whether the pages just read may lead on to others. Those for plain mail seldom do."""
        return not all(record.mail for record in self.records) or not self.entry.pages.has(
            HEAD.name
        )

    async def run(self, done: Mapping[int, Position]) -> bool:
        """False if it must be run again, once what it now `wants` is fetched."""
        try:
            for record in self.records:
                if self._is_new(record, done):
                    await (self._try(record) if self.wary else self._apply(record))
                if self.mode.every_event and record not in self.rejected:
                    self._render(record.offset)
            if self.exists and not self.wary:
                _ = self.entry.box
        except Missing as missing:
            more = prefetch.following(missing.page)
            self._missed += more or ()
            self._misses += 1 if more else FEW_MISSES + 1
        except Exception:
            if self.wary:
                raise
            self.wary = True
        else:
            return True
        self.start_again()
        return False

    def start_again(self) -> None:
        self.entry.roll_back()
        self._begin()

    def stage(self) -> Write:
        if self.applied:
            self._mark()
        return self.entry.stage(self.applied > 0, self.forgotten)

    @property
    def exists(self) -> bool:
        return bool(self.entry.born or self.applied) and not self.forgotten

    async def _try(self, record: Record) -> None:
        """With the model and then without it, since a bad model must not cost an event."""
        entry, applied, verdicts = self.entry, self.applied, len(self.verdicts)
        for without_model in (False, True):
            try:
                if not isinstance(record.event, Forget):
                    entry.box.models.suspended = without_model
                await self._apply(record)
                if self.exists:
                    entry.box.listing().records()
                return entry.checkpoint()
            except Exception as error:
                record.reason = (
                    DAMAGED if isinstance(error, Damaged) else f"ranking failed: {blame(error)}"
                )
                log.error("ranking failed", extra={"user": entry.user, "error": blame(error)})
                entry.roll_back()
                self.applied, self.verdicts = applied, self.verdicts[:verdicts]
        self.rejected.append(record)

    def _is_new(self, record: Record, done: Mapping[int, Position]) -> bool:
        mark = self.entry.header.marks.get(record.partition, START)
        place = record.offset, record.millis
        if record.repeat or mark.covers(*place) or done.get(record.partition, START).covers(*place):
            self.again = True
            return False
        return True

    async def _apply(self, record: Record) -> None:
        entry, event = self.entry, record.event
        assert event is not None
        if isinstance(event, Forget):
            self.forgotten = True
            return
        box = entry.box
        windows = box.windows
        if box.apply(event, record.millis / 1_000, record.mail):
            self.applied += 1
            if box.clock != entry.header.clock:
                entry.header.clock, entry.header.moved_at = box.clock, record.millis / 1_000
            if self.mode.verdicts and isinstance(event, Message) and event.type == "received":
                verdict = box.verdict(event).model_dump_json().encode()
                self.verdicts.append(Output(entry.user, verdict))
        if box.windows != windows:
            self.to_train = True
            if self.mode.train_inline:
                model = None
                with suppress(Exception):  # logged already, and the old model goes on serving
                    model = await retrain(box)
                if model:
                    box.adopt(model)

    def _render(self, offset: int) -> None:
        gone = self.forgotten or (self.again and not self.exists)
        with suppress(Damaged):
            record = None if gone else self.entry.box.listing().records()[0]
            self.outputs.append(Output(self.entry.user, record, offset))

    def _mark(self) -> None:
        marks = self.entry.header.marks
        for record in self.records:
            mark = marks.pop(record.partition, START)
            if not mark.covers(record.offset, record.millis):
                mark = Position(record.offset + 1, max(mark.millis, record.millis))
            marks[record.partition] = mark
        for oldest in list(marks)[:-MAX_MARKS]:
            del marks[oldest]

    def schedule(self, deadline: float | None) -> None:
        """Note the wall time at which the user's next deadline passes, if no mail comes."""
        header, last = self.entry.header, self.records[-1] if self.records else None
        self.due = deadline and header.moved_at + max(deadline - header.clock, QUIET_SECONDS)
        if self.due and last and isinstance(last.event, Tick) and self.due <= last.millis / 1_000:
            self.due = last.millis / 1_000 + STUCK_SECONDS  # the next tick would not help either


def finish(batches: Sequence[UserBatch]) -> None:
    """Make the users' lists, all in one listing. If that raises, nothing was changed."""
    living = [batch for batch in batches if batch.exists]
    if living:
        mode, boxes = living[0].mode, [batch.entry.box for batch in living]
        listing = Listing([box.view() for box in boxes], mode.settings, boxes[0].prior)
        deadlines = listing.deadlines()
        for batch, record in (
            () if mode.every_event else zip(living, listing.records(), strict=True)
        ):
            batch.outputs.append(Output(batch.entry.user, record))
        for batch, box, deadline in zip(living, boxes, deadlines, strict=True):
            batch.to_train = (batch.to_train or batch.again) and box.windows > 0
            batch.schedule(deadline)
    for batch in batches:
        if not batch.exists:
            batch.to_train = False
            if (batch.forgotten or batch.again) and not batch.mode.every_event:
                batch.outputs.append(Output(batch.entry.user, None))
