"""The clique count: cliques of three or more that hold a contact, nested ones included.

A team of 40 has 10^12, so they are counted by pivoting (Jain and Seshadhri, 2020) and never listed.
Each path down the pivot tree stands for all the cliques that have its held nodes and any of its
pivots. The tree grows a whole depth at a time, as arrays of bit sets.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .arrays import Graph, Ints
from .triangles import WORD, Triangles

WORK = 16_000_000
"""Words of bit sets to look at. A depth that needs over an eighth of what is left is sampled."""
LEAST_WORK = 20_000
EXACT_IN_FLOAT = 2**53


@dataclass(frozen=True)
class Depth:
    """The branches at one depth of the pivot tree."""

    parent: Ints
    group: Ints
    choices: Ints
    """The ways to take the branch: any member of its group or, for a pivot, none."""
    stride: int
    """Only one in so many branches of the depth above was followed."""
    leaf: NDArray[np.bool_]


def clique_counts(graph: Graph, triangles: Triangles, work: int = WORK) -> NDArray[Any]:
    """The count for a member of each group: floats, or Python's integers if those are too small."""
    tree = _pivot_tree(graph, triangles, work)
    with np.errstate(over="ignore", invalid="ignore"):
        counts = _count(graph, tree, np.float64)
    if not (counts < EXACT_IN_FLOAT).all():
        counts = _count(graph, tree, object)
    ones_and_twos = 1 + graph.neighbours.astype(np.int64)
    # A sample can miss a contact's cliques, but their triangles are known.
    at_least = triangles.count.astype(np.int64)
    return np.maximum(counts - ones_and_twos, at_least) * (at_least > 0)


def _pivot_tree(graph: Graph, triangles: Triangles, work: int) -> list[Depth]:
    closes, size = triangles.closes, graph.size.astype(np.int64)
    words = closes.shape[1]
    bits = words * WORD
    below = np.packbits(np.tri(bits + 1, bits, -1, bool), axis=1, bitorder="little").view("<u8")
    first_link = triangles.first_link[:-1]
    candidates = below[np.diff(triangles.first_link)]
    tree: list[Depth] = []
    left = _members(candidates)
    while len(live := np.flatnonzero(left)):
        stride = 1 + int(left.sum()) * words // max(work // 8, LEAST_WORK)
        if stride > 1:
            live = np.sort(np.random.default_rng(len(tree)).permutation(live)[::stride])
        candidates, first_link, left = candidates.take(live, 0), first_link[live], left[live]
        flags = np.unpackbits(candidates.view(np.uint8), bitorder="little").view(bool)
        branch = np.arange(len(live)).repeat(left)
        position = np.flatnonzero(flags) - branch * bits
        work -= len(branch) * words

        link = first_link[branch] + position
        shared = closes.take(link, 0) & candidates.take(branch, 0)
        best = np.maximum.reduceat(_members(shared) * bits + position, left.cumsum() - left)
        pivot = first_link + best % bits
        apart = candidates & ~closes.take(pivot, 0)
        flags = np.unpackbits(apart.view(np.uint8), bitorder="little").view(bool)
        taken = np.flatnonzero(flags[branch * bits + position])

        branch, link = branch[taken], link[taken]
        earlier = apart.take(branch, 0) & below.take(position[taken], 0)
        candidates, first_link = shared.take(taken, 0) & ~earlier, first_link[branch]
        group, left = graph.links.high[link], _members(candidates)
        choices = size[group] + (link == pivot[branch])
        tree.append(Depth(live[branch], group, choices, stride, left == 0))
    return tree


def _count(graph: Graph, tree: list[Depth], kind: type) -> NDArray[Any]:
    """Cliques of any size through a branch: the ways to reach it times the ways to go on."""
    reach = [graph.size.astype(np.int64).astype(kind)]
    for depth in tree:
        reach.append(reach[-1][depth.parent] * depth.choices * depth.stride)
    leaves = [np.bincount(graph.links.low, minlength=graph.groups) == 0]
    leaves += [depth.leaf for depth in tree]
    ways = [leaf.astype(np.int64).astype(kind) for leaf in leaves]
    counts = np.zeros(graph.groups, kind)
    for above, depth in reversed(list(enumerate(tree))):
        onward = ways[above + 1] * depth.stride
        np.add.at(counts, depth.group, reach[above][depth.parent] * onward)
        np.add.at(ways[above], depth.parent, onward * depth.choices)
    return counts + ways[0]


def _members(sets: NDArray[np.uint64]) -> Ints:
    return np.bitwise_count(sets).sum(axis=1, dtype=np.int64)
