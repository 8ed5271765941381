"""The personal graph in memory: who wrote to whom, how often and when last."""

from collections import defaultdict

import numpy as np
from msgspec import field
from numpy.typing import NDArray

from ..settings import Settings
from ..tables.rows import Row
from .network import Network

MAX_NODES = 25_000
MAX_EDGES = 100_000
OWNER = 0

# An edge is two integers: source and target in its key, count and day of last use in its value.
ID_BITS = 32
ID_MASK = (1 << ID_BITS) - 1
DAY_BITS = 22
DAY_MASK = (1 << DAY_BITS) - 1

Ints = NDArray[np.int64]


class PackedEdges(Row):
    addresses: list[str] = field(default_factory=list)
    keys: bytes = b""
    values: bytes = b""


class Edges:
    """An edge runs from each message's sender to each of its recipients."""

    def __init__(self, me: str, packed: PackedEdges, settings: Settings) -> None:
        self._ids = {address: node for node, address in enumerate(packed.addresses or [me])}
        keys, values = (
            np.frombuffer(part, "<i8").tolist() for part in (packed.keys, packed.values)
        )
        self._edges: dict[int, int] = dict(zip(keys, values, strict=True))
        self._settings = settings
        self._links: dict[int, set[int]] | None = None
        self._oldest = 0

    def age(self, oldest_day: int) -> None:
        """Edges that were last used before this day no longer count."""
        if oldest_day != self._oldest:
            self._oldest, self._links = oldest_day, None

    def add(self, sender: str, recipients: list[str], day: int) -> None:
        ids, edges, lasts = self._ids, self._edges, self._settings.edge_days
        source = ids.setdefault(sender, len(ids))
        for recipient in recipients:
            if recipient != sender:
                target = ids.setdefault(recipient, len(ids))
                key = source << ID_BITS | target
                value = edges.get(key, 0)
                used = value & DAY_MASK
                count = value >> DAY_BITS if day - used <= lasts else 0
                edges[key] = (count + 1) << DAY_BITS | (day if day > used else used)
                if self._links is not None:
                    self._link(source, target, self._links)

    def network(self) -> Network:
        addresses, keys, values = self._current()
        return Network(addresses, keys >> ID_BITS, keys & ID_MASK, values >> DAY_BITS)

    def pack(self) -> PackedEdges:
        addresses, keys, values = self._current()
        return PackedEdges(addresses, keys.astype("<i8").tobytes(), values.astype("<i8").tobytes())

    def two_paths(self, person: str) -> int:
        """How many people are linked to both the user and `person`."""
        node, links = self._ids.get(person), self._linked()
        return len(links[OWNER] & links[node]) if node is not None and node in links else 0

    def distances(self, people: list[str]) -> list[int]:
        """The fewest links from the user to each of `people`, or 0 where there is no path."""
        links = self._linked()
        found: dict[int, int] = {}
        frontier, steps = {OWNER}, 0
        while frontier:
            found |= dict.fromkeys(frontier, steps)
            frontier = set().union(*(links[node] for node in frontier)) - found.keys()
            steps += 1
        return [found.get(self._ids.get(person, -1), 0) for person in people]

    def _current(self) -> tuple[list[str], Ints, Ints]:
        """The edges that count, in order of key, with their nodes numbered afresh."""
        keys = np.fromiter(self._edges, np.int64, len(self._edges))
        values = np.fromiter(self._edges.values(), np.int64, len(keys))
        kept = (values & DAY_MASK >= self._oldest).nonzero()[0]
        while True:
            used = np.zeros(len(self._ids), bool)
            used[OWNER] = used[keys[kept] >> ID_BITS] = used[keys[kept] & ID_MASK] = True
            if len(kept) <= MAX_EDGES and used.sum() <= MAX_NODES:
                break
            # The user's own edges go last, and the least used first: a flood displaces itself.
            worth = np.lexsort((values[kept], keys[kept] >> ID_BITS == OWNER))
            kept = kept[worth[len(kept) // 8 + 1 :]]
        kept = kept[keys[kept].argsort()]
        number, addresses = used.cumsum() - 1, list(self._ids)
        keys = number[keys[kept] >> ID_BITS] << ID_BITS | number[keys[kept] & ID_MASK]
        return [addresses[node] for node in used.nonzero()[0].tolist()], keys, values[kept]

    def _linked(self) -> dict[int, set[int]]:
        """MOSR's undirected graph. It follows from the edges, so it is built when first needed."""
        if self._links is None:
            self._links = defaultdict(set)
            for key in self._edges:
                self._link(key >> ID_BITS, key & ID_MASK, self._links)
        return self._links

    def _link(self, one: int, other: int, links: dict[int, set[int]]) -> None:
        """Equation 4, which may hold in either direction."""
        there, back = self._count(one, other), self._count(other, one)
        k1, k2 = self._settings.mosr_k1, self._settings.mosr_k2
        if there + back >= (self._settings.mosr_k3 or 1) and (
            (there >= k1 and back >= k2) or (back >= k1 and there >= k2)
        ):
            links[one].add(other)
            links[other].add(one)
        elif other in links.get(one, ()):
            links[one].discard(other)
            links[other].discard(one)

    def _count(self, source: int, target: int) -> int:
        value = self._edges.get(source << ID_BITS | target, 0)
        return value >> DAY_BITS if value & DAY_MASK >= self._oldest else 0
