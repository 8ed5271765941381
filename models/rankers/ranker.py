"""What a ranker is, and the three plain ones: `newest`, `svm` and `mosr`."""

from typing import NamedTuple

import numpy as np

from ..inbox.numbers import Floats
from ..learning.prior import Prior
from ..settings import DAY
from .open_items import Indexes, OpenItems, Selection

CAUTIOUS_LEVEL = 3
LONG_AGO = 10


class Scores(NamedTuple):
    order: Floats
    """Higher comes first, across both kinds. Ties go to the newer."""
    probability: Floats
    level: Floats


class Reasons(NamedTuple):
    """Two sentences for each of some items. Either may be empty."""

    leads: list[str]
    notes: list[str]
    """These hold only now, and take the last place."""


class Ranker:
    """Scores one set of open items, and explains any of them. It changes no state.

    Rules, stars, snoozes and ratings are applied around it, the same for every ranker.
    """

    tells_of_arrival = False
    """Whether it goes by a message's score on arrival, so that the reasons for that are shown."""

    def __init__(self, prior: Prior) -> None:
        self.prior = prior

    def score(self, items: OpenItems) -> Scores:
        raise NotImplementedError

    def reasons(self, items: Selection, indexes: Indexes) -> Reasons:
        """`indexes` are the places of these items among those that were scored."""
        return Reasons(self.leads(items), [""] * len(items))

    def leads(self, items: Selection) -> list[str]:
        raise NotImplementedError


def _svm_levels(items: OpenItems) -> Floats:
    levels = items.of["svm_level"]
    return np.where(levels > 0, levels, CAUTIOUS_LEVEL)


def _old_last(order: Floats, items: OpenItems, days: float) -> Floats:
    """The papers rank recent mail. What is owed from before comes after it, unless rated."""
    return np.where((items.age > days * DAY) & (items.of.label == 0), order - LONG_AGO, order)


class Newest(Ranker):
    def score(self, items: OpenItems) -> Scores:
        return Scores(items.of.time, 0.5 ** (items.age / DAY), _svm_levels(items))

    def leads(self, items: Selection) -> list[str]:
        return ["Newest first"] * len(items)


class Svm(Ranker):
    def score(self, items: OpenItems) -> Scores:
        levels = np.where(items.of.label > 0, items.of.label, _svm_levels(items))
        return Scores(_old_last(levels, items, items.settings.keep_days), (levels - 1) / 4, levels)

    def leads(self, items: Selection) -> list[str]:
        sentences = ["Too few labels yet", *(f"Like your other level {n} mail" for n in "12345")]
        pairs = items.of.rows[["label", "svm_level"]].tolist()
        return ["" if label else sentences[level] for label, level in pairs]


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
                    items.owner.tolist(), items.of.rows["contact"].tolist(), strict=True
                )
            ],
            np.float64,
        )
        order = _old_last(scores, items, items.settings.mosr_window_days)
        return Scores(order, scores.clip(0, 1), _svm_levels(items))

    def leads(self, items: Selection) -> list[str]:
        return ["By closeness, timeliness and conciseness"] * len(items)
