"""Everything that depends only on who has written to whom."""

from dataclasses import dataclass
from math import log
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .arrays import Floats, Ints, merge_twins
from .betweenness import betweenness
from .cliques import clique_counts
from .clusters import find_clusters
from .network import Network
from .triangles import find_triangles

HALF_SCALE_CLIQUES = 1_000


@dataclass(frozen=True)
class Structure:
    """Each contact's metrics, as the paper defines them."""

    clustering: Floats
    cliques: NDArray[Any]
    betweenness: Floats
    cluster: Ints

    def scaled(self) -> Floats:
        """A row of clustering, cliques and betweenness for each contact, all from 0 to 1."""
        cliques = np.log1p(np.minimum(self.cliques, 1e300).astype(float))
        pairs = max((len(cliques) - 1) * (len(cliques) - 2), 1)
        return np.column_stack(
            [
                self.clustering,
                cliques / (cliques + log(HALF_SCALE_CLIQUES)),
                np.log1p(self.betweenness * pairs) / log(1 + pairs),
            ]
        )


def measure_structure(network: Network) -> Structure:
    graph = merge_twins(network)
    triangles = find_triangles(graph)
    return Structure(
        triangles.clustering[graph.group],
        clique_counts(graph, triangles)[graph.group],
        betweenness(graph)[graph.group],
        find_clusters(network, graph),
    )


def degrees(network: Network) -> tuple[Floats, Floats]:
    """Each contact's in- and out-degree, divided by N."""
    n = len(network.addresses)
    return np.bincount(network.target, minlength=n) / n, np.bincount(
        network.source, minlength=n
    ) / n
