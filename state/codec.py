"""The version of the stored format, and what the service keeps beside a user's pages."""

from msgspec import Struct, field, msgpack

from .errors import NewerFormat

FORMAT = 2
"""Rises whenever an older release could no longer read what this one writes."""
MAX_MARKS = 64


class Position(Struct, array_like=True, frozen=True, gc=False):
    """How far a partition has been read."""

    offset: int = 0
    """The next one to read."""
    millis: int = 0
    """The latest timestamp read."""

    def covers(self, offset: int, millis: int) -> bool:
        """Kafka uses an offset again if its topic is remade or cut, but with a later time."""
        return offset < self.offset and millis <= self.millis


class Header(Struct, array_like=True):
    """What the service, rather than the ranking, knows of a user."""

    marks: dict[int, Position] = field(default_factory=dict)
    """By partition, how far the user's events are applied. The last used comes last."""
    clock: float = 0.0
    moved_at: float = 0.0
    """The wall time at which `clock` last moved."""

    @property
    def partition(self) -> int | None:
        """Where the user's events arrive, whatever hash their producer uses."""
        return next((number for number in reversed(self.marks) if number >= 0), None)

    def mark(self, partition: int, offset: int, millis: int) -> None:
        mark = self.marks.pop(partition, Position())
        if not mark.covers(offset, millis):
            mark = Position(offset + 1, max(mark.millis, millis))
        self.marks[partition] = mark
        if len(self.marks) > MAX_MARKS:
            del self.marks[next(iter(self.marks))]


encode = msgpack.Encoder().encode
decode_header = msgpack.Decoder(Header).decode


def check_format(stored: bytes | int | None) -> None:
    if stored and int(stored) > FORMAT:
        raise NewerFormat(
            f"The stored state has format {int(stored)}, and this release reads up to "
            f"{FORMAT}: upgrade inboxrank"
        )
