"""The open items. A list needs the numbers of all of them, and the faces of only its best."""

import struct
from bisect import bisect_right
from collections.abc import Iterator

import numpy as np
from msgspec import DecodeError
from numpy.typing import NDArray

from ..settings import DAY, Settings
from ..tables.pages import Pages
from . import faces
from .faces import Face
from .numbers import (
    HEARD_SINCE,
    KNOWN,
    LAYOUT,
    MUTE,
    ROW,
    VIP,
    WHOLE,
    WROTE_SINCE,
    Bools,
    Columns,
    Floats,
    Numbers,
    pack,
    short_key,
)

MAX_OPEN = 1_000
"""Of each kind."""
IN_PAGE = 128
PAGES = tuple(f"open{number}" for number in range(2 * MAX_OPEN // IN_PAGE + 3))
SIZE = LAYOUT.size
PAGE_BYTES = IN_PAGE * SIZE
_KEY = 8
_TIME, _STAMP, _OF_CONTACT = map(struct.Struct, ("<8xd", "<16xI", "<eB"))


class Items:
    """The numbers are one array, oldest first, so most changes touch only its last page."""

    def __init__(self, pages: Pages, settings: Settings) -> None:
        self._pages, self._settings = pages, settings
        self._rows = bytearray()
        for name in PAGES:
            self._rows += (page := pages.read(name))
            if len(page) != PAGE_BYTES:
                break
        if len(self._rows) % SIZE:
            raise pages.damaged()
        self._keys = bytearray(self._array()["key"].tobytes())

    def __len__(self) -> int:
        return len(self._rows) // SIZE

    def __contains__(self, key: int) -> bool:
        return self._start_of(key) is not None

    def __iter__(self) -> Iterator[Numbers]:
        return iter([Numbers(*values) for values in LAYOUT.iter_unpack(self._rows)])

    def packed(self) -> bytes:
        return bytes(self._rows)

    def stamp(self, key: int) -> int | None:
        start = self._start_of(key)
        return None if start is None else _STAMP.unpack_from(self._rows, start)[0]

    def face(self, key: int) -> Face | None:
        if key not in self:
            return None
        try:
            return faces.decode(self._pages.read(faces.page_of(key)) or b"missing")
        except DecodeError:
            raise self._pages.damaged() from None

    def with_contact(self, contact: int) -> list[Numbers]:
        starts = self._starts_with(contact)
        return [Numbers(*LAYOUT.unpack_from(self._rows, start)) for start in starts]

    def is_held_by(self, message: int) -> bool:
        return message & ~1 in self or message | 1 in self

    def subject_of(self, message: int) -> int:
        """Where a listed message is filed, or 0. A flood can make the usual index forget it."""
        rows = self._array()
        named = (rows["key"] | 1 == message | 1) | (rows["newest"] == short_key(message))
        return next(iter(rows["subject"][named].tolist()), 0)

    def put(self, numbers: Numbers, face: Face | None = None) -> None:
        """Only an item that is open already may come without its face."""
        rows, row = self._rows, pack(numbers)
        if face:
            self._pages.write(faces.page_of(numbers.key), faces.encode(face))
        if (start := self._start_of(numbers.key)) is not None:
            if self._time_at(start) == numbers.time:
                return self._overwrite(start, row)
            self._cut(start)
        start = len(rows)
        if start and self._time_at(start - SIZE) > numbers.time:
            start = SIZE * bisect_right(range(0, start, SIZE), numbers.time, key=self._time_at)
        rows[start:start] = row
        self._keys[start // SIZE * _KEY : start // SIZE * _KEY] = row[:_KEY]
        self._save(start, len(rows))

    def drop(self, key: int) -> None:
        if (start := self._start_of(key)) is not None:
            self._cut(start)
            self._pages.write(faces.page_of(key), b"")

    def follow(self, contact: int, rating: float, known: bool, wrote: int, heard: int) -> None:
        """Bring a contact's items up to date. The times are of the latest mail each way."""
        for start in self._starts_with(contact):
            tail = _OF_CONTACT.pack(rating, touch_of(self._time_at(start), known, wrote, heard))
            self._overwrite(start + SIZE - len(tail), tail)

    def expire(self, clock: float) -> None:
        settings = self._settings
        self._drop_where(self._columns().expiry(settings, settings.longest_keep) < clock)

    def bound(self) -> None:
        """Past the limit, an eighth go: the muted, and those of a crowd, before any other."""
        if len(self) <= MAX_OPEN:
            return
        follow_ups = int(np.count_nonzero(self._array()["key"] & 1))
        for kind, count in enumerate((len(self) - follow_ups, follow_ups)):
            if count > MAX_OPEN:
                of = self._columns()
                worth = np.where(of.follow_up == kind, _worth(of), np.inf)
                self._drop_where(worth.argsort(kind="stable").argsort() < count - MAX_OPEN * 7 // 8)

    def _array(self) -> NDArray[np.void]:
        """The rows cannot grow or shrink while it is held."""
        return np.frombuffer(self._rows, ROW)

    def _columns(self) -> Columns:
        return Columns(np.frombuffer(self.packed(), WHOLE))

    def _starts_with(self, contact: int) -> list[int]:
        places = (self._array()["contact"] == contact).nonzero()[0]
        return [place * SIZE for place in places.tolist()]

    def _start_of(self, key: int) -> int | None:
        """A search of the keys costs less than an index would take to build."""
        wanted = key.to_bytes(_KEY, "little")
        found = self._keys.rfind(wanted)
        while found > 0 and found % _KEY:
            found = self._keys.rfind(wanted, 0, found + _KEY - 1)
        return None if found < 0 else found // _KEY * SIZE

    def _time_at(self, start: int) -> float:
        return _TIME.unpack_from(self._rows, start)[0]

    def _overwrite(self, start: int, data: bytes) -> None:
        if not self._rows.startswith(data, start):
            self._rows[start : start + len(data)] = data
            self._save(start, start + 1)

    def _cut(self, start: int) -> None:
        del self._rows[start : start + SIZE]
        del self._keys[start // SIZE * _KEY : (start // SIZE + 1) * _KEY]
        self._save(start, len(self._rows) + SIZE)

    def _drop_where(self, chosen: Bools) -> None:
        if len(places := chosen.nonzero()[0]):
            rows, end = self._array(), len(self._rows)
            for key in rows["key"][places].tolist():
                self._pages.write(faces.page_of(key), b"")
            self._rows = bytearray(np.frombuffer(self._rows, WHOLE)[~chosen].tobytes())
            self._keys = bytearray(rows["key"][~chosen].tobytes())
            self._save(SIZE * int(places[0]), end)

    def _save(self, start: int, end: int) -> None:
        for number in range(start // PAGE_BYTES, (end - 1) // PAGE_BYTES + 1):
            page = self._rows[number * PAGE_BYTES : (number + 1) * PAGE_BYTES]
            self._pages.write(PAGES[number], bytes(page))


def touch_of(time: float, known: bool, wrote: int, heard: int) -> int:
    return KNOWN * known | WROTE_SINCE * (wrote > time) | HEARD_SINCE * (heard > time)


def _worth(of: Columns) -> Floats:
    known = of.touched(KNOWN)
    stranger = ~known & (of.rule != VIP)
    # Strangers who write on one day are a crowd, however many addresses they use.
    crowd = np.maximum(_alike(of["contact"]), stranger * _alike(stranger * (of.time // DAY)))
    tiers = 100 * of.kept - 50 * (of.rule == MUTE) + 3 * (of.rule == VIP) + 2 * known
    return tiers + 1.5 * of.need - np.log(crowd) + 0.1 * of["score"]


def _alike(values: Floats) -> NDArray[np.intp]:
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    return counts[places]
