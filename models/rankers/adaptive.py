"""The `adaptive` ranker: the chance that the user acts on an item, by answering or otherwise."""

from functools import cache

import numpy as np

from ..inbox.numbers import HAS_TEXT, PRIVATE, Floats
from ..learning.feature import Feature, named
from ..learning.history import diligence
from ..learning.prior import Prior
from ..settings import DAY
from . import waiting
from .open_items import Indexes, OpenItems, Selection, View
from .ranker import Ranker, Reasons, Scores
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


_LEADS = (
    "",
    *(f"Like mail that you rated {level} of 5" for level in range(1, 6)),
    "You have marked mail from them as important",
    "You have marked mail from them as unimportant",
)


class Adaptive(Ranker):
    tells_of_arrival = True

    def __init__(self, prior: Prior) -> None:
        super().__init__(prior)
        self._net = prior.waiting.net
        self._features, self._notes, self._direction = _layout(tuple(prior.waiting.inputs))

    def score(self, items: OpenItems) -> Scores:
        of = items.of
        self._modelled = (~of.follow_up).nonzero()[0]
        self._values = waiting.columns(self._features, Waiting(items, self._modelled))
        self._run = self._net.run(self._values)
        waited = -CHASE_FADE * np.log1p(items.age / DAY)
        waited[self._modelled] = self._run.outputs[:, 0]
        answer = 1 / (1 + np.exp(-of["score"] - waited))
        chance, near = _with_what_is_owed(answer, items)

        log_odds = np.log(chance / (1 - chance)) + of["rating"] + NEAR_PULL * near
        labelled = of.label > 0
        rated = of.rows["rated_level"] * ~labelled
        log_odds += 2 * LABEL_PULL * ((of.label - 3) * labelled)
        log_odds += SVM_PULL * ((rated - 3) * (rated > 0))
        log_odds = np.rint(log_odds * PRECISION) / PRECISION
        probability = 1 / (1 + np.exp(-log_odds))
        top = items.each(lambda view: 5 if view.activity.answers >= ANSWERS_FOR_TOP_LEVEL else 4)
        level = np.minimum(top, 1 + LEVEL_STEPS.searchsorted(probability))
        np.putmask(level, rated, rated)
        return Scores(log_odds + AFTER_REPLIES * of.follow_up, probability, level)

    def reasons(self, items: Selection, indexes: Indexes) -> Reasons:
        modelled, notes = self._modelled, np.zeros(len(items), np.intp)
        rows = modelled.searchsorted(indexes)
        wanted = (np.append(modelled, -1)[rows] == indexes) & ~items.of.need
        rows = rows[wanted]
        pulls = self._net.pulls(self._run.x[rows], self._run.units[rows])
        pulls = (pulls * (self._values[rows] > 0)).dot(self._direction)
        pulls[:, 0] = WORTH_TELLING
        notes[wanted] = pulls.argmax(1)
        return Reasons(self.leads(items), [*map(self._notes.__getitem__, notes.tolist())])

    def leads(self, items: Selection) -> list[str]:
        rating, rated = items.of["rating"], items.of.rows["rated_level"] * (items.of.label == 0)
        places = np.where(rated, rated, 6 * (rating >= 0.5) + 7 * (rating <= -0.5))
        return [*map(_LEADS.__getitem__, places.tolist())]


def _with_what_is_owed(answer: Floats, items: OpenItems) -> tuple[Floats, Floats]:
    """The chance that an item is answered or owed, and how near its deadline is, from 0 to 1.

    The prior knows what got an answer within a week. An unanswered request may be owed for much
    longer, but only with a user whose mail shows what they have dealt with, and not on a list,
    where anybody may answer and a patch gets a review without asking for one. Subjects alone
    ask too seldom to show that, so they count only in a mailbox that mostly has bodies.
    """
    of = items.of
    needs = items.total(of.need & ~of.follow_up)
    pairs = zip(items.views, needs.tolist(), strict=True)
    trust = np.array([_trust(view, count) for view, count in pairs])
    has_text = of.has(HAS_TEXT)
    readable = 2 * items.total(has_text) > items.sizes
    counts = of.has(PRIVATE) & (has_text | readable.repeat(items.sizes))
    reliance = trust.repeat(items.sizes) * counts
    days_left = (of.due - items.clock) / DAY
    idle_days = np.minimum(items.age / DAY, np.maximum(-days_left, 0))
    half_life = (FAST_FADE * (SLOW_FADE / FAST_FADE) ** trust).repeat(items.sizes)
    owed = of["owed"] * reliance * OWED_CHANCE * np.exp2(-idle_days / half_life)
    owed *= 0.5 + 0.5 * of.need
    answer = answer * (1 - reliance * (has_text & ~of.need) * (1 - NOTHING_ASKED))
    near = np.maximum(0, 1 - abs(days_left - 0.5) / NEAR_DAYS)
    near *= reliance
    return np.minimum(np.maximum(1 - (1 - answer) * (1 - owed), 1e-12), 1 - 1e-6), near


def _trust(view: View, needs: int) -> float:
    """How far this user's unanswered requests are taken to be owed, from 0 to 1."""
    if needs >= HOPELESS:
        return 0.0
    habit = (diligence(view.activity, view.head.clock) - SELDOM) / (MOSTLY - SELDOM)
    return max(0.0, min(1.0, habit)) * min(1.0, (HOPELESS - needs) / (HOPELESS - MANAGEABLE))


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
