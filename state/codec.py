"""Stored bytes: MessagePack of plain data, with Zstandard over the large parts."""

from collections.abc import Sequence
from typing import Any

import cramjam
from msgspec import Struct, field, msgpack

from ..models.learning.pep.model import Model
from ..models.tables.memory import Memory, Patch

FORMAT = 1
"""Rises whenever an older release could no longer read what this one writes."""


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
    adopted: int = 0
    """The version in the last `trained` event."""

    @property
    def partition(self) -> int | None:
        """Where the user's events arrive, whatever hash their producer uses."""
        return next((number for number in reversed(self.marks) if number >= 0), None)


encode = msgpack.Encoder().encode
decode_header = msgpack.Decoder(Header).decode
decode_patch = msgpack.Decoder(Patch).decode
_decode_model = msgpack.Decoder(Model).decode


def compress(data: bytes) -> bytes:
    return bytes(cramjam.zstd.compress(data, level=1))


def _decompress(data: bytes) -> Any:
    return cramjam.zstd.decompress(data)


def decode_log(log: Sequence[bytes]) -> Memory:
    """A compressed snapshot, and the patches since."""
    return Memory.restore(map(decode_patch, [_decompress(log[0]), *log[1:]]))


def encode_model(model: Model) -> bytes:
    return compress(encode(model))


def decode_model(data: bytes) -> Model:
    return _decode_model(_decompress(data))
