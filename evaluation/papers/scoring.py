"""Each ranker's loss (equation 5) and NDCG on each day."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import nan
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...models.rankers.mosr import experts
from ...models.rankers.mosr.criteria import Floats
from ...models.settings import Settings
from .days import Day
from .statistics import mean

MOSR = "MOSR"
UNSORTED = "MOSR, weighted ranks unsorted"
RANDOM = "Random"
MEAN_OF_SHUFFLES = "Five shuffles averaged, unsorted"
OWA = ("OWA 1", "OWA 2", "OWA 3", "OWA 4")
EXPERTS = (*OWA, "Timeline")
SHUFFLES = 20

Ranks = dict[str, Floats]
"""Each ranker's ranks of a day's candidates, from 1: a row for each draw, and most have one."""


@dataclass(frozen=True)
class Score:
    day: Day
    loss: dict[str, float]
    ndcg: dict[str, float]
    """Not a number unless the user wrote to some of the candidates and not to all."""


def mean_loss(scores: Iterable[Score], ranker: str) -> float | None:
    return mean(score.loss.get(ranker, nan) for score in scores)


def mean_ndcg(scores: Iterable[Score], ranker: str) -> float | None:
    return mean(score.ndcg.get(ranker, nan) for score in scores)


def by_user(scores: Iterable[Score]) -> dict[str, list[Score]]:
    users: dict[str, list[Score]] = {}
    for each in scores:
        users.setdefault(each.day.user, []).append(each)
    return users


def forecasts(days: list[Day], settings: Settings) -> list[Ranks]:
    """One user's days as MOSR and its experts ranked them, learning after each as the core does."""
    weights, result = experts.EQUAL_WEIGHTS, []
    for day in days:
        ranks = experts.expert_ranks(day.candidates[settings.mosr_distance], settings)
        blended = experts.blend(ranks, weights)
        by_name = {
            **dict(zip(EXPERTS, ranks, strict=True)),
            MOSR: ranked(blended),
            UNSORTED: blended,
        }
        result.append({name: np.atleast_2d(row) for name, row in by_name.items()})
        losses = _losses(day, ranks, settings.mosr_delta)
        if min(losses) < max(losses):
            weights = experts.update(weights, losses, settings.mosr_lambda)
    return result


def controls(day: Day, settings: Settings) -> Ranks:
    """Rankers that learn nothing: chance, and single criteria."""
    candidates = day.candidates[settings.mosr_distance]
    rng = np.random.default_rng([day.date.toordinal(), len(candidates)])
    shuffles = ranked(rng.random((SHUFFLES, len(candidates))))
    return {
        "Closeness": ranked([[-c.closeness for c in candidates]]),
        "Conciseness": ranked([[-c.conciseness for c in candidates]]),
        RANDOM: shuffles,
        MEAN_OF_SHUFFLES: np.mean(np.split(shuffles, len(EXPERTS)), axis=0),
    }


def ranked(costs: ArrayLike) -> Floats:
    """True ranks along the last axis, lowest cost first. Ties go to the more recent candidate."""
    return np.argsort(costs, kind="stable").argsort().astype(np.float64) + 1


def score(day: Day, ranks: Ranks, delta: float) -> Score:
    written = np.isin(day.people, day.truth)
    hits = np.count_nonzero(written)
    ideal = (1 / np.log2(np.arange(hits) + 2)).sum()

    def ndcg(rows: Floats) -> float:
        if not 0 < hits < len(written):
            return nan
        return float((1 / np.log2(ranked(rows)[:, written] + 1)).sum(axis=1).mean() / ideal)

    return Score(
        day,
        {name: sum(_losses(day, rows, delta)) / len(rows) for name, rows in ranks.items()},
        {name: ndcg(rows) for name, rows in ranks.items()},
    )


def _losses(day: Day, rows: NDArray[Any], delta: float) -> list[float]:
    people = day.people
    return [
        experts.loss(dict(zip(people, row, strict=True)), day.truth, delta) for row in rows.tolist()
    ]
