"""Social clusters. The owner touches nearly everyone, and so is left out."""

import numpy as np

from .arrays import Floats, Graph, Ints, total
from .louvain import louvain
from .network import Network
from .newman import newman

NEWMAN_LINKS = 100
"""Newman's algorithm takes cubic time. Above so many links between contacts, Louvain's is used."""


def find_clusters(network: Network, graph: Graph, newman_links: int = NEWMAN_LINKS) -> Ints:
    """Each contact's cluster, numbered from 0 in order of first member. The owner's is alone."""
    contacts, owner, links = len(graph.group), graph.group[0], graph.links
    kept = (links.low != owner) & (links.high != owner)
    a, b = links.low[kept], links.high[kept]
    weight = graph.size[a] * graph.size[b]
    if weight.sum() <= newman_links:
        ends = np.sort([network.source, network.target], axis=0)
        pairs = np.unique((ends[0] * contacts + ends[1])[ends[0] > 0])
        cluster = newman(contacts, *np.divmod(pairs, contacts))
    else:
        degree = np.bincount(np.concatenate([a, b]), minlength=graph.groups)
        # Modularity always puts a contact who has one link with the other end of it.
        start = np.arange(graph.groups)
        start[b[degree[b] == 1]] = a[degree[b] == 1]
        start[a[degree[a] == 1]] = start[b[degree[a] == 1]]
        cluster = louvain(graph.groups, a, b, weight, start)[graph.group]
        alone = np.flatnonzero(degree[graph.group] == 0)
        cluster[alone] = graph.groups + alone
    _, first, cluster = np.unique(cluster, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[cluster]


def median_cluster(cluster: Ints, importance: Floats) -> int:
    """The paper's default for unknown senders, among the clusters that have labelled mail.

    Both arguments are by contact, and `importance` is the sum of the levels of their mail.
    """
    sums = total(cluster, importance, 1)
    labelled = np.flatnonzero(sums)
    if not len(labelled):
        return 0
    return int(labelled[np.argsort(sums[labelled], kind="stable")[(len(labelled) - 1) // 2]])
