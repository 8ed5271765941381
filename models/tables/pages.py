"""A user's state as named pages of bytes, of which an event needs only a few."""

import threading
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from msgspec import DecodeError, msgpack
from zstandard import ZstdCompressor, ZstdDecompressor, ZstdError

T = TypeVar("T")

ROWS_WORTH_COMPRESSING, WORTH_COMPRESSING = 600, 2_000
"""In bytes. A user has hundreds of pages of rows, and few others, which most events rewrite."""
_ZSTANDARD = b"\x28\xb5\x2f\xfd"
"""No MessagePack map, array or byte string starts like this."""
_encode = msgpack.Encoder().encode


class _Zstandard(threading.local):
    """Setting a context up costs as much as a page does, and two threads cannot share one."""

    def __init__(self) -> None:
        self.compress = ZstdCompressor(level=1).compress
        self.decompress = ZstdDecompressor().decompress


_zstandard = _Zstandard()


class Missing(Exception):
    """A page was needed that has not been read. Roll back, supply it, and try again."""

    def __init__(self, page: str) -> None:
        self.page = page


class Damaged(Exception):
    """A stored page cannot be decoded."""


class Rows(dict[int, Any]):
    """A page whose rows are encoded one by one, so that only those in use need be decoded."""

    def encode_rows(self) -> None:
        for key, row in self.items():
            if type(row) is not bytes:
                self[key] = _encode(row)


class Pages:
    """A page is decoded at its first use, and encoded again only if it was changed.

    A plain page is used as the bytes that are stored, with `read` and `write`.
    """

    __slots__ = ("_changed", "_written", "damaged", "decoded", "size", "stored", "whole")

    def __init__(
        self,
        stored: dict[str, bytes] | None = None,
        whole: bool = True,
        damaged: Callable[[], Damaged] = Damaged,
    ) -> None:
        self.damaged = damaged
        self.stored = stored or {}
        """As of the last `changes`. A page that is known not to exist is empty."""
        self.size = sum(map(len, self.stored.values()))
        self.whole = whole
        """Every page that exists is in `stored`."""
        self.decoded: dict[str, Any] = {}
        self._changed: set[str] = set()
        self._written: dict[str, bytes] = {}

    def lacking(self, names: Iterable[str]) -> list[str]:
        stored = self.stored
        return [] if self.whole else [name for name in names if name not in stored]

    def supply(self, stored: dict[str, bytes], whole: bool) -> None:
        """Take pages as they were read, or as they are now to be stored."""
        replaced = map(self.stored.__getitem__, stored.keys() & self.stored.keys())
        self.size += sum(map(len, stored.values())) - sum(map(len, replaced))
        self.stored |= stored
        self.whole |= whole

    def get(self, name: str, decode: Callable[[Any], T], new: Callable[[], T]) -> T:
        value = self.decoded.get(name)
        if value is None:
            data = self.stored.get(name)
            if data is None and not self.whole:
                raise Missing(name)
            try:
                value = self.decoded[name] = decode(unpack(data)) if data else new()
            except (DecodeError, ZstdError):
                raise self.damaged() from None
        return value

    def put(self, name: str, value: Any) -> None:
        """Write a page, which need not have been read."""
        self.decoded[name] = value
        self._changed.add(name)

    def drop(self, name: str) -> None:
        self.put(name, {})

    def read(self, name: str) -> bytes:
        """Empty if there is no such page."""
        data = self._written.get(name)
        if data is None:
            data = self.stored.get(name)
            if data is None and not self.whole:
                raise Missing(name)
        return data or b""

    def read_all(self, names: Iterable[str]) -> list[bytes]:
        written, stored = self._written, self.stored
        return [(name not in written and stored.get(name)) or self.read(name) for name in names]

    def write(self, name: str, data: bytes) -> None:
        """Nothing deletes it."""
        self._written[name] = data

    def changes(self) -> dict[str, bytes]:
        """The pages changed since the last call. An empty one is to be deleted."""
        changes = self._written | {name: pack(self.decoded[name]) for name in self._changed}
        self.supply(changes, False)
        self._changed, self._written = set(), {}
        return changes

    def saved(self, changes: dict[str, bytes]) -> None:
        """The store now has these changes, so the deleted pages need not be remembered."""
        for name, data in changes.items():
            if not data:
                self.stored.pop(name, None)
                self.decoded.pop(name, None)

    def roll_back(self) -> None:
        """Forget all that was done since the last `changes`."""
        self.decoded.clear()
        self._changed, self._written = set(), {}


def pack(value: Any) -> bytes:
    if not value:
        return b""
    least = WORTH_COMPRESSING
    if isinstance(value, Rows):
        value.encode_rows()
        least = ROWS_WORTH_COMPRESSING
    data = _encode(value)
    return data if len(data) < least else _zstandard.compress(data)


def unpack(data: bytes) -> bytes:
    return _zstandard.decompress(data) if data.startswith(_ZSTANDARD) else data
