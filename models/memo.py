"""A cache for functions of short strings, for which `lru_cache` is too slow on a hit."""

from collections.abc import Callable
from typing import TypeVar

V = TypeVar("V")
MAX_ENTRIES = 60_000
MAX_KEY = 100


class _Memo(dict[str, V]):
    def __init__(self, compute: Callable[[str], V]) -> None:
        self._compute = compute

    def __missing__(self, key: str) -> V:
        value = self._compute(key)
        if len(key) <= MAX_KEY:
            if len(self) >= MAX_ENTRIES:
                self.clear()
            self[key] = value
        return value


def memoised(compute: Callable[[str], V]) -> Callable[[str], V]:
    return _Memo(compute).__getitem__
