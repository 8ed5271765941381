"""A worker's view of the checkpoints in Redis."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from ...state.codec import Position
from ...state.entry import new_revision
from ..kafka.records import Record

if TYPE_CHECKING:
    from ...state.redis.checkpoints import Checkpoints

Spans = Mapping[int, tuple[int, Position]]
"""For each partition, where a batch begins and ends."""


class Behind(Exception):
    """Redis lacks events that come before a batch."""


def spans_of(records: Iterable[Record]) -> Spans:
    found: dict[int, list[int]] = {}
    for record in records:
        if span := found.get(record.partition):
            span[1:] = record.offset + 1, max(span[2], record.millis)
        elif record.partition >= 0:
            found[record.partition] = [record.offset - record.gap, record.offset + 1, record.millis]
    return {number: (start, Position(end, at)) for number, (start, end, at) in found.items()}


class Progress:
    def __init__(self, checkpoints: "Checkpoints") -> None:
        self.checkpoints = checkpoints
        self.done: dict[int, Position] = {}
        """As last read."""

    async def check(self, spans: Spans) -> None:
        self.done |= await self.checkpoints.read(list(spans))
        if any(self.done[number].offset < start for number, (start, _) in spans.items()):
            raise Behind

    async def witness(self, spans: Spans) -> bytes:
        """Call between saving and checking the revisions, which covers only the time until then."""
        token = new_revision()
        if spans:
            await self.checkpoints.witness(spans, token)
        return token

    async def advance(self, spans: Spans, witness: bytes = b"") -> None:
        if spans and not await self.checkpoints.advance(spans, witness):
            raise Behind
