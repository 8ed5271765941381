"""The `adaptive` ranker: the chance that the user acts on an item, by answering or otherwise."""

from functools import cache

import numpy as np

from ..inbox.items import Floats, Numbers
from ..learning.feature import Feature, named
from ..learning.prior import Prior
from ..settings import DAY
from ..tables.rows import Item
from . import waiting
from .open_items import OpenItems
from .ranker import Ranker, Scores
from .waiting import Waiting

LEVEL_STEPS = np.array([0.01, 0.05, 0.2, 0.8])
ANSWERS_FOR_TOP_LEVEL = 10
LABEL_PULL = 3.0
SVM_PULL = 1.0
WORTH_TELLING = 0.4
AFTER_REPLIES = -1_000.0
CHASE_FADE = 1.0
"""The odds of a chase fall with this power of a follow-up's age."""
PRECISION = 1e9
"""Orders are rounded, since a product's last bits depend on who else is in the batch."""

SELDOM, MOSTLY = 0.3, 0.5
"""Shares of requests answered by mail. Between them, an unanswered request comes to mean more."""
MANAGEABLE, HOPELESS = 25, 45
"""Numbers of open needs. Between them, each comes to mean less."""
OWED_CHANCE = 0.85
FAST_FADE, SLOW_FADE = 1.0, 60.0
"""Half-lives of a need in days, for a user who seldom answers by mail and one who mostly does."""
NEAR_DAYS = 4.0
NEAR_PULL = 0.8
NOTHING_ASKED = 0.25


class Adaptive(Ranker):
    def __init__(self, prior: Prior) -> None:
        super().__init__(prior)
        self._features, self._notes, self._direction = _layout(tuple(prior.waiting.inputs))

    def score(self, items: OpenItems) -> Scores:
        of = items.of
        values = waiting.columns(self._features, Waiting(items))
        x, outputs, slopes = self.prior.waiting.net.run(values)
        replies = of.follow_up == 0
        waited = np.where(replies, outputs[:, 0], -CHASE_FADE * np.log1p(items.age / DAY))
        answer = 1 / (1 + np.exp(-of.score - waited))
        chance, near = _with_what_is_owed(answer, items)

        log_odds = np.log(chance / (1 - chance)) + of.rating + NEAR_PULL * near
        rated = np.where(of.label > 0, 0, of.rated_level)
        log_odds += LABEL_PULL * (of.label - 3) * (of.label > 0) * 2
        log_odds += SVM_PULL * (rated - 3) * (rated > 0)
        log_odds = np.rint(log_odds * PRECISION) / PRECISION
        probability = 1 / (1 + np.exp(-log_odds))
        top = items.each(lambda view: 5 if view.activity.answers >= ANSWERS_FOR_TOP_LEVEL else 4)
        level = np.where(
            rated > 0, rated, np.minimum(top, 1 + LEVEL_STEPS.searchsorted(probability))
        )

        pulls = (x * slopes * (values > 0)).dot(self._direction)
        pulls[:, 0] = WORTH_TELLING
        note = pulls.argmax(1) * (replies & (of.need == 0))
        return Scores(
            log_odds + AFTER_REPLIES * of.follow_up, probability, level, self._notes, note
        )

    def reasons(self, item: Item, numbers: Numbers[float]) -> list[str]:
        if numbers.rated_level and not numbers.label:
            return [f"Like mail that you rated {numbers.rated_level:.0f} of 5", *item.reasons]
        if abs(numbers.rating) >= 0.5:
            verdict = "important" if numbers.rating > 0 else "unimportant"
            return [f"You have marked mail from them as {verdict}", *item.reasons]
        return item.reasons


def _with_what_is_owed(answer: Floats, items: OpenItems) -> tuple[Floats, Floats]:
    """The chance that an item is answered or owed, and how near its deadline is, from 0 to 1.

    The prior knows what got an answer within a week. An unanswered request may be owed for much
    longer, but only with a user whose mail shows what they have dealt with, and not on a list,
    where anybody may answer and a patch gets a review without asking for one. Subjects alone
    ask too seldom to show that, so they count only in a mailbox that mostly has bodies.
    """
    of = items.of
    needs = items.total((of.need > 0) & (of.follow_up == 0))[items.owner]
    reliance = ((items.each(lambda view: view.diligence) - SELDOM) / (MOSTLY - SELDOM)).clip(0, 1)
    reliance *= ((HOPELESS - needs) / (HOPELESS - MANAGEABLE)).clip(0, 1)
    readable = items.total(of.has_text > 0) > items.total(of.has_text == 0)
    reliance *= of.private * np.maximum(of.has_text, readable[items.owner])
    days_left = (of.due - items.clock) / DAY
    idle_days = np.minimum(items.age / DAY, np.maximum(-days_left, 0))
    half_life = FAST_FADE * (SLOW_FADE / FAST_FADE) ** reliance
    owed = of.owed * reliance * OWED_CHANCE * 0.5 ** (idle_days / half_life)
    owed *= 0.5 + 0.5 * of.need
    asks_nothing = of.has_text * (1 - of.need)
    answer = answer * (1 - reliance * asks_nothing * (1 - NOTHING_ASKED))
    near = np.maximum(0, 1 - abs(days_left - 0.5) / NEAR_DAYS)
    near *= reliance
    return (1 - (1 - answer) * (1 - owed)).clip(1e-12, 1 - 1e-6), near


@cache
def _layout(names: tuple[str, ...]) -> tuple[list[Feature[Waiting]], list[str], Floats]:
    """The features, their sentences after an empty one, and a matrix from pulls to sentences."""
    features = named(waiting.FEATURES, names)
    told = [(row, f) for row, f in enumerate(features) if f.raises or f.lowers]
    direction = np.zeros((len(features), len(told) + 1))
    for column, (row, feature) in enumerate(told, 1):
        direction[row, column] = 1 if feature.raises else -1
    return (
        features,
        ["", *(str(feature.raises or feature.lowers) for _, feature in told)],
        direction,
    )
