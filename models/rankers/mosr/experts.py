"""The experts (four OWA rankers and the timeline), their loss, and the MRAC update."""

from collections.abc import Mapping, Sequence
from functools import cache
from math import sqrt

import numpy as np
from numpy.typing import NDArray

from ...settings import DAY, Settings
from .criteria import Candidate, Floats, timeliness

NAMES = (
    "Older replies, older follow-ups",
    "Older replies, newer follow-ups",
    "Newer replies, older follow-ups",
    "Newer replies, newer follow-ups",
    "Timeline",
)
_OLDER_FIRST = np.array([[True, True], [True, False], [False, True], [False, False]])
EQUAL_WEIGHTS = [1 / len(NAMES)] * len(NAMES)


@cache
def rim_weights(criteria: int, alpha: float) -> Floats:
    """Equations 2 and 3."""
    return np.diff((np.arange(criteria + 1) / criteria) ** alpha)


def owa(criteria: Floats, alpha: float) -> Floats:
    """Equation 1, over the last axis: the first weight goes to the largest value."""
    return (np.sort(criteria) * rim_weights(criteria.shape[-1], alpha)[::-1]).sum(-1)


def expert_ranks(candidates: Sequence[Candidate], settings: Settings) -> NDArray[np.intp]:
    """Each expert's rank of each candidate, from 1. Ties go to the earlier candidate."""
    if not candidates:
        return np.empty((len(NAMES), 0), np.intp)
    ages, closeness, conciseness, kinds = np.array(
        [(c.age, c.closeness, c.conciseness, c.follow_up) for c in candidates]
    ).T
    kinds = kinds.astype(np.intp)
    kind_weights = np.array([settings.mosr_reply_weight, settings.mosr_follow_up_weight])
    criteria = np.empty((len(_OLDER_FIRST), len(candidates), 3))
    criteria[..., 0] = closeness / (closeness.max() or 1)
    criteria[..., 1] = kind_weights[kinds] * timeliness(
        ages, _OLDER_FIRST[:, kinds], settings.mosr_window_days * DAY
    )
    criteria[..., 2] = conciseness
    costs = np.concatenate([-owa(criteria, settings.mosr_alpha), ages[None]])
    return costs.argsort(kind="stable").argsort() + 1


def blend(ranks: NDArray[np.intp], weights: Sequence[float]) -> Floats:
    """Step 4 of section 5.3: the weighted rank of each candidate. Lower is better."""
    return np.dot(weights, ranks)


def loss(predicted: Mapping[str, float], truth: Sequence[str], delta: float) -> float:
    """Equation 5. `truth` is the people written to, in order; `predicted` has ranks from 1."""
    return sqrt(
        sum(
            (predicted[person] - rank) ** 2 if person in predicted else delta**2
            for rank, person in enumerate(truth, 1)
        )
    )


def update(weights: Sequence[float], losses: Sequence[float], rate: float) -> list[float]:
    """Equation 6. Experts that tie for the least loss share the reward, so the sum stays 1."""
    least = min(losses)
    share = 1 / sum(each == least for each in losses)
    return [
        (rate * weight + share * (each == least)) / (rate + 1)
        for weight, each in zip(weights, losses, strict=True)
    ]
