"""Format 1 as it was stored: a compressed snapshot of tables, and then patches to them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from msgspec import Struct, convert, msgpack
from zstandard import ZstdDecompressor

WORD_WEIGHTS = 4_096
_WEIGHT = np.dtype([("place", "<u2"), ("value", "<f4")])


class Head(Struct, array_like=True):
    sequence: int
    last_event_id: str | None
    clock: float
    started: float
    leap: float
    leap_message: int
    horizon: float
    day: int
    window_end: float
    windows: int
    untrained: bool
    prior: int
    next_node: int
    received: int
    sent: int
    answers: int
    labels: int
    last_sent: float
    last_active: float
    sittings: int
    delay: float
    answered_place: int
    answered_times: list[float]


class Owner(Struct, array_like=True):
    aliases: list[str]
    domains: list[str]
    timezone: str
    job_levels: dict[str, int]
    same_person: dict[str, str]
    names: list[str]
    time: float


class Contact(Struct, array_like=True):
    touched: float
    received: int
    sent: int
    replies: int
    last_received: float
    last_sent: float
    inflow: float
    outflow: float
    unreturned: int
    outcomes: int
    """A leading 1, then one bit for each of their latest settled messages: 1 if answered."""
    delay: float
    regard: float
    surprise: float
    conciseness: float
    recent_received: list[int]
    recent_sent: list[int]


class Known(Struct, array_like=True):
    conversation: int
    sender: str
    time: float
    sole_recipient: str


class Waiting(Struct, array_like=True):
    message: int
    id: str
    contact: str
    subject: str
    time: float
    due: float
    expires: float
    score: float
    reasons: list[str]
    earlier_score: float
    count: int
    received_before: int
    sent_before: int
    sittings_before: int
    level: int
    label: int
    starred: bool
    snoozed: bool
    says_re: bool
    asks: bool
    courtesy: bool


def decompress(data: bytes) -> bytes:
    """As a stream, since these frames do not state their size."""
    return ZstdDecompressor().decompressobj().decompress(data)


class Tables:
    def __init__(self, log: Sequence[bytes]) -> None:
        self._rows: dict[str, dict[Any, Any]] = {}
        weights = np.zeros(1 << 16, np.float32)
        for data in [decompress(log[0]), *log[1:]]:
            patch = msgpack.decode(data)
            self.head = convert(patch.pop("head"), Head)
            changed = np.frombuffer(patch.pop("weights", b""), _WEIGHT)
            weights[changed["place"]] = changed["value"]
            for name, changes in patch.items():
                rows = self._rows.setdefault(name, {})
                for key, row in changes.items():
                    rows.pop(key, None)
                    if row is not None:
                        rows[key] = row
        self.word_weights = weights[:WORD_WEIGHTS]

    def rows(self, name: str, row: Any = Any) -> dict[Any, Any]:
        """A table's rows, in the order in which they were last written."""
        return convert(self._rows.get(name, {}), dict[Any, row])
