"""Newman clustering: remove the link of highest betweenness, again and again.

Every refresh of a small network runs this, and with networkx it takes about eight times as long.
"""

import numpy as np
import rustworkx as rx

from .arrays import Ints


def newman(nodes: int, a: Ints, b: Ints) -> Ints:
    """Each node's cluster, at the number of clusters that has the highest modularity.

    Removing a link changes betweenness only within its component, so components are split
    one by one, and a split is kept if it or later ones within it raise the modularity.
    """
    graph = rx.PyGraph(multigraph=False)
    graph.add_nodes_from(range(nodes))
    graph.add_edges_from_no_data(list(zip(a.tolist(), b.tolist(), strict=True)))
    neighbours = [set(graph.neighbors(node)) for node in range(nodes)]
    ends = 2 * len(a)

    def best(part: rx.PyGraph) -> tuple[int, list[list[int]]]:
        """The best clusters within a connected part, and their modularity × ends²."""
        members = set(part.nodes())
        inner = sum(len(neighbours[node] & members) for node in members)
        volume = sum(len(neighbours[node]) for node in members)
        whole = inner * ends - volume**2, [part.nodes()]
        # A split cuts a link, which costs 2 × ends, and cannot gain more than volume².
        if len(members) < 2 or volume**2 <= 2 * ends or _is_star_or_clique(part, inner, volume):
            return whole
        while rx.is_connected(part):
            scores = rx.graph_edge_betweenness_centrality(part, False, nodes + 1)
            part.remove_edge_from_index(max(scores.items(), key=lambda item: round(item[1], 9))[0])
        (left, ours), (right, theirs) = map(best, _components(part))
        return (left + right, ours + theirs) if left + right > whole[0] else whole

    cluster = np.arange(nodes)
    for component in _components(graph):
        for members in best(component)[1]:
            cluster[members] = min(members)
    return cluster


def _components(graph: rx.PyGraph) -> list[rx.PyGraph]:
    return [graph.subgraph(sorted(nodes)) for nodes in rx.connected_components(graph)]


def _is_star_or_clique(part: rx.PyGraph, inner: int, volume: int) -> bool:
    """Whether the part is one of these, with no link to the rest. No split of either gains."""
    others = part.num_nodes() - 1
    if inner != volume:
        return False
    is_star = inner == 2 * others and any(part.degree(n) == others for n in part.node_indices())
    return is_star or inner == others * (others + 1)
