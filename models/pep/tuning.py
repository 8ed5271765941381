"""The SVMs' C and LSPR's α, chosen by cross-validation over the paper's ranges."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from .directory import CLUSTER_LEVEL, LSPR, Table
from .graph import Floats, Ints
from .labels import label_mass
from .model import DEFAULT_ALPHA, scaled_degrees
from .pagerank import Walk
from .svm import Design, fit

# In order of preference, since the first of equals wins.
C_VALUES = (1.0, 30.0, 0.03, 1_000.0, 0.001)
ALPHAS = (DEFAULT_ALPHA, 0.05, 0.25)
FOLDS = 3


@dataclass(frozen=True)
class Sample:
    """Labelled messages, each with its sender's row in the table of contacts."""

    tokens: list[bytes]
    sender: Ints
    level: Ints
    weight: Floats

    def take(self, rows: Ints) -> Self:
        tokens = [self.tokens[row] for row in rows.tolist()]
        return type(self)(tokens, self.sender[rows], self.level[rows], self.weight[rows])


@dataclass(frozen=True)
class Social:
    """A network's features, from which the rows of any messages can be made."""

    table: Table
    walk: Walk
    degrees: tuple[Floats, Floats]

    def lspr(self, sample: Sample, alpha: float) -> Floats:
        mass = label_mass(sample.sender, sample.level, sample.weight, self.walk.contacts)
        return self.walk.lspr(mass, alpha)

    def design(self, sample: Sample, lspr: Floats) -> Design:
        sender, cluster = sample.sender, self.table.cluster
        signals = self.table.signals[sender]
        signals[:, LSPR] = lspr[sender]
        # Not one of the paper's features, and it would show held-out labels to the SVMs.
        signals[:, CLUSTER_LEVEL] = 0
        degrees = scaled_degrees(*(np.append(degree, 0)[sender] for degree in self.degrees))
        social = np.column_stack([signals, *degrees])
        return Design.of(sample.tokens, cluster[sender], int(cluster.max()) + 1, social)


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
    c = c_values[by_c.argmin()]
    by_alpha = [by_c.min(), *(errors(alpha, [c])[0] for alpha in alphas[1:])]
    return c, alphas[np.argmin(by_alpha)]


def split(level: Ints, folds: int) -> list[tuple[Ints, Ints]]:
    """The kept and held-out rows of each fold, with every level dealt evenly."""
    fold = np.argsort(np.argsort(level, kind="stable")) % folds
    return [(np.flatnonzero(fold != k), np.flatnonzero(fold == k)) for k in np.unique(fold)]


def held_out_errors(
    features: csr_array, sample: Sample, kept: Ints, held: Ints, c_values: Sequence[float]
) -> list[float]:
    """For each C, the weighted absolute error on the held-out rows."""
    seen, unseen = features[kept], features[held]
    fits = (fit(seen, sample.level[kept], sample.weight[kept], c) for c in c_values)
    return [np.abs(f.predict(unseen) - sample.level[held]) @ sample.weight[held] for f in fits]
