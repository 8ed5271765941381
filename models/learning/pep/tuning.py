"""The SVMs' C and LSPR's α, chosen by cross-validation over the paper's ranges."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from ...graph.arrays import Floats, Ints
from .model import DEFAULT_ALPHA
from .social import Sample, Social
from .svm import fit

# In order of preference, since the first of equals wins.
C_VALUES = (1.0, 30.0, 0.03, 1_000.0, 0.001)
ALPHAS = (DEFAULT_ALPHA, 0.05, 0.25)
FOLDS = 3


def tune(
    social: Social,
    sample: Sample,
    c_values: Sequence[float] = C_VALUES,
    alphas: Sequence[float] = ALPHAS,
    folds: int = FOLDS,
) -> tuple[float, float]:
    """The C with the least held-out error at the first α, and then the best α for that C."""

    def errors(alpha: float, values: Sequence[float]) -> Floats:
        error = np.zeros(len(values))
        for kept, held in split(sample.level, folds):
            # LSPR spreads labels, so it gets only those that the SVMs get.
            features = social.design(sample, social.lspr(sample.take(kept), alpha)).features
            error += held_out_errors(features, sample, kept, held, values)
        return error

    by_c = errors(alphas[0], c_values)
    c = c_values[int(by_c.argmin())]
    by_alpha = [by_c.min(), *(errors(alpha, [c])[0] for alpha in alphas[1:])]
    return c, alphas[by_alpha.index(min(by_alpha))]


def split(level: Ints, folds: int) -> list[tuple[Ints, Ints]]:
    """The kept and held-out rows of each fold, with every level dealt evenly."""
    fold = np.argsort(np.argsort(level, kind="stable")) % folds
    return [(np.flatnonzero(fold != k), np.flatnonzero(fold == k)) for k in np.unique(fold)]


def held_out_errors(
    features: csr_array, sample: Sample, kept: Ints, held: Ints, c_values: Sequence[float]
) -> Floats:
    """For each C, the weighted absolute error on the held-out rows."""
    seen, unseen = features[kept], features[held]
    fits = (fit(seen, sample.level[kept], sample.weight[kept], c) for c in c_values)
    return np.abs([f.predict(unseen) - sample.level[held] for f in fits]) @ sample.weight[held]
