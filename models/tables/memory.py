"""All that is kept of one user, as bounded tables, and the patches that store it."""

from collections.abc import Iterable
from typing import Self

from msgspec import Struct

from ..learning.pep.inputs import MAX_EXAMPLES, Example
from .rows import (
    Contact,
    Conversation,
    Forecast,
    Head,
    Known,
    Node,
    Owner,
    Pending,
    Quality,
    Waiting,
)
from .table import Table, Weights

WORD_WEIGHTS = 4_096
FEATURE_WEIGHTS = 256
ONLY = 0
"""The key in tables that hold one row."""
OWN_BOUND = 1 << 62
"""The limit of tables whose owners choose what to drop."""


class Patch(Struct, omit_defaults=True):
    """Changed rows by table, with None for a dropped row. A snapshot is a patch of everything."""

    head: Head
    owner: dict[int, Owner | None] | None = None
    rules: dict[str, tuple[str, float] | None] | None = None
    seen: dict[int, int | None] | None = None
    early: dict[int, list[tuple[str, float]] | None] | None = None
    merged: dict[str, str | None] | None = None
    named: dict[int, str | None] | None = None
    nodes: dict[str, Node | None] | None = None
    edges: dict[int, int | None] | None = None
    contacts: dict[str, Contact | None] | None = None
    known: dict[int, Known | None] | None = None
    topics: dict[int, int | None] | None = None
    conversations: dict[int, Conversation | None] | None = None
    replies: dict[int, Waiting | None] | None = None
    follow_ups: dict[int, Waiting | None] | None = None
    pending: dict[int, Pending | None] | None = None
    rates: dict[int, tuple[float, float] | None] | None = None
    examples: dict[int, Example | None] | None = None
    forecast: dict[int, Forecast | None] | None = None
    written: dict[str, int | None] | None = None
    expert_weights: dict[int, list[float] | None] | None = None
    quality: dict[int, Quality | None] | None = None
    weights: bytes = b""


TABLES = Patch.__struct_fields__[1:-1]


class Memory:
    def __init__(self) -> None:
        self.head = Head()
        self.owner = Table[int, Owner](1)
        self.rules = Table[str, tuple[str, float]](10_000)
        self.seen = Table[int, int](OWN_BOUND)
        self.early = Table[int, list[tuple[str, float]]](2_000)
        self.merged = Table[str, str](2_000)
        self.named = Table[int, str](4_000)
        self.nodes = Table[str, Node](OWN_BOUND)
        self.edges = Table[int, int](OWN_BOUND)
        self.contacts = Table[str, Contact](4_000)
        self.known = Table[int, Known](4_000)
        self.topics = Table[int, int](4_000)
        self.conversations = Table[int, Conversation](2_500)
        self.replies = Table[int, Waiting](OWN_BOUND)
        self.follow_ups = Table[int, Waiting](OWN_BOUND)
        self.pending = Table[int, Pending](1_000)
        self.rates = Table[int, tuple[float, float]](6_000)
        self.examples = Table[int, Example](MAX_EXAMPLES)
        self.forecast = Table[int, Forecast](1)
        self.written = Table[str, int](1_000)
        self.expert_weights = Table[int, list[float]](120)
        self.quality = Table[int, Quality](1)
        self.weights = Weights(WORD_WEIGHTS + FEATURE_WEIGHTS)
        self._tables: dict[str, Table] = {name: getattr(self, name) for name in TABLES}

    @classmethod
    def restore(cls, patches: Iterable[Patch]) -> Self:
        """From a snapshot and the changes since, in order."""
        memory = cls()
        for patch in patches:
            memory.head = patch.head
            memory.weights.replay(patch.weights)
            for name, table in memory._tables.items():
                if rows := getattr(patch, name):
                    table.replay(rows)
        return memory

    @property
    def size(self) -> int:
        return sum(map(len, self._tables.values()))

    def changes(self) -> Patch:
        """The rows changed since the last call. They are shared, so encode them at once."""
        patch = Patch(self.head, weights=self.weights.changes())
        for name, table in self._tables.items():
            if table.changed:
                setattr(patch, name, table.changed)
                table.changed = {}
        return patch

    def snapshot(self) -> Patch:
        patch = Patch(self.head, weights=self.weights.snapshot())
        for name, table in self._tables.items():
            if table:
                setattr(patch, name, dict(table))
        return patch
