"""The `adaptive` ranker."""

from bisect import bisect
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from ..ranker import Ranker, Scores
from ..rows import Waiting
from . import standing
from .feature import named
from .learner import sigmoid
from .prior import Floats
from .situation import logit

if TYPE_CHECKING:
    from ..mailbox import Mailbox

LEVEL_STEPS = [logit(p) for p in (0.01, 0.05, 0.2, 0.6)]
ANSWERS_FOR_TOP_LEVEL = 10
LABELS_FOR_SVM = 5
LABEL_PULL = 3.0
SVM_PULL = 1.0
WORTH_TELLING = 0.4
AFTER_REPLIES = -1_000.0


class Adaptive(Ranker):
    def __init__(self, box: "Mailbox") -> None:
        super().__init__(box)
        self._features = named(standing.FEATURES, box.prior.standing.inputs)
        self._sentences, self._direction = _sentences(tuple(box.prior.standing.inputs))

    def replies(self, items: list[Waiting]) -> Scores:
        net = self.box.prior.standing.net
        situation = standing.Standing(self.box, items)
        values = standing.columns(self._features, situation)
        x = net.standardise(values)
        hidden = net.hidden(x)
        change, order = net.outputs(x, hidden).T
        log_odds = situation.score + change * (situation.hours > 0)
        pulls = (x * net.slopes(hidden, 1) * (values > 0)) @ self._direction
        pulls[:, 0] = WORTH_TELLING
        notes = [self._sentences[index] for index in pulls.argmax(1).tolist()]
        if self.box.memory.head.labels:
            told = np.array([LABEL_PULL * (item.label - 3) if item.label else 0 for item in items])
            log_odds, order = log_odds + told, order + 3 * told
            if self._trusts_svm:
                order += [SVM_PULL * (i.level - 3) if i.level and not i.label else 0 for i in items]
        return Scores(items, order.tolist(), (1 / (1 + np.exp(-log_odds))).tolist(), notes)

    def follow_ups(self, items: list[Waiting]) -> Scores:
        items = [item for item in items if not item.courtesy or item.starred or item.label > 3]
        log_odds = [i.score + (LABEL_PULL * (i.label - 3) if i.label else 0) for i in items]
        return Scores(items, [AFTER_REPLIES + z for z in log_odds], list(map(sigmoid, log_odds)))

    def level(self, item: Waiting) -> int:
        if item.level and self._trusts_svm:
            return item.level
        top = 5 if self.box.memory.head.answers >= ANSWERS_FOR_TOP_LEVEL else 4
        return min(top, 1 + bisect(LEVEL_STEPS, item.score))

    def reasons(self, item: Waiting) -> list[str]:
        if item.level not in (0, 3) and self._trusts_svm:
            return [f"Like mail that you rated {item.level} of 5", *item.reasons]
        return item.reasons

    @property
    def _trusts_svm(self) -> bool:
        """The SVMs know something that the rest does not only if the user has labelled mail."""
        return self.box.model is not None and self.box.model.labels >= LABELS_FOR_SVM


@cache
def _sentences(names: tuple[str, ...]) -> tuple[list[str], Floats]:
    """The sentences after an empty one, and a matrix from each feature's pull to its sentence."""
    features = named(standing.FEATURES, names)
    told = [(row, f) for row, f in enumerate(features) if f.raises or f.lowers]
    direction = np.zeros((len(features), len(told) + 1))
    for column, (row, feature) in enumerate(told, 1):
        direction[row, column] = 1 if feature.raises else -1
    return ["", *(str(feature.raises or feature.lowers) for _, feature in told)], direction
