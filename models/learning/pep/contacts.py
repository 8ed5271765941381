"""Each contact's social features in full, as the paper defines them."""

import numpy as np

from ...contract.contacts import ContactRecord
from ...graph.network import Network
from ...graph.pagerank import Walk
from ...graph.structure import degrees, measure_structure
from .directory import Table
from .model import LEVELS, Model


def contact_records(user: str, network: Network, model: Model | None) -> list[ContactRecord]:
    """A record for each node. A model stores rounded values, so these are computed afresh."""
    model = model or Model()
    structure, walk = measure_structure(network), Walk(network)
    incoming, outgoing = degrees(network)
    mass = np.zeros((walk.contacts + 1, LEVELS))
    seeds = Table.blank(network.addresses).rows(np.frombuffer(model.seed_keys, "<u8"))
    mass[seeds] = np.frombuffer(model.seed_mass, "<f4").reshape(-1, LEVELS)
    pagerank, lspr = walk.pagerank(), walk.lspr(mass[:-1], model.alpha)
    return [
        ContactRecord(
            user=user,
            contact=contact,
            in_degree=incoming[row],
            out_degree=outgoing[row],
            total_degree=(incoming[row] + outgoing[row]) / 2,
            clustering=structure.clustering[row],
            cliques=int(structure.cliques[row]),
            betweenness=structure.betweenness[row],
            pagerank=pagerank[row],
            cluster=int(structure.cluster[row]),
            lspr=lspr[row].tolist(),
        )
        for row, contact in enumerate(network.addresses)
    ]
