"""Labelled mail as arrays, and how much each label counts."""

from dataclasses import dataclass
from operator import attrgetter
from typing import Self

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from ...graph.arrays import Floats, Ints
from ...tables.rows import Example
from .model import LEVELS, contact_key

TEAM_LABELS = 3
TEAM_SENDERS = 2
EXPLICIT_WEIGHT = (4, 50)
"""The least and the most derived labels that one explicit label is worth."""


@dataclass(frozen=True)
class Labels:
    """The labelled examples, oldest first."""

    examples: list[Example]
    sender: NDArray[np.uint64]
    level: Ints
    time: Floats
    explicit: NDArray[np.bool_]

    @classmethod
    def of(cls, examples: list[Example]) -> Self:
        labelled = sorted([e for e in examples if e.level], key=attrgetter("time"))
        senders = [e.sender for e in labelled]
        keys = {sender: contact_key(sender) for sender in set(senders)}
        return cls(
            labelled,
            np.fromiter(map(keys.__getitem__, senders), np.uint64, len(senders)),
            np.frombuffer(bytes([e.level for e in labelled]), np.uint8).astype(np.int64),
            np.array([e.time for e in labelled], float),
            np.frombuffer(bytes([e.explicit for e in labelled]), bool),
        )

    @property
    def explicit_count(self) -> int:
        return int(np.count_nonzero(self.explicit))

    def digest(self) -> int:
        columns = (self.sender, self.level, self.time, self.explicit)
        return xxh3_64_intdigest(b"".join(column.tobytes() for column in columns))

    def weights(self, cluster: Ints) -> Floats:
        """Each label's weight, given its sender's cluster (0 for senders in none).

        Explicit labels together weigh as much as the derived ones. A derived label counts for
        nothing if it is outside the range of levels that the user gave its sender or their team.
        """
        weight = np.ones(len(self.level))
        if self.explicit.all() or not self.explicit.any():
            return weight
        sender = np.unique(self.sender, return_inverse=True)[1]
        is_team = self._teams(cluster)
        weight[self._overruled(sender) | (self._overruled(cluster) & is_team[cluster])] = 0
        explicit = self.explicit_count
        weight[self.explicit] = np.clip((weight.sum() - explicit) / explicit, *EXPLICIT_WEIGHT)
        return weight

    def rated(self, cluster: Ints) -> tuple[dict[int, tuple[int, int]], dict[int, tuple[int, int]]]:
        """The range of the explicit labels of each sender, and of each team."""
        if not self.explicit.any():
            return {}, {}
        keys, sender = np.unique(self.sender, return_inverse=True)
        by_sender, by_cluster = (
            list(zip(*(bound.tolist() for bound in self._ranges(party)), strict=True))
            for party in (sender, cluster)
        )
        return (
            {key: span for key, span in zip(keys.tolist(), by_sender, strict=True) if span[1]},
            {team: by_cluster[team] for team in np.flatnonzero(self._teams(cluster)).tolist()},
        )

    def _teams(self, cluster: Ints) -> NDArray[np.bool_]:
        """Which clusters have enough explicit labels to speak for all of their members."""
        clusters, labelled = int(cluster.max()) + 1, cluster[self.explicit]
        once_each = np.unique(self.sender[self.explicit], return_index=True)[1]
        is_team = np.bincount(labelled, minlength=clusters) >= TEAM_LABELS
        is_team &= np.bincount(labelled[once_each], minlength=clusters) >= TEAM_SENDERS
        is_team[0] = False
        return is_team

    def _overruled(self, party: Ints) -> NDArray[np.bool_]:
        lowest, highest = self._ranges(party)
        return (highest[party] > 0) & ((self.level < lowest[party]) | (self.level > highest[party]))

    def _ranges(self, party: Ints) -> tuple[Ints, Ints]:
        lowest, highest = np.full(party.max() + 1, LEVELS), np.zeros(party.max() + 1, np.int64)
        np.minimum.at(lowest, party[self.explicit], self.level[self.explicit])
        np.maximum.at(highest, party[self.explicit], self.level[self.explicit])
        return lowest, highest
