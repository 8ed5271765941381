"""The open items of many users at once, as columns, so that one product scores them all."""

from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..inbox import faces
from ..inbox.numbers import MUTE, SNOOZED, STARRED, VIP, WHOLE, Bools, Columns, Floats
from ..settings import DAY, Settings
from ..tables.rows import Activity, Head, Quality

APART = 1e12
"""Added to times once for each user, so that one sorted array can hold every user's."""

Indexes = NDArray[np.intp]


class View(NamedTuple):
    """All that listing may see of a mailbox."""

    user: str
    head: Head
    activity: Activity
    quality: Quality
    numbers: bytes
    """Those of the items, oldest first."""
    read: Callable[[list[str]], list[bytes]]
    """Gives the pages of items' faces."""
    delay: float
    mosr_ranks: Callable[[], dict[int, float]]

    @property
    def size(self) -> int:
        return len(self.numbers) // WHOLE.itemsize


class Selection:
    """Some items, user by user."""

    def __init__(self, views: Sequence[View], of: Columns, owner: Indexes) -> None:
        self.views, self.of, self.owner = views, of, owner
        self.clock = self.each(lambda view: view.head.clock)

    def __len__(self) -> int:
        return len(self.owner)

    def only(self, indexes: Indexes) -> "Selection":
        return Selection(self.views, self.of.take(indexes), self.owner[indexes])

    @cached_property
    def age(self) -> Floats:
        return self.clock - self.of.time

    @cached_property
    def bounds(self) -> Indexes:
        """Where each user's items begin, and where the last one's end."""
        return self.owner.searchsorted(np.arange(len(self.views) + 1))

    @cached_property
    def sizes(self) -> Indexes:
        return self.bounds[1:] - self.bounds[:-1]

    def each(self, value: Callable[[View], float]) -> Floats:
        """A figure of each user, beside each of their items."""
        return np.array([value(view) for view in self.views], np.float64).repeat(self.sizes)

    def after(self, times: Callable[[View], list[int]]) -> Indexes:
        """For each item, how many of its user's times, which ascend, come after its own."""
        lists = [times(view) for view in self.views]
        sizes = np.array([len(each) for each in lists])
        merged = np.fromiter(chain.from_iterable(lists), np.float64)
        merged += (np.arange(len(lists)) * APART).repeat(sizes)
        places = merged.searchsorted(np.floor(self.of.time) + self.owner * APART, "right")
        return sizes.cumsum().repeat(self.sizes) - places

    def count_before(self, chosen: Bools) -> Indexes:
        """For each item, how many chosen ones of its user come before it."""
        running = _running(chosen)
        return running[:-1] - running[self.bounds[:-1]].repeat(self.sizes)

    def total(self, chosen: Bools) -> Indexes:
        """For each user, how many of their items are chosen."""
        at_bounds = _running(chosen)[self.bounds]
        return at_bounds[1:] - at_bounds[:-1]

    @cached_property
    def pages(self) -> list[list[str]]:
        """For each user, the pages of these items' faces."""
        names = faces.pages_of(self.of.rows["key"])
        return [names[start:end] for start, end in pairwise(self.bounds.tolist())]

    def texts(self) -> list[bytes]:
        """The faces, as they are stored."""
        pairs = zip(self.views, self.pages, strict=True)
        return [*chain.from_iterable([view.read(names) for view, names in pairs])]

    def ids(self) -> list[str]:
        return [*map(faces.id_of, self.texts())]


class OpenItems(Selection):
    """Those that may be listed now, newest first."""

    def __init__(self, views: Sequence[View], settings: Settings) -> None:
        self.settings = settings
        rows = np.frombuffer(b"".join([view.numbers for view in reversed(views)]), WHOLE)
        owner = np.arange(len(views)).repeat([view.size for view in views])
        self._every = every = Selection(views, Columns(rows[::-1].copy()), owner)
        of, clock = every.of, every.clock
        keep_days = settings.mosr_window_days if settings.ranker == "mosr" else settings.keep_days
        self._ends = of.expiry(settings, keep_days)
        shown = ((of.shown_at <= clock) & (clock <= self._ends) & (of.rule != MUTE)).nonzero()[0]
        super().__init__(views, of.take(shown), owner[shown])

    @cached_property
    def pinned(self) -> Bools:
        """A pin on mail that asks nothing wears off, so that old stars do not fill the top."""
        of = self.of
        fresh = of.need | (self.clock - of.since <= self.settings.keep_days * DAY)
        return (of.has(STARRED | SNOOZED) | (of.rule == VIP)) & fresh

    def next_changes(self) -> list[float]:
        """For each user, when an item next appears, leaves, loses its pin or nears its deadline."""
        every = self._every
        of, clock = every.of, every.clock
        unpinned = of.since + (self.settings.keep_days * DAY + 1)
        days_left = np.minimum(np.maximum(np.ceil((of.due - clock) / DAY), 1), 4)
        moments = np.array([of.shown_at, self._ends + 1, unpinned, of.due - (days_left - 1) * DAY])
        np.putmask(moments, (moments <= clock) | (of.rule == MUTE), np.inf)
        soonest = np.minimum.reduceat(np.append(moments.min(0), np.inf), every.bounds[:-1])
        return np.where(every.sizes, soonest, np.inf).tolist()


def _running(chosen: Bools) -> Indexes:
    """How many are chosen before each place, and in all."""
    running = np.zeros(len(chosen) + 1, np.intp)
    chosen.cumsum(out=running[1:])
    return running
