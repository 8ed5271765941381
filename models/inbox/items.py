"""The open items. Every list needs all of them, so they are packed into few pages."""

import struct
from collections.abc import Container, Iterator, Sequence
from typing import Generic, TypeVar

import numpy as np
from msgspec import Struct, msgpack
from msgspec.structs import astuple, replace
from numpy.typing import NDArray

from ..settings import DAY, Settings
from ..tables.pages import Pages
from ..tables.rows import Item

MAX_OPEN = 1_000
"""Of each kind."""
IN_PAGE = 32
PAGES = tuple(f"items{number}" for number in range(2 * MAX_OPEN // IN_PAGE + 8))
PAST_DEADLINE = 30 * DAY
VIP, MUTE = 1, -1

N = TypeVar("N")
Floats = NDArray[np.float64]
_decode = msgpack.Decoder(tuple[bool, dict[int, Item]]).decode


class Numbers(Struct, Generic[N], gc=False):
    """What a list needs of an item in order to place it. Each is a float, or a column of many."""

    time: N
    """Of its newest message."""
    follow_up: N
    shown_at: N
    ends: N
    """When an invitation's event starts, or 0."""
    due: N
    """The end of its deadline's day, or 0."""
    need: N
    owed: N
    """How sure and how weighty the need is, from 0 to 1."""
    score: N
    """The log-odds on arrival that the user answers or chases it."""
    messages: N
    delay: N
    has_text: N
    private: N
    """It came to the user, and not to everybody on a list."""
    starred: N
    snoozed: N
    label: N
    rule: N
    svm_level: N
    rated_level: N
    contact: N
    """The key of the person. The four that follow change with their record."""
    rating: N
    """Log-odds that the user's ratings of the contact add."""
    known: N
    """Whether the user has written to them."""
    wrote_since: N
    heard_since: N


Columns = Numbers[Floats]
WIDTH = len(Numbers.__struct_fields__)
_LAYOUT = struct.Struct(f"<{WIDTH}d")
_TIME, _OF_CONTACT = struct.Struct("<d"), struct.Struct("<4d")


def pack(numbers: Numbers[float]) -> bytes:
    return _LAYOUT.pack(*astuple(numbers))


def numbers_of(item: Item) -> Numbers[float]:
    return Numbers(*_LAYOUT.unpack(item.numbers))


def with_numbers(item: Item, **changes: float) -> Item:
    return replace(item, numbers=pack(replace(numbers_of(item), **changes)))


def time_of(item: Item) -> float:
    return _TIME.unpack_from(item.numbers)[0]


def with_contact(item: Item, last_four: Sequence[float]) -> Item:
    """The item itself, if they are as they were. Every message asks this of its sender's items."""
    tail = _OF_CONTACT.pack(*last_four)
    if item.numbers.endswith(tail):
        return item
    return replace(item, numbers=item.numbers[: -len(tail)] + tail)


def matrix_of(items: list[Item]) -> Floats:
    """A row for each of `Numbers`, and a column for each item."""
    joined = b"".join([item.numbers for item in items])
    return np.frombuffer(joined, "<f8").reshape(-1, WIDTH).T


def item_key(message: int, follow_up: bool) -> int:
    """A message holds at most one item of each kind."""
    return message & ~1 | follow_up


def expiry(of: Columns, settings: Settings, keep_days: float | None = None) -> Floats:
    """When each item leaves, if nothing closes it."""
    weighty = (of.need > 0) | (of.rule == VIP)
    days = np.where(weighty, settings.need_days, 0).clip(min=keep_days or settings.keep_days)
    times = np.maximum(np.maximum(of.time, of.shown_at) + days * DAY, (of.due + PAST_DEADLINE))
    times = np.where(of.ends > 0, of.ends, times)
    return np.where(of.starred + of.snoozed + (of.label > 3) > 0, np.inf, times)


class Items:
    """Each page says whether another follows. An item takes the first page with room."""

    def __init__(self, pages: Pages, settings: Settings) -> None:
        self._pages, self._settings = pages, settings
        self._shelves: list[dict[int, Item]] = []
        self._place: dict[int, int] = {}
        self._follow_ups: int | None = None
        """Counted only once there are many items."""
        more = True
        while more:
            number = len(self._shelves)
            more, shelf = pages.get(PAGES[number], _decode, lambda: (False, {})) or (False, {})
            self._shelves.append(shelf)
            self._place |= dict.fromkeys(shelf, number)

    def __len__(self) -> int:
        return len(self._place)

    def __iter__(self) -> Iterator[tuple[int, Item]]:
        return iter([pair for shelf in self._shelves for pair in shelf.items()])

    def all(self) -> list[Item]:
        return [item for shelf in self._shelves for item in shelf.values()]

    def get(self, key: int) -> Item | None:
        number = self._place.get(key)
        return None if number is None else self._shelves[number][key]

    def with_contacts(self, keys: Container[int]) -> list[tuple[int, Item]]:
        return [
            pair for shelf in self._shelves for pair in shelf.items() if pair[1].contact in keys
        ]

    def is_held_by(self, message: int) -> bool:
        return message & ~1 in self._place or message | 1 in self._place

    def subject_of(self, message: int) -> int:
        """Where a listed message is filed, or 0. A flood can make the usual index forget it."""
        named = (i for key, i in self if key | 1 == message | 1 or i.newest == message)
        return next((item.subject for item in named), 0)

    def put(self, key: int, item: Item) -> None:
        shelves, number = self._shelves, self._place.get(key)
        if number is None:
            number = next((n for n, s in enumerate(shelves) if len(s) < IN_PAGE), len(shelves))
            if number == len(shelves):
                shelves.append({})
                self._save(number - 1)
            self._place[key] = number
            self._count(key, 1)
        if shelves[number].get(key) != item:
            shelves[number][key] = item
            self._save(number)

    def drop(self, key: int) -> None:
        shelves, number = self._shelves, self._place.pop(key, None)
        if number is not None:
            del shelves[number][key]
            self._count(key, -1)
            self._save(number)
            while len(shelves) > 1 and not shelves[-1]:
                shelves.pop()
                self._pages.drop(PAGES[len(shelves)])
                self._save(len(shelves) - 1)

    def expire(self, clock: float) -> None:
        if self._place:
            ends = expiry(
                Numbers(*matrix_of(self.all())), self._settings, self._settings.longest_keep
            )
            self._drop_where(ends < clock)

    def bound(self) -> None:
        """Past the limit, an eighth go: the muted, and those of a crowd, before any other."""
        if len(self._place) <= MAX_OPEN:
            return
        if self._follow_ups is None:
            self._follow_ups = sum([key & 1 for key in self._place])
        follow_ups = self._follow_ups
        for kind, count in enumerate((len(self._place) - follow_ups, follow_ups)):
            if count > MAX_OPEN:
                of = Numbers(*matrix_of(self.all()))
                worth = np.where(of.follow_up == kind, _worth(of), np.inf)
                self._drop_where(worth.argsort(kind="stable").argsort() < count - MAX_OPEN * 7 // 8)

    def _count(self, key: int, step: int) -> None:
        if self._follow_ups is not None:
            self._follow_ups += step * (key & 1)

    def _drop_where(self, chosen: NDArray[np.bool_]) -> None:
        if chosen.any():
            keys = [key for shelf in self._shelves for key in shelf]
            for index in chosen.nonzero()[0].tolist():
                self.drop(keys[index])

    def _save(self, number: int) -> None:
        self._pages.put(PAGES[number], (number + 1 < len(self._shelves), self._shelves[number]))


def _worth(of: Columns) -> Floats:
    stranger = (of.known == 0) & (of.rule != VIP)
    # Strangers who write on one day are a crowd, however many addresses they use.
    crowd = np.maximum(_alike(of.contact), stranger * _alike(stranger * (of.time // DAY)))
    kept = of.starred + of.snoozed + (of.label > 3) > 0
    tiers = 100 * kept - 50 * (of.rule == MUTE) + 3 * (of.rule == VIP) + 2 * of.known
    return tiers + 1.5 * of.need - np.log(crowd) + 0.1 * of.score


def _alike(values: Floats) -> NDArray[np.intp]:
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    return counts[places]
