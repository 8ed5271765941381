"""A feature: its name, its computation and the sentences that explain it to a user."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

S = TypeVar("S")


@dataclass(frozen=True)
class Feature(Generic[S]):
    group: str
    name: str
    compute: Callable[[S], Any]
    raises: str | Callable[[S], str | None] | None = None
    lowers: str | Callable[[S], str | None] | None = None

    def reason(self, situation: S, value: float, raised: bool) -> str | None:
        """Why it moved the score that way. A fixed sentence holds only for a positive value."""
        sentence = self.raises if raised else self.lowers
        if callable(sentence):
            return sentence(situation)
        return sentence if value > 0 else None


def named(features: Collection[Feature[S]], names: Collection[str]) -> list[Feature[S]]:
    by_name = {feature.name: feature for feature in features}
    return [by_name[name] for name in names]
