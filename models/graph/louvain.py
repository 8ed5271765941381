"""Louvain clustering (Blondel et al., 2008), which climbs the modularity that Newman's maximises.

networkx has it too, but cannot give a node a weight of its own, and is several times slower.
"""

import numpy as np

from .arrays import Floats, Ints, offsets, total

MOST_VISITS = 4
"""For each node and round. Later moves add little, and in a graph with no structure go on long."""


def louvain(nodes: int, a: Ints, b: Ints, weight: Floats, start: Ints) -> Ints:
    """Each node's cluster. Nodes with the same number in `start` stay together."""
    volume = total(a, weight, nodes) + total(b, weight, nodes)
    cluster, merged = np.arange(nodes), start
    while True:
        names, merged = np.unique(merged, return_inverse=True)
        cluster, nodes = merged[cluster], len(names)
        volume = total(merged, volume, nodes)
        a, b = merged[a], merged[b]
        between = a != b
        keys = (np.minimum(a, b) * nodes + np.maximum(a, b))[between]
        keys, index = np.unique(keys, return_inverse=True)
        (a, b), weight = np.divmod(keys, nodes), total(index, weight[between], len(keys))
        merged = _move_nodes(a, b, weight, volume)
        if merged is None:
            return cluster


def _move_nodes(a: Ints, b: Ints, weight: Floats, volume: Floats) -> Ints | None:
    """Move each node to the neighbouring cluster that gains most. None if no move gains."""
    tails, heads = np.concatenate([a, b]), np.concatenate([b, a])
    order = np.argsort(tails, kind="stable")
    starts = offsets(tails, len(volume))
    queue = np.flatnonzero(np.diff(starts)).tolist()
    starts = starts.tolist()
    neighbours, weights = heads[order].tolist(), np.concatenate([weight, weight])[order].tolist()
    ends, own, held = float(volume.sum()), volume.tolist(), volume.tolist()
    cluster, queued = list(range(len(own))), [True] * len(own)
    most, moved = MOST_VISITS * len(queue), False
    for node in queue:
        queued[node] = False
        span = slice(starts[node], starts[node + 1])
        pull: dict[int, float] = {}
        for neighbour, strength in zip(neighbours[span], weights[span]):  # noqa: B905
            other = cluster[neighbour]
            pull[other] = pull[other] + strength if other in pull else strength
        best = current = cluster[node]
        held[current] -= own[node]
        share = own[node] / ends
        best_gain = pull.get(current, 0) - held[current] * share + 1e-9
        for other, strength in pull.items():
            if strength > best_gain and (gain := strength - held[other] * share) > best_gain:
                best, best_gain = other, gain
        held[best] += own[node]
        if best != current:
            cluster[node], moved = best, True
            if len(queue) < most:
                for neighbour in neighbours[span]:
                    if not queued[neighbour] and cluster[neighbour] != best:
                        queued[neighbour] = True
                        queue.append(neighbour)
    return np.array(cluster) if moved else None
