"""From probabilities on arrival to lists. Each baseline gets the best of several orders."""

from collections.abc import Callable, Sequence
from math import log

import numpy as np

from ...models.settings import HOUR
from ..figures import Tally, figure
from ..truth import Truth
from .inputs import Chances

Order = Callable[[float, float], float]
"""From a message's standardised log-odds and its age in hours, to a score."""

ORDERS: dict[str, Order] = {
    "by probability": lambda odds, hours: odds,
    "important first, then newest": lambda odds, hours: odds > 0.7,
    "probability less a little for age": lambda odds, hours: odds - 0.25 * log(hours + 1),
    "probability less some for age": lambda odds, hours: odds - 0.5 * log(hours + 1),
    "probability less much for age": lambda odds, hours: odds - log(hours + 1),
}


def newest_first(truth: Truth) -> Tally:
    """An ordinary inbox, from which an answer removes mail of the same subject."""
    return _tally(truth, {}, {}, lambda odds, hours: 0)


def random_order(truth: Truth) -> Tally:
    random = np.random.default_rng(0)
    chances = dict(zip(truth.mail, random.random(len(truth.mail)).tolist(), strict=True))
    return _tally(truth, chances, chances, ORDERS["by probability"])


def best_order(results: Sequence[tuple[Truth, Chances]]) -> tuple[str, list[Tally]]:
    """The order is chosen on the scored mail itself, which flatters the baseline."""
    logits = [{i: log((p + 1e-4) / (1 - p + 1e-4)) for i, p in c.items()} for _, c in results]
    pooled = np.array([value for each in logits for value in each.values()] or [0.0])
    mean, spread = float(pooled.mean()), float(pooled.std()) or 1.0
    standardised = [{i: (value - mean) / spread for i, value in each.items()} for each in logits]
    tried = {
        name: [
            _tally(truth, chances, odds, order)
            for (truth, chances), odds in zip(results, standardised, strict=True)
        ]
        for name, order in ORDERS.items()
    }
    return max(
        tried.items(),
        key=lambda pair: sum(figure(pair[1], name) or 0 for name in ("next_mrr", "backlog_ndcg")),
    )


def _tally(truth: Truth, chances: Chances, odds: Chances, order: Order) -> Tally:
    tally = Tally(truth, arrivals=chances)
    for moment in truth.moments.values():
        now = truth.times[moment.index]
        waiting = moment.waiting
        scores = {
            index: order(odds.get(index, -9.0), max(0, now - truth.times[index]) / HOUR)
            for index in waiting
        }
        listed = sorted(waiting, key=scores.__getitem__, reverse=True)
        tally.judge(moment, list(dict.fromkeys(truth.topics[index] for index in listed)))
    return tally
