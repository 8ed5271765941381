"""The table of contacts that a model carries, as arrays that the trainer can work on."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ...graph.arrays import Floats, Ints, total
from ...graph.clusters import median_cluster
from .model import LEVELS, NO_SIGNALS, SIGNALS, Directory, contact_key

STRUCTURE = slice(0, SIGNALS.index("pagerank"))
PAGERANK = SIGNALS.index("pagerank")
CLUSTER_LEVEL = SIGNALS.index("cluster_level")
LSPR = slice(SIGNALS.index("lspr_1"), None)


def contact_keys(addresses: list[str]) -> NDArray[np.uint64]:
    return np.fromiter(map(contact_key, addresses), np.uint64, len(addresses))


@dataclass(frozen=True)
class Table:
    """A row for each contact, and a last one for unknown senders. Cluster 0 is the owner's."""

    keys: NDArray[np.uint64]
    order: Ints
    """The rows in order of key."""
    cluster: Ints
    signals: Floats

    @classmethod
    def blank(cls, addresses: list[str]) -> Self:
        keys, rows = contact_keys(addresses), len(addresses) + 1
        return cls(keys, keys.argsort(), np.zeros(rows, np.int64), np.zeros((rows, len(SIGNALS))))

    @classmethod
    def unpack(cls, directory: Directory) -> Self:
        keys = np.frombuffer(directory.keys, "<u8")
        cluster = np.frombuffer(directory.clusters, "<u4").astype(np.int64)
        signals = np.frombuffer(directory.signals, "<f2").reshape(-1, len(SIGNALS))
        return cls(keys, np.arange(len(keys)), cluster, signals)

    def pack(self, degrees: tuple[Floats, Floats]) -> Directory:
        rows = np.append(self.order, len(self.keys))
        return Directory(
            self.keys[self.order].astype("<u8").tobytes(),
            self.cluster[rows].astype("<u4").tobytes(),
            self.signals.take(rows, axis=0).astype("<f2").tobytes(),
            np.vstack([np.column_stack(degrees), [0, 0]])[rows].astype("<f2").tobytes(),
        )

    def rows(self, keys: NDArray[np.uint64]) -> Ints:
        """The row of each key, which is the last for those that it lacks."""
        if not len(self.keys):
            return np.zeros(len(keys), np.int64)
        found = self.order.take(self.keys[self.order].searchsorted(keys), mode="clip")
        return np.where(self.keys[found] == keys, found, len(self.keys))

    def set_pagerank(self, pagerank: Floats) -> None:
        n = len(pagerank)
        self.signals[:-1, PAGERANK] = np.log1p(pagerank * n) / np.log1p(n)

    def pagerank_guess(self, rows: Ints) -> Floats:
        """Roughly in proportion to the PageRank of these rows, and average for the unknown."""
        relative = np.expm1(self.signals[rows, PAGERANK].astype(float) * np.log1p(len(self.keys)))
        return np.where(relative > 0, relative, 1)

    def set_cluster_levels(self, mass: Floats) -> None:
        """Give unknown senders the median cluster, and everyone their cluster's mean level."""
        cluster = self.cluster[:-1]
        importance, labels = mass @ np.arange(1.0, LEVELS + 1), mass @ np.ones(LEVELS)
        self.cluster[-1] = median_cluster(cluster, importance)
        # One label at the overall mean steadies small clusters, and defines unlabelled ones.
        overall = importance.sum() / labels.sum() if labels.any() else NO_SIGNALS[CLUSTER_LEVEL]
        means = (total(cluster, importance, 1) + overall) / (total(cluster, labels, 1) + 1)
        self.signals[:, CLUSTER_LEVEL] = means[self.cluster]
