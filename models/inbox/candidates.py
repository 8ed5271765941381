"""The candidate sets: conversations that wait for the user, and those that the user waits for."""

import heapq
from collections import defaultdict

from ..tables.memory import Memory
from ..tables.rows import Waiting
from ..tables.table import Table
from .people import domain_of

MAX_WAITING = 1_000


class CandidateSet:
    """One kind of waiting conversation, by conversation key."""

    def __init__(self, table: Table[int, Waiting], memory: Memory) -> None:
        self.table = table
        self._memory = memory

    def add(self, conversation: int, item: Waiting) -> None:
        self.table.put(conversation, item)
        if len(self.table) > MAX_WAITING:
            self._thin()

    def get(self, conversation: int) -> Waiting | None:
        item = self.table.get(conversation)
        return item if item and item.expires >= self._memory.head.clock else None

    def current(self) -> list[Waiting]:
        """What may be listed now, newest first."""
        clock = self._memory.head.clock
        items = [i for i in reversed(self.table.values()) if i.due <= clock <= i.expires]
        if self._memory.rules:
            items = [item for item in items if rule_for(self._memory, item.contact) != "mute"]
        items.sort(key=lambda item: item.time, reverse=True)
        return items

    def expire(self) -> list[Waiting]:
        clock = self._memory.head.clock
        expired = {key: item for key, item in self.table.items() if item.expires < clock}
        for key in expired:
            self.table.drop(key)
        return list(expired.values())

    def _thin(self) -> None:
        """Make room at the cost of whoever has the most waiting, so a flood displaces itself."""
        self.expire()
        by_contact: dict[str, list[int]] = defaultdict(list)
        for key, item in self.table.items():
            if not item.starred and item.label < 4:
                by_contact[item.contact].append(key)
        crowding = {
            key: (len(keys) - place, -self.table[key].score)
            for keys in by_contact.values()
            for place, key in enumerate(keys)
        }
        excess = len(self.table) - MAX_WAITING * 7 // 8
        for key in heapq.nlargest(excess, self.table, key=lambda key: crowding.get(key, (0, 0))):
            self.table.drop(key)


def rule_for(memory: Memory, contact: str) -> str:
    """`vip`, `mute` or `none`. An address's rule overrides its domain's."""
    for sender in (contact, f"@{domain_of(contact)}"):
        rule, _ = memory.rules.get(sender, ("none", 0.0))
        if rule != "none":
            return rule
    return "none"
