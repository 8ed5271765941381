"""The open items of many users at once, as columns, so that one product scores them all."""

from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..inbox.items import MUTE, VIP, Columns, Floats, Numbers, expiry, matrix_of
from ..settings import DAY, Settings
from ..tables.rows import Activity, Head, Item, Quality

APART = 1e12
"""Added to times once for each user, so that one sorted array can hold every user's."""


class View(NamedTuple):
    """All that listing may see of a mailbox."""

    user: str
    head: Head
    activity: Activity
    quality: Quality
    items: list[Item]
    delay: float
    diligence: float
    mosr_ranks: Callable[[], dict[int, float]]


class OpenItems:
    """Those that may be listed now: user by user, and newest first."""

    def __init__(self, views: Sequence[View], settings: Settings) -> None:
        self.views, self.settings = views, settings
        items = [*chain.from_iterable([view.items for view in views])]
        matrix = matrix_of(items)
        owner = np.arange(len(views)).repeat([len(view.items) for view in views])
        clock = np.array([view.head.clock for view in views])[owner]
        every: Columns = Numbers(*matrix)
        keep_days = settings.mosr_window_days if settings.ranker == "mosr" else None
        ends = expiry(every, settings, keep_days)
        unmuted = every.rule != MUTE
        shown = ((every.shown_at <= clock) & (clock <= ends) & unmuted).nonzero()[0]
        shown = shown[np.lexsort((-every.time[shown], owner[shown]))]

        self._every = every, ends, owner, clock, unmuted
        self._items, self.places = items, shown
        self.of: Columns = Numbers(*matrix.take(shown, axis=1))
        self.owner, self.clock = owner[shown], clock[shown]
        self.age = self.clock - self.of.time

    def __len__(self) -> int:
        return len(self.places)

    def items(self, indexes: NDArray[np.intp] | slice = slice(None)) -> list[Item]:
        return [self._items[place] for place in self.places[indexes].tolist()]

    def each(self, value: Callable[[View], float]) -> Floats:
        """A figure of each user, beside each of their items."""
        return np.array([value(view) for view in self.views], np.float64)[self.owner]

    def after(self, times: Callable[[View], list[int]]) -> NDArray[np.intp]:
        """For each item, how many of its user's times, which ascend, come after its own."""
        lists = [times(view) for view in self.views]
        sizes = [len(each) for each in lists]
        merged = np.array([*chain.from_iterable(lists)], np.float64)
        merged += (np.arange(len(lists)) * APART).repeat(sizes)
        ends = np.cumsum(sizes)[self.owner]
        return ends - merged.searchsorted(np.floor(self.of.time) + self.owner * APART, "right")

    def count_before(self, chosen: NDArray[np.bool_]) -> NDArray[np.intp]:
        """For each item, how many chosen ones of its user come before it."""
        running = chosen.cumsum() - chosen
        return running - running[self._first]

    def total(self, chosen: NDArray[np.bool_]) -> NDArray[np.intp]:
        """For each user, how many of their items are chosen."""
        return np.bincount(self.owner[chosen], minlength=len(self.views))

    @cached_property
    def _first(self) -> NDArray[np.intp]:
        return self.owner.searchsorted(self.owner)

    @cached_property
    def pinned(self) -> NDArray[np.bool_]:
        """A pin on mail that asks nothing wears off, so that old stars do not fill the top."""
        of = self.of
        since = self.clock - np.maximum(of.time, of.shown_at)
        fresh = (of.need > 0) | (since <= self.settings.keep_days * DAY)
        return (of.starred + of.snoozed + (of.rule == VIP) > 0) & fresh

    def next_changes(self) -> list[float]:
        """For each user, when an item next appears, leaves, loses its pin or nears its deadline."""
        of, ends, owner, clock, unmuted = self._every
        unpinned = np.maximum(of.time, of.shown_at) + self.settings.keep_days * DAY + 1
        days_left = np.ceil((of.due - clock) / DAY).clip(1, 4)
        moments = np.array([of.shown_at, ends + 1, unpinned, of.due - (days_left - 1) * DAY])
        moments[(moments <= clock) | ~unmuted] = np.inf
        soonest = np.full(len(self.views), np.inf)
        np.minimum.at(soonest, owner, moments.min(0))
        return soonest.tolist()
