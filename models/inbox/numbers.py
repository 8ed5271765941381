"""What a list needs of an item in order to place it: a few packed bytes, or columns of many."""

import struct
from functools import cached_property

import numpy as np
from msgspec import Struct
from msgspec.structs import astuple
from numpy.typing import NDArray

from ..settings import DAY, Settings

MINUTE = 60
PAST_DEADLINE = 30 * DAY
VIP, MUTE = 1, -1
NEED, HAS_TEXT, PRIVATE, STARRED, SNOOZED, OWN = 1, 2, 4, 8, 16, 32
"""`flags`. `OWN` is for an item that the user's own message holds."""
KNOWN, WROTE_SINCE, HEARD_SINCE = 1, 2, 4
"""`touch`: the user has written to the contact, or has since the item, or they have since."""

Floats = NDArray[np.float64]
Bools = NDArray[np.bool_]
Levels = NDArray[np.int8]


class Numbers(Struct, gc=False):
    key: int
    """See `item_key`."""
    time: float = 0.0
    """Of its newest message."""
    stamp: int = 0
    """Its obligation's, when it was worked out."""
    contact: int = 0
    subject: int = 0
    newest: int = 0
    """That message's `short_key`."""
    wait: int = 0
    """Seconds from `time` until it is listed."""
    due: int = 0
    """The minute at which its deadline's day ends, or 0."""
    ends: int = 0
    """The minute at which an invitation's event starts, or 0."""
    score: float = 0.0
    """The log-odds on arrival that the user answers or chases it."""
    owed: float = 0.0
    """How sure and how weighty the need is, from 0 to 1."""
    delay: float = 0.0
    messages: int = 1
    flags: int = 0
    label: int = 0
    rule: int = 0
    svm_level: int = 0
    rated_level: int = 0
    rating: float = 0.0
    """Log-odds that the user's ratings of the contact add. It follows them, as `touch` does."""
    touch: int = 0

    @property
    def follow_up(self) -> bool:
        return bool(self.key & 1)


_CODES = "QdIQIIiIIfeeBBbbbbeB"
LAYOUT = struct.Struct(f"<{_CODES}")
ROW = np.dtype([(n, f"<{c}") for n, c in zip(Numbers.__struct_fields__, _CODES, strict=True)])
WHOLE = np.dtype((np.void, ROW.itemsize))
"""A row as plain bytes, which NumPy copies many times faster than its fields."""
LONGEST_WAIT, MOST_MESSAGES = 2**31 - 1, 255


def item_key(message: int, follow_up: bool) -> int:
    """A message holds at most one item of each kind."""
    return message & ~1 | follow_up


def short_key(message: int) -> int:
    """Enough to tell a message from the few others that items name."""
    return message >> 31


def pack(numbers: Numbers) -> bytes:
    return LAYOUT.pack(*astuple(numbers))


class Columns:
    """`Numbers` of many items, with times in seconds. Each is unpacked at its first use."""

    def __init__(self, packed: NDArray[np.void]) -> None:
        """`packed` is a contiguous array of `WHOLE`."""
        self.packed = packed
        self.rows = rows = np.frombuffer(packed, ROW)
        self.time: Floats = rows["time"].copy()
        self.label: Levels = rows["label"].copy()
        self.rule: Levels = rows["rule"].copy()
        self._flags = rows["flags"].copy()
        self.need = self.has(NEED)

    def __getitem__(self, name: str) -> Floats:
        return self.rows[name].astype(np.float64)

    def take(self, indexes: NDArray[np.intp]) -> "Columns":
        return Columns(self.packed.take(indexes))

    def numbers(self, index: int) -> Numbers:
        return Numbers(*self.rows[index].item())

    def has(self, flags: int) -> Bools:
        """Any of them."""
        return self._flags & flags > 0

    def touched(self, touch: int) -> Bools:
        return self.rows["touch"] & touch > 0

    @cached_property
    def follow_up(self) -> Bools:
        return (self.rows["key"] & 1).astype(bool)

    @cached_property
    def shown_at(self) -> Floats:
        return self.time + self.rows["wait"]

    @cached_property
    def since(self) -> Floats:
        """When it last came to the user's attention."""
        return np.maximum(self.time, self.shown_at)

    @cached_property
    def due(self) -> Floats:
        return self["due"] * MINUTE

    @property
    def kept(self) -> Bools:
        """It stays until the user closes it."""
        return self.has(STARRED | SNOOZED) | (self.label > 3)

    def expiry(self, settings: Settings, keep_days: float) -> Floats:
        """When each item leaves, if nothing closes it."""
        weighty = self.need | (self.rule == VIP)
        longer = max(0, settings.need_days - keep_days) * DAY
        times = self.since + (keep_days * DAY + weighty * longer)
        times = np.maximum(times, self.due + PAST_DEADLINE)
        ends = self["ends"]
        np.putmask(times, ends > 0, ends * MINUTE)
        times[self.kept] = np.inf
        return times
