"""PageRank and Level-Sensitive PageRank: one random walk along the mail, with different restarts.

A walker at a contact who has sent nothing restarts, as in networkx.
"""

import numpy as np

from .arrays import Floats, matrix, total
from .network import Network

PAGERANK_ALPHA = 0.15
DIRECT_RELAYS = 250
"""Up to so many contacts who both send and receive, solving is quicker than iterating."""
TOLERANCE = 1e-10


class Walk:
    """The paper's matrix X: from each contact to their recipients, by message count."""

    def __init__(self, network: Network) -> None:
        self.contacts = n = len(network.addresses)
        source, target = network.source, network.target
        sent = total(source, network.count.astype(float), n)
        chance = network.count / sent[source]
        self._step = matrix(target, source, chance, (n, n))
        is_relay = (sent > 0) & (np.bincount(target, minlength=n) > 0)
        self._relays = np.flatnonzero(is_relay)
        self._among_relays: Floats | None = None
        if len(self._relays) <= DIRECT_RELAYS:
            row, inner = is_relay.cumsum() - 1, is_relay[source] & is_relay[target]
            self._among_relays = np.zeros((len(self._relays),) * 2)
            self._among_relays[row[target[inner]], row[source[inner]]] = chance[inner]

    def pagerank(self, start: Floats | None = None) -> Floats:
        """Each contact's score. `start` is a guess, such as the last result."""
        guess = None if start is None else start[:, None] / start.sum()
        return self._stationary(np.ones((self.contacts, 1)), PAGERANK_ALPHA, guess)[:, 0]

    def lspr(self, mass: Floats, alpha: float) -> Floats:
        """Equation 1 from each contact's label mass by level, with each row summing to one.

        A level with no label is 0 everywhere. Contacts whom no label reaches get the mean of the
        other rows, which is also added as a last row for unknown senders.
        """
        scores = np.zeros((self.contacts + 1, mass.shape[1]))
        labelled = np.flatnonzero(mass.any(axis=0))
        if not len(labelled):
            return scores + 1 / mass.shape[1]
        scores[:-1, labelled] = self._stationary(mass[:, labelled], alpha, None)
        sums = scores @ np.ones(mass.shape[1])
        unreached = sums == 0
        scores /= (sums + unreached)[:, None]
        scores[unreached] = ~unreached @ scores / np.count_nonzero(~unreached)
        return scores

    def _stationary(self, restart: Floats, alpha: float, guess: Floats | None) -> Floats:
        ones = np.ones(self.contacts)
        restart = restart / (ones @ restart)
        if self._among_relays is None:
            scores = restart if guess is None else guess
            while True:
                moved = (1 - alpha) * (self._step @ scores)
                moved += (1 - ones @ moved) * restart
                if np.abs(moved - scores).sum() < TOLERANCE:
                    return moved
                scores = moved
        # Visits solve v = restart + (1 - α) Xᵀ v, in which only relays depend on each other.
        relays, visits = self._relays, restart.copy()
        visits[relays] = 0
        arriving = restart[relays] + (1 - alpha) * (self._step @ visits)[relays]
        system = np.eye(len(relays)) - (1 - alpha) * self._among_relays
        visits[relays] = np.linalg.solve(system, arriving)
        visits = restart + (1 - alpha) * (self._step @ visits)
        return visits / (ones @ visits)
