"""Means and tests that give None, not an error, when there is too little to measure."""

from collections.abc import Iterable
from math import fsum, isnan
from typing import Any

from scipy.stats import wilcoxon

SIGNIFICANT = 0.05


def mean(values: Iterable[float]) -> float | None:
    """Of those that are numbers."""
    numbers = [value for value in values if not isnan(value)]
    return fsum(numbers) / len(numbers) if numbers else None


def signed_rank_p(differences: Iterable[float]) -> float | None:
    """The two-sided Wilcoxon test that paired differences are centred on 0."""
    nonzero = [difference for difference in differences if abs(difference) > 1e-12]
    if len(nonzero) < 2:
        return None
    result: Any = wilcoxon(nonzero)
    return float(result.pvalue)


def verdict(ours: float | None, theirs: float | None, p: float | None) -> str:
    """Whether a claim that our figure is the lower one holds."""
    if ours is None or theirs is None or p is None or p >= SIGNIFICANT:
        return "no clear difference"
    return "holds" if ours < theirs else "the opposite holds"
