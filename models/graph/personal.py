"""The user's personal social network, kept current message by message."""

from collections import defaultdict
from itertools import compress, islice, takewhile
from operator import attrgetter

import numpy as np

from ..learning.pep.inputs import Network
from ..settings import DAY, Settings
from ..tables.memory import Memory
from ..tables.rows import Node

MAX_NODES = 25_000
MAX_EDGES = 100_000
OWNER = 0

# An edge is two integers: source and target in its key, count and day of last use in its value.
_ID_BITS = 32
_ID_MASK = (1 << _ID_BITS) - 1
_DAY_BITS = 22
_DAY_MASK = (1 << _DAY_BITS) - 1


class Graph:
    """An edge runs from each message's sender to each of its recipients."""

    def __init__(self, me: str, memory: Memory, settings: Settings) -> None:
        self._me = me
        self._head, self._nodes, self._edges = memory.head, memory.nodes, memory.edges
        self._settings = settings
        self._links: dict[int, set[int]] | None = None
        self._link_threshold = max(settings.mosr_k1, settings.mosr_k2, settings.mosr_k3, 1)

    def add(self, sender: str, recipients: list[str]) -> None:
        nodes, edges = self._nodes, self._edges
        source = nodes.get(sender) or self._new_node(sender)
        links, threshold = self._links, self._link_threshold
        before = source.recipients
        day = int(self._head.clock // DAY)
        for recipient in recipients:
            if recipient == sender:
                continue
            target = nodes.get(recipient) or self._new_node(recipient)
            key = source.id << _ID_BITS | target.id
            count = (edges.get(key, 0) >> _DAY_BITS) + 1
            edges.put(key, count << _DAY_BITS | day)
            if count == 1:
                source.recipients += 1
                target.senders += 1
                nodes.put(recipient, target)
            if count <= threshold and links is not None:
                self._link(source.id, target.id, links)
        if source.recipients != before:
            nodes.put(sender, source)
        while len(edges) > MAX_EDGES or len(nodes) > MAX_NODES:
            self._remove(list(islice(edges, len(edges) // 8 + 1)))

    def age(self) -> bool:
        """Remove the edges that have gone unused for too long, and say whether there were any."""
        edges = self._edges
        oldest = self._head.clock // DAY - self._settings.edge_days
        stale = list(takewhile(lambda key: edges[key] & _DAY_MASK < oldest, edges))
        if stale:
            self._remove(stale)
        return bool(stale)

    def degrees(self, person: str) -> tuple[float, float]:
        """In-degree and out-degree, each divided by the number of contacts."""
        node, size = self._nodes.get(person), len(self._nodes)
        return (node.senders / size, node.recipients / size) if node else (0.0, 0.0)

    def two_paths(self, person: str) -> int:
        """How many people are linked to both the user and `person`."""
        node, links = self._nodes.get(person), self._linked()
        return len(links[OWNER] & links[node.id]) if node and node.id in links else 0

    def distances(self, people: list[str]) -> list[int]:
        """The fewest links from the user to each of `people`, or 0 where there is no path."""
        links = self._linked()
        found: dict[int, int] = {}
        frontier, steps = {OWNER}, 0
        while frontier:
            found |= dict.fromkeys(frontier, steps)
            frontier = set().union(*(links[node] for node in frontier)) - found.keys()
            steps += 1
        return [found.get(node.id, 0) if node else 0 for node in map(self._nodes.get, people)]

    def network(self) -> Network:
        ids = {OWNER: self._me} | {node.id: address for address, node in self._nodes.items()}
        ordered = sorted(ids)
        keys = np.fromiter(self._edges, np.int64, len(self._edges))
        values = np.fromiter(self._edges.values(), np.int64, len(keys))
        order = keys.argsort()
        keys, index = keys[order], np.array(ordered)
        return Network(
            addresses=[ids[node] for node in ordered],
            source=index.searchsorted(keys >> _ID_BITS),
            target=index.searchsorted(keys & _ID_MASK),
            count=values[order] >> _DAY_BITS,
        )

    def _new_node(self, address: str) -> Node:
        node = Node(OWNER if address == self._me else self._head.next_node)
        self._head.next_node = self._head.next_node % (_ID_MASK >> 1) + 1
        self._nodes.put(address, node)
        return node

    def _remove(self, keys: list[int]) -> None:
        nodes, links = self._nodes, self._links
        touched = {key >> _ID_BITS for key in keys} | {key & _ID_MASK for key in keys}
        is_touched = map(touched.__contains__, map(attrgetter("id"), nodes.values()))
        by_id = {node.id: (address, node) for address, node in compress(nodes.items(), is_touched)}
        for key in keys:
            self._edges.drop(key)
            source, target = key >> _ID_BITS, key & _ID_MASK
            by_id[source][1].recipients -= 1
            by_id[target][1].senders -= 1
            if links is not None and target in links.get(source, ()):
                links[source].discard(target)
                links[target].discard(source)
                self._link(source, target, links)
        for address, node in by_id.values():
            if node.senders or node.recipients:
                nodes.put(address, node)
            else:
                nodes.drop(address)
                if links is not None:
                    links.pop(node.id, None)

    def _linked(self) -> dict[int, set[int]]:
        """MOSR's undirected graph. It follows from the edges, so it is built when first needed."""
        if self._links is None:
            self._links = defaultdict(set)
            for key in self._edges:
                self._link(key >> _ID_BITS, key & _ID_MASK, self._links)
        return self._links

    def _link(self, one: int, other: int, links: dict[int, set[int]]) -> None:
        """Equation 4, which may hold in either direction."""
        there = self._edges.get(one << _ID_BITS | other, 0) >> _DAY_BITS
        back = self._edges.get(other << _ID_BITS | one, 0) >> _DAY_BITS
        k1, k2 = self._settings.mosr_k1, self._settings.mosr_k2
        if there + back >= (self._settings.mosr_k3 or 1) and (
            (there >= k1 and back >= k2) or (back >= k1 and there >= k2)
        ):
            links[one].add(other)
            links[other].add(one)
