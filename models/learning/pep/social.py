"""A network's social features, and the rows that they give labelled messages."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ...graph.arrays import Floats, Ints, total
from ...graph.network import Network
from ...graph.pagerank import Walk
from ...graph.structure import degrees, measure_structure
from .directory import CLUSTER_LEVEL, LSPR, STRUCTURE, Table
from .model import LEVELS, Directory, scaled_degrees
from .svm import Design


@dataclass(frozen=True)
class Sample:
    """Labelled messages, each with its sender's row in the table of contacts."""

    tokens: list[bytes]
    sender: Ints
    level: Ints
    weight: Floats

    def take(self, rows: Ints) -> Self:
        tokens = [self.tokens[row] for row in rows.tolist()]
        return type(self)(tokens, self.sender[rows], self.level[rows], self.weight[rows])


@dataclass(frozen=True)
class Social:
    table: Table
    walk: Walk
    degrees: tuple[Floats, Floats]

    @classmethod
    def of(cls, network: Network, old: Table | None = None, same_links: bool = False) -> Self:
        """The features that need no label, starting from the last table if there is one."""
        table, walk = Table.blank(network.addresses), Walk(network)
        old = old or Table.unpack(Directory())
        old_row = old.rows(table.keys)
        if same_links:
            table.cluster[:-1] = old.cluster[old_row]
            table.signals[:-1, STRUCTURE] = old.signals[old_row, STRUCTURE]
        else:
            structure = measure_structure(network)
            table.cluster[:-1] = structure.cluster
            table.signals[:-1, STRUCTURE] = structure.scaled()
        table.set_pagerank(walk.pagerank(old.pagerank_guess(old_row)))
        return cls(table, walk, degrees(network))

    def mass(self, sample: Sample) -> Floats:
        """The paper's matrix V, by sender. Senders who have left the network add nothing."""
        cells = sample.sender * LEVELS + sample.level - 1
        return total(cells, sample.weight, len(self.table.cluster) * LEVELS).reshape(-1, LEVELS)[
            :-1
        ]

    def lspr(self, sample: Sample, alpha: float) -> Floats:
        return self.walk.lspr(self.mass(sample), alpha)

    def design(self, sample: Sample, lspr: Floats) -> Design:
        sender, cluster = sample.sender, self.table.cluster
        signals = self.table.signals[sender]
        signals[:, LSPR] = lspr[sender]
        # Not one of the paper's features, and it would show held-out labels to the SVMs.
        signals[:, CLUSTER_LEVEL] = 0
        degrees = scaled_degrees(*(np.append(degree, 0)[sender] for degree in self.degrees))
        social = np.column_stack([signals, *degrees])
        return Design.of(sample.tokens, cluster[sender], int(cluster.max()) + 1, social)
