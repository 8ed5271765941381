"""Five linear SVMs, one for each level against the rest, over the paper's BF+ features."""

import warnings
from dataclasses import dataclass
from typing import Self, cast

import numpy as np
from msgspec.structs import replace
from scipy.sparse import csr_array
from sklearn import config_context
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import LinearSVC

from ...graph.arrays import Floats, Ints, total
from ...mail.tokens import TOKEN_SPACE
from .directory import Table
from .model import Classifier

MAX_TOKENS = 4_096
"""A stored model keeps the tokens with the largest weights."""
MAX_PASSES = 30
TOLERANCE = 0.1
"""LIBLINEAR's own default for this solver."""


@dataclass(frozen=True)
class Design:
    """Messages as rows. The columns are tokens, then clusters, then the social features."""

    features: csr_array
    tokens: Ints
    clusters: int

    @classmethod
    def of(cls, tokens: list[bytes], cluster: Ints, clusters: int, social: Floats) -> Self:
        """Each message's tokens make a unit vector, so that long mail weighs no more than short."""
        present = np.frombuffer(b"".join(tokens), "<u2").astype(np.int64)
        lengths = np.fromiter(map(len, tokens), np.int64, len(tokens)) // 2
        used = np.bincount(present, minlength=TOKEN_SPACE) > 0
        vocabulary = np.flatnonzero(used)
        first_social = len(vocabulary) + clusters
        rows, width = social.shape

        ends = (lengths + 1 + width).cumsum()
        tail = ends[:, None] - np.arange(1 + width, 0, -1)
        is_token = np.ones(ends[-1], bool)
        is_token[tail] = False
        columns = np.empty(ends[-1], np.int32)
        columns[is_token] = (used.cumsum() - 1)[present]
        columns[tail[:, 0]] = len(vocabulary) + cluster
        columns[tail[:, 1:]] = first_social + np.arange(width)
        values = (1 / np.sqrt(np.maximum(lengths, 1))).repeat(lengths + 1 + width)
        values[tail[:, 0]] = 1
        values[tail[:, 1:]] = social
        starts = np.append(0, ends).astype(np.int32)
        features = csr_array((values, columns, starts), shape=(rows, first_social + width))
        return cls(features, vocabulary, clusters)


@dataclass(frozen=True)
class Fit:
    levels: Ints
    weights: Floats
    """A row for each feature and a last for the intercept, and a column for each level."""

    def predict(self, features: csr_array) -> Ints:
        return self.levels[(features @ self.weights[:-1] + self.weights[-1]).argmax(axis=1)]

    def pack(self, design: Design) -> Classifier:
        cuts = [len(design.tokens), len(design.tokens) + design.clusters]
        by_token, by_cluster, social = np.split(self.weights, cuts)
        strength = np.abs(by_token).max(axis=1)
        kept = np.sort(np.argsort(-strength)[:MAX_TOKENS])
        unit = float(strength.max(initial=0)) / 127 or 1.0
        return Classifier(
            levels=self.levels.tolist(),
            tokens=np.append(design.tokens[kept], 0xFFFF).astype("<u2").tobytes(),
            token_weights=np.rint(by_token[kept] / unit).astype(np.int8).tobytes()
            + bytes(len(self.levels)),
            token_unit=unit,
            social_weights=social.astype("<f4").tobytes(),
            cluster_weights=by_cluster.astype("<f2").tobytes(),
        )


def fit(features: csr_array, level: Ints, weight: Floats, c: float) -> Fit:
    levels = np.unique(level)
    if len(levels) == 1:
        _, columns = cast(tuple[int, int], features.shape)
        return Fit(levels, np.zeros((columns + 1, 1)))
    svm = LinearSVC(C=c, loss="hinge", tol=TOLERANCE, max_iter=MAX_PASSES, random_state=0)
    with (
        warnings.catch_warnings(),
        config_context(assume_finite=True, skip_parameter_validation=True),
    ):
        # The passes are bounded on purpose: the order of the scores settles long before the margin.
        warnings.simplefilter("ignore", ConvergenceWarning)
        svm.fit(features, level, sample_weight=weight)
    weights = np.vstack([svm.coef_.T, svm.intercept_])
    return Fit(levels, np.hstack([-weights, weights]) if len(levels) == 2 else weights)


def follow_clusters(classifier: Classifier, old: Table, new: Table) -> Classifier:
    """The same SVMs for new clusters, each weighted as its members were on average."""
    old_row = old.rows(new.keys)
    stayed = np.flatnonzero(old_row < len(old.keys))
    was, now = old.cluster[old_row[stayed]], new.cluster[stayed]
    weights = np.frombuffer(classifier.cluster_weights, "<f2").reshape(-1, len(classifier.levels))
    members = np.maximum(np.bincount(now, minlength=new.cluster.max() + 1), 1)
    means = [total(now, column[was], len(members)) / members for column in weights.astype(float).T]
    return replace(classifier, cluster_weights=np.column_stack(means).astype("<f2").tobytes())
