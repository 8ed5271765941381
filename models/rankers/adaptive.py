"""The `adaptive` ranker."""

from bisect import bisect
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from ..learning.feature import Feature, named
from ..learning.learner import sigmoid
from ..learning.prior import Floats
from ..learning.situation import logit
from ..tables.rows import Waiting
from . import standing
from .ranker import Ranker, Scores
from .standing import Standing

if TYPE_CHECKING:
    from ..mailbox import Mailbox

LEVEL_STEPS = [logit(p) for p in (0.01, 0.05, 0.2, 0.6)]
ANSWERS_FOR_TOP_LEVEL = 10
LABEL_PULL = 3.0
SVM_PULL = 1.0
WORTH_TELLING = 0.4
AFTER_REPLIES = -1_000.0


class Adaptive(Ranker):
    def __init__(self, box: "Mailbox") -> None:
        super().__init__(box)
        self._features, self._sentences, self._direction = _layout(tuple(box.prior.standing.inputs))

    def replies(self, items: list[Waiting]) -> Scores:
        situation = Standing(self.box, items)
        values = standing.columns(self._features, situation)
        x, outputs, slopes = self.box.prior.standing.net.run(values)
        change, order = outputs.T
        log_odds = situation.score + change * (situation.hours > 0)
        pulls = (x * slopes * (values > 0)).dot(self._direction)
        pulls[:, 0] = WORTH_TELLING
        notes = [self._sentences[index] for index in pulls.argmax(1).tolist()]
        if self.box.memory.head.labels:
            told = np.array([LABEL_PULL * (item.label - 3) if item.label else 0 for item in items])
            log_odds, order = log_odds + told, order + 3 * told
            order += [SVM_PULL * ((self._rated(item) or 3) - 3) for item in items]
        return Scores(items, order.tolist(), (1 / (1 + np.exp(-log_odds))).tolist(), notes)

    def follow_ups(self, items: list[Waiting]) -> Scores:
        items = [item for item in items if not item.courtesy or item.starred or item.label > 3]
        log_odds = [i.score + (LABEL_PULL * (i.label - 3) if i.label else 0) for i in items]
        return Scores(items, [AFTER_REPLIES + z for z in log_odds], list(map(sigmoid, log_odds)))

    def level(self, item: Waiting) -> int:
        return self._rated(item) or self._by_chance(item)

    def reasons(self, item: Waiting) -> list[str]:
        if (level := self._rated(item)) not in (0, 3) and level == item.level:
            return [f"Like mail that you rated {level} of 5", *item.reasons]
        return item.reasons

    def _by_chance(self, item: Waiting) -> int:
        top = 5 if self.box.memory.head.answers >= ANSWERS_FOR_TOP_LEVEL else 4
        return min(top, 1 + bisect(LEVEL_STEPS, item.score))

    def _rated(self, item: Waiting) -> int:
        """The SVMs lead only where the user has given labels, and within their range. Else 0."""
        model = self.box.model
        if model is None or not model.labels or not item.level or item.label:
            return 0
        lowest, highest = model.rated(item.contact) or (0, 0)
        return max(lowest, min(highest, round((2 * item.level + self._by_chance(item)) / 3)))


@cache
def _layout(names: tuple[str, ...]) -> tuple[list[Feature[Standing]], list[str], Floats]:
    """The features, their sentences after an empty one, and a matrix from pulls to sentences."""
    features = named(standing.FEATURES, names)
    told = [(row, f) for row, f in enumerate(features) if f.raises or f.lowers]
    direction = np.zeros((len(features), len(told) + 1))
    for column, (row, feature) in enumerate(told, 1):
        direction[row, column] = 1 if feature.raises else -1
    return (
        features,
        ["", *(str(feature.raises or feature.lowers) for _, feature in told)],
        direction,
    )
