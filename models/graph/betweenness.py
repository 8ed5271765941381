"""Betweenness: the share of shortest paths through a contact, over the (N-1)(N-2) other pairs.

Brandes's algorithm, for many sources at once as products with a sparse matrix. Only those who
have written can start a path, and only relays, who have also been written to, can lie on one.
"""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from .arrays import Floats, Graph, Ints, matrix

WORK = 120_000_000
"""Exact while senders × (edges + 4 × nodes) is at most this, with twins counted once."""
USUAL_HOPS = 30
"""A network with longer paths takes more steps for each source, and so gets fewer sources."""
FEWEST_SOURCES = 64
MAX_HOPS = 100
CELLS_AT_ONCE = 1 << 16


def betweenness(graph: Graph, work: int = WORK) -> Floats:
    """The betweenness of a member of each group."""
    writes = np.bincount(graph.source, minlength=graph.groups) > 0
    hears = np.bincount(graph.target, minlength=graph.groups) > 0
    relays = np.flatnonzero(writes & hears)
    result = np.zeros(graph.groups)
    contacts = len(graph.group)
    if contacts < 3 or not len(relays):
        return result

    # Relays take the first rows, so that they are a slice of every array.
    targets = np.concatenate([relays, np.flatnonzero(hears & ~writes)])
    row = np.full(graph.groups, len(targets))
    row[targets] = np.arange(len(targets))
    size = graph.size[targets]
    relayed = hears[graph.source]
    tails, heads = row[graph.source[relayed]], row[graph.target[relayed]]
    forward = matrix(heads, tails, size[tails], (len(targets), len(relays)))
    backward = matrix(tails, heads, size[heads], (len(relays), len(targets)))

    sources, weight = _sources(graph, np.unique(graph.source[writes[graph.target]]), work)
    column = np.full(graph.groups, -1)
    column[sources] = np.arange(len(sources))
    edge_column, edge_row = column[graph.source], row[graph.target]
    width = max(CELLS_AT_ONCE // len(targets), 16)
    for start in range(0, len(sources), width):
        batch = sources[start : start + width]
        own = (edge_column >= start) & (edge_column < start + width)
        paths = np.zeros((len(targets), len(batch)))
        paths[edge_row[own], edge_column[own] - start] = 1
        # A source's own group stays a target, less the source itself.
        share = np.ones((len(targets) + 1, len(batch)))
        share[row[batch], np.arange(len(batch))] = 1 - 1 / graph.size[batch]
        dependency = _dependency(forward, backward, paths, share[:-1])
        result[relays] += dependency @ weight[start : start + width]
    return result / ((contacts - 1) * (contacts - 2))


def _sources(graph: Graph, senders: Ints, work: int) -> tuple[Ints, Floats]:
    """The groups to start from, and how many contacts each stands for."""
    size = graph.size[senders]
    limit = work // (len(graph.source) + 4 * graph.groups)
    if len(senders) * MAX_HOPS > limit * USUAL_HOPS:
        limit = limit * USUAL_HOPS // max(_hops(graph, senders), USUAL_HOPS)
    limit = max(limit, FEWEST_SOURCES)
    if len(senders) <= limit:
        return senders, size
    # Groups are in order of degree, so even steps give a stratified sample.
    step = size.sum() / limit
    picked = size.cumsum().searchsorted((np.arange(limit) + 0.5) * step)
    chosen, times = np.unique(picked, return_counts=True)
    return senders[chosen], times * step


def _hops(graph: Graph, senders: Ints) -> int:
    """The longest of the shortest paths from a few of the senders."""
    edges = matrix(
        graph.source, graph.target, np.ones(len(graph.source)), (graph.groups, graph.groups)
    )
    lengths = dijkstra(edges, indices=senders[:: len(senders) // 8 + 1], limit=MAX_HOPS)
    return int(lengths[np.isfinite(lengths)].max())


def _dependency(forward: csr_array, backward: csr_array, paths: Floats, share: Floats) -> Floats:
    """Each relay's dependency (a row) for each source (a column), from the paths of one hop."""
    relays = len(backward.indptr) - 1
    rings = [paths > 0]
    unseen = ~rings[0]
    frontier = paths
    while len(rings) < MAX_HOPS and rings[-1][:relays].any():
        frontier = forward @ frontier[:relays]
        frontier *= unseen
        paths += frontier
        rings.append(frontier > 0)
        unseen ^= rings[-1]

    share /= paths + unseen
    onward = np.zeros((relays, paths.shape[1]))
    for hops in range(len(rings) - 1, 0, -1):
        step = backward @ (share * rings[hops])
        step *= rings[hops - 1][:relays]
        onward += step
        share[:relays] += step
    return onward * paths[:relays]
