"""A user's trained model: plain data that is quick to decode, and read in place."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property
from math import sqrt
from struct import Struct as Layout
from typing import Any

import numpy as np
from msgspec import Struct, field
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

LEVELS = 5
SIGNALS = (
    "clustering",
    "cliques",
    "betweenness",
    "pagerank",
    "cluster_level",
    *(f"lspr_{level}" for level in range(1, LEVELS + 1)),
)
"""What `Model.signals` gives. `cluster_level` is from 1 to 5, and the others from 0 to 1."""
NO_SIGNALS = (0.0, 0.0, 0.0, 0.0, 2.0, *[1 / LEVELS] * LEVELS)
"""The signals of any sender before anything is known."""
DEFAULT_C = 1.0
DEFAULT_ALPHA = 0.15

_ROW = Layout(f"<{len(SIGNALS)}e")
_CLUSTER = Layout("<I")
_DEGREES = Layout("<2e")


def contact_key(address: str) -> int:
    return xxh3_64_intdigest(address.encode())


class Directory(Struct, dict=True):
    """What is known of each contact: a row for each key, and a last one for unknown senders."""

    keys: bytes = b""
    """Each contact's `contact_key`, ascending, as uint64."""
    clusters: bytes = _CLUSTER.pack(0)
    """uint32."""
    signals: bytes = _ROW.pack(*NO_SIGNALS)
    """`SIGNALS`, as float16."""
    degrees: bytes = _DEGREES.pack(0, 0)
    """In- and out-degree divided by N, as float16."""

    @cached_property
    def _keys(self) -> Sequence[int]:
        return np.frombuffer(self.keys, "<u8").astype(np.uint64, copy=False).data

    def row(self, address: str) -> int:
        keys, key = self._keys, contact_key(address)
        row = bisect_left(keys, key)
        return row if row < len(keys) and keys[row] == key else len(keys)


class Classifier(Struct, dict=True):
    """A linear SVM for each level that has labels. Each array has a column for each SVM."""

    levels: list[int]
    tokens: bytes
    """The tokens that have weights, ascending, as uint16. The last is 65,535, a sentinel."""
    token_weights: bytes
    """int8, in units of `token_unit`."""
    token_unit: float
    social_weights: bytes
    """float32: a row for each of `SIGNALS`, then the three degrees, then the intercept."""
    cluster_weights: bytes
    """float16: a row for each cluster."""

    @cached_property
    def _tables(self) -> tuple[NDArray[np.uint16], NDArray[np.int8], NDArray[np.float64], Layout]:
        width = len(self.levels)
        return (
            np.frombuffer(self.tokens, "<u2"),
            np.frombuffer(self.token_weights, np.int8).reshape(-1, width),
            np.frombuffer(self.social_weights, "<f4").reshape(-1, width).astype(np.float64),
            Layout(f"<{width}e"),
        )

    def level(self, tokens: bytes, social: Sequence[float], cluster: int) -> int:
        """The level whose SVM scores highest."""
        known, token_weights, social_weights, by_cluster = self._tables
        present = np.frombuffer(tokens, "<u2")
        rows = known.searchsorted(present)
        unit = self.token_unit / sqrt(len(present) or 1)
        scores = ((known.take(rows) == present) * unit).dot(token_weights.take(rows, axis=0))
        scores += np.dot(social, social_weights)
        scores += by_cluster.unpack_from(self.cluster_weights, cluster * by_cluster.size)
        return self.levels[scores.argmax()]


class Progress(Struct):
    """What the trainer has seen, so that it can skip what has not changed."""

    graph: int = 0
    """A digest of the network."""
    links: int = 0
    """A digest of the network without its message counts."""
    evidence: int = 0
    """A digest of the labels."""
    fitted_until: float = 0.0
    """The time of the newest labelled message that the SVMs have seen."""
    fitted_on: int = 0
    tuned: bool = False
    tuned_on_explicit: int = 0
    since_tuning: int = 0


class Model(Struct):
    version: int = 0
    trained_at: float = 0.0
    labels: int = 0
    """How many explicit labels it learned from."""
    c: float = DEFAULT_C
    alpha: float = DEFAULT_ALPHA
    directory: Directory = field(default_factory=Directory)
    classifier: Classifier | None = None
    seed_keys: bytes = b""
    """The keys of the senders of labelled mail, as uint64."""
    seed_mass: bytes = b""
    """The weight of their labels at each level, as float32: where LSPR starts."""
    progress: Progress = field(default_factory=Progress)
    rated_senders: dict[int, tuple[int, int]] = field(default_factory=dict)
    """The lowest and highest explicit label, by `contact_key`."""
    rated_teams: dict[int, tuple[int, int]] = field(default_factory=dict)
    """The same, by cluster."""
    inputs: bytes = b""
    """A digest of all that it learned from."""

    def level(self, sender: str, tokens: bytes) -> int | None:
        """A message's level, or None with too few labels."""
        if self.classifier is None:
            return None
        directory = self.directory
        row = directory.row(sender)
        social = (
            *_ROW.unpack_from(directory.signals, row * _ROW.size),
            *scaled_degrees(*_DEGREES.unpack_from(directory.degrees, row * _DEGREES.size)),
            1.0,
        )
        (cluster,) = _CLUSTER.unpack_from(directory.clusters, row * _CLUSTER.size)
        return self.classifier.level(tokens, social, cluster)

    def rated(self, sender: str) -> tuple[int, int] | None:
        """The range of levels that the user has given to this sender, or else to their team."""
        rated = self.rated_senders.get(contact_key(sender))
        if rated is None and self.rated_teams:
            place = self.directory.row(sender)
            if place < len(self.directory.keys) // 8:
                (cluster,) = _CLUSTER.unpack_from(self.directory.clusters, place * _CLUSTER.size)
                rated = self.rated_teams.get(cluster)
        return rated

    def degrees(self, sender: str) -> Sequence[float]:
        place = self.directory.row(sender) * _DEGREES.size
        return _DEGREES.unpack_from(self.directory.degrees, place)

    def signals(self, sender: str) -> Sequence[float]:
        """The sender's `SIGNALS`. A stranger has the median cluster and the mean LSPR vector."""
        return _ROW.unpack_from(self.directory.signals, self.directory.row(sender) * _ROW.size)


def scaled_degrees(in_degree: Any, out_degree: Any) -> tuple[Any, Any, Any]:
    """In-, out- and total degree, as numbers or arrays. Most are near 0: the root spreads them."""
    return in_degree**0.5, out_degree**0.5, ((in_degree + out_degree) / 2) ** 0.5
