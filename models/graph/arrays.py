"""The network with its twins merged, on which the structural metrics are computed.

Twins write to the same people and hear from the same people, so every structural metric is
equal for them. Mail is full of twins: a message to 1,000 strangers adds one group, not 1,000 nodes.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from .network import Network

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Links:
    """Undirected links, sorted, each pointing at the end that has more links.

    That direction keeps every node's list of links short, even a hub's.
    """

    low: Ints
    high: Ints
    directions: Ints
    """1 if mail went one way, and 2 if both."""


@dataclass(frozen=True)
class Graph:
    """Every member of group `source[k]` has written to every member of group `target[k]`."""

    group: Ints
    """Each contact's group. The owner's has no other member."""
    size: Floats
    source: Ints
    target: Ints

    @property
    def groups(self) -> int:
        return len(self.size)

    @cached_property
    def links(self) -> Links:
        a, b = self.source, self.target
        pairs, directions = np.unique(
            np.minimum(a, b) * self.groups + np.maximum(a, b), return_counts=True
        )
        return Links(*np.divmod(pairs, self.groups), directions)

    @cached_property
    def neighbours(self) -> Floats:
        """How many contacts a member of each group is linked with, in either direction."""
        low, high = self.links.low, self.links.high
        return total(low, self.size[high], self.groups) + total(high, self.size[low], self.groups)


def merge_twins(network: Network) -> Graph:
    """The graph of a network's groups, numbered from the least linked to the most."""
    contacts, source, target = len(network.addresses), network.source, network.target
    # Sums of random 64-bit marks are equal just when the sets of neighbours are.
    marks = scramble(np.arange(2 * contacts + 1))
    signature = np.zeros(contacts, np.uint64)
    signature[:1] = marks[-1]
    np.add.at(signature, target, marks[source])
    np.add.at(signature, source, marks[contacts + target])
    _, first, group = np.unique(signature, return_index=True, return_inverse=True)

    stands_for_group = np.zeros(contacts, bool)
    stands_for_group[first] = True
    kept = stands_for_group[source] & stands_for_group[target]
    source, target = group[source[kept]], group[target[kept]]
    degree = np.bincount(np.concatenate([source, target]), minlength=len(first))
    number = np.argsort(np.argsort(degree, kind="stable"))
    group = number[group]
    return Graph(group, np.bincount(group).astype(float), number[source], number[target])


def scramble(numbers: Ints) -> NDArray[np.uint64]:
    """SplitMix64: a fixed random-looking number for each number."""
    mixed = (numbers.astype(np.uint64) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ mixed >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ mixed >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return mixed ^ mixed >> np.uint64(31)


def total(index: Ints, values: Floats, length: int) -> Floats:
    """The sum of the values at each index."""
    return np.bincount(index, values, length).astype(np.float64, copy=False)


def offsets(index: Ints, length: int) -> Ints:
    """Where each value's run starts once `index` is sorted, and where the last one ends."""
    starts = np.zeros(length + 1, np.int64)
    np.bincount(index, minlength=length).cumsum(out=starts[1:])
    return starts


def matrix(rows: Ints, columns: Ints, values: Floats, shape: tuple[int, int]) -> csr_array:
    """A sparse matrix from distinct cells, without the cost of SciPy's search for repeats."""
    order = np.argsort(rows.astype(np.min_scalar_type(shape[0])), kind="stable")
    return csr_array((values[order], columns[order], offsets(rows, shape[0])), shape=shape)
