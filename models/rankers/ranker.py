"""What a ranker is, and the three plain ones: `newest`, `svm` and `mosr`."""

from typing import NamedTuple

import numpy as np

from ..inbox.items import Floats, Numbers
from ..learning.prior import Prior
from ..settings import DAY
from ..tables.rows import Item
from .open_items import OpenItems

CAUTIOUS_LEVEL = 3
LONG_AGO = 10


class Scores(NamedTuple):
    order: Floats
    """Higher comes first, across both kinds. Ties go to the newer."""
    probability: Floats
    level: Floats
    notes: list[str] | None = None
    """Each is a reason that holds only now. `note` gives an item's place among them."""
    note: np.ndarray | None = None


class Ranker:
    """Scores open items. It changes no state.

    Rules, stars, snoozes and ratings are applied around it, the same for every ranker.
    """

    def __init__(self, prior: Prior) -> None:
        self.prior = prior

    def score(self, items: OpenItems) -> Scores:
        raise NotImplementedError

    def reasons(self, item: Item, numbers: Numbers[float]) -> list[str]:
        raise NotImplementedError


def _svm_levels(items: OpenItems) -> Floats:
    return np.where(items.of.svm_level > 0, items.of.svm_level, CAUTIOUS_LEVEL)


def _old_last(order: Floats, items: OpenItems, days: float) -> Floats:
    """The papers rank recent mail. What is owed from before comes after it, unless rated."""
    return np.where((items.age > days * DAY) & (items.of.label == 0), order - LONG_AGO, order)


class Newest(Ranker):
    def score(self, items: OpenItems) -> Scores:
        return Scores(items.of.time, 0.5 ** (items.age / DAY), _svm_levels(items))

    def reasons(self, item: Item, numbers: Numbers[float]) -> list[str]:
        return ["Newest first"]


class Svm(Ranker):
    def score(self, items: OpenItems) -> Scores:
        levels = np.where(items.of.label > 0, items.of.label, _svm_levels(items))
        return Scores(_old_last(levels, items, items.settings.keep_days), (levels - 1) / 4, levels)

    def reasons(self, item: Item, numbers: Numbers[float]) -> list[str]:
        if numbers.label:
            return []
        level = int(numbers.svm_level)
        return [f"Like your other level {level} mail" if level else "Too few labels yet"]


class Mosr(Ranker):
    """The paper ranks people, so an item takes its contact's place.

    If the user has since been in touch with them about something else, it goes last.
    """

    def score(self, items: OpenItems) -> Scores:
        ranks = [view.mosr_ranks() for view in items.views]
        scores = np.array(
            [
                1 - (ranks[owner][contact] - 1) / len(ranks[owner])
                if contact in ranks[owner]
                else 0
                for owner, contact in zip(
                    items.owner.tolist(), items.of.contact.tolist(), strict=True
                )
            ],
            np.float64,
        )
        order = _old_last(scores, items, items.settings.mosr_window_days)
        return Scores(order, scores.clip(0, 1), _svm_levels(items))

    def reasons(self, item: Item, numbers: Numbers[float]) -> list[str]:
        return ["By closeness, timeliness and conciseness"]
