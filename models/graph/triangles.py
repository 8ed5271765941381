"""Triangles: the clustering coefficient, and the neighbourhoods that cliques are counted in."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from .arrays import Floats, Graph, Ints, offsets, total

PAIRS_AT_ONCE = 1 << 18
WORD = 64


@dataclass(frozen=True)
class Triangles:
    clustering: Floats
    """For each group: directed edges among a member's n neighbours, over n(n-1)."""
    count: Floats
    """For each group: the triangles that a member is in."""
    first_link: Ints
    """Group g's links are those from `first_link[g]` up to `first_link[g + 1]`."""
    closes: NDArray[np.uint64]
    """A bit set for each link: which other links of its low end make a triangle with it."""


def find_triangles(graph: Graph) -> Triangles:
    links, size, groups = graph.links, graph.size, graph.groups
    first_link = offsets(links.low, groups)
    position = np.arange(len(links.low)) - first_link[links.low]
    words = int(position.max(initial=0)) // WORD + 1
    closes = np.zeros(len(position) * words, "<u8")
    word, bit = position // WORD, np.uint64(1) << (position % WORD).astype(np.uint64)
    edges, count = np.zeros(groups), np.zeros(groups)
    for ab, ac, bc in _triangles(graph, position):
        np.add.at(closes, ab * words + word[ac], bit[ac])
        np.add.at(closes, ac * words + word[ab], bit[ab])
        corner = np.concatenate([links.low[ab], links.high[ab], links.high[ac]])
        opposite = np.concatenate([bc, ac, ab])
        pairs = (size[links.low] * size[links.high])[opposite]
        count += total(corner, pairs, groups)
        edges += total(corner, pairs * links.directions[opposite], groups)
    n = graph.neighbours
    clustering = edges / np.maximum(n * (n - 1), 1)
    return Triangles(clustering, count, first_link, closes.reshape(-1, words))


def _triangles(graph: Graph, position: Ints) -> Iterator[tuple[Ints, Ints, Ints]]:
    """The links ab, ac and bc of every triangle a < b < c, in batches that bound the memory."""
    low, high = graph.links.low, graph.links.high
    keys = low * graph.groups + high
    ends = position.cumsum()
    cuts = ends.searchsorted(np.arange(PAIRS_AT_ONCE, position.sum(), PAIRS_AT_ONCE))
    for start, stop in pairwise([0, *cuts, len(keys)]):
        earlier = position[start:stop]
        ac = np.arange(start, stop).repeat(earlier)
        ab = ac + np.arange(len(ac)) - earlier.cumsum().repeat(earlier)
        wanted = high[ab] * graph.groups + high[ac]
        bc = keys.searchsorted(wanted)
        found = np.flatnonzero(keys.take(bc, mode="clip") == wanted)
        yield ab[found], ac[found], bc[found]
