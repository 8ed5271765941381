"""Containers that remember what changed in them, so that only that is written back."""

from collections.abc import Mapping
from functools import cache
from itertools import islice
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

K = TypeVar("K")
V = TypeVar("V")


class Table(dict[K, V]):
    """Rows in the order of their last `put`. Past `limit`, the oldest eighth is dropped.

    Write only through `put` and `drop`. Replaying `changed` on a copy gives the same rows in the
    same order, which is why a reloaded mailbox behaves like one that stayed in memory.
    """

    __slots__ = ("changed", "limit")

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self.changed: dict[K, V | None] = {}

    def put(self, key: K, row: V) -> None:
        changed = self.changed
        if key in changed:
            del changed[key]
        if key in self:
            del self[key]
        self[key] = changed[key] = row
        if len(self) > self.limit:
            for old in list(islice(self, self.limit // 8 + 1)):
                self.drop(old)

    def drop(self, key: K) -> V | None:
        row = self.pop(key, None)
        if row is not None:
            self.changed[key] = None
        return row

    def replay(self, changes: Mapping[K, V | None]) -> None:
        if not self and None not in changes.values():
            self.update(changes)  # type: ignore[arg-type]
            return
        for key, row in changes.items():
            self.pop(key, None)
            if row is not None:
                self[key] = row


@cache
def _zeros(size: int) -> NDArray[np.float32]:
    """Shared by all users who have learned nothing yet."""
    return np.frombuffer(bytes(4 * size), np.float32)


class Weights:
    """A long vector that changes a few places at a time."""

    __slots__ = ("_touched", "values")
    _STORED = np.dtype([("place", "<u2"), ("value", "<f4")])

    def __init__(self, size: int) -> None:
        self.values = _zeros(size)
        self._touched: NDArray[np.bool_] | None = None

    def add(self, places: NDArray[np.intp], step: float | NDArray[np.float64]) -> None:
        if self._touched is None:
            self._touched = np.zeros(len(self.values), np.bool_)
        self._own()[places] += step
        self._touched[places] = True

    def changes(self) -> bytes:
        touched, self._touched = self._touched, None
        return b"" if touched is None else self._pack(touched.nonzero()[0])

    def snapshot(self) -> bytes:
        return self._pack(self.values.nonzero()[0])

    def replay(self, changes: bytes) -> None:
        if changes:
            stored = np.frombuffer(changes, self._STORED)
            self._own()[stored["place"]] = stored["value"]

    def _own(self) -> NDArray[np.float32]:
        if not self.values.flags.writeable:
            self.values = self.values.copy()
        return self.values

    def _pack(self, places: NDArray[np.intp]) -> bytes:
        stored = np.empty(len(places), self._STORED)
        stored["place"], stored["value"] = places, self.values[places]
        return stored.tobytes()
