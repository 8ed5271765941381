"""Smaller forms of the records that a broker can find too large."""

from collections.abc import Callable

import msgspec
from msgspec.structs import replace

from ...models.contract.ranking import Ranking

LEAST_BYTES = 2_000
"""A topic that refuses so little is set up wrongly, and cutting would only hide that."""
KEPT_KEY_BYTES = 500
KEPT_VALUE_BYTES = 100_000
TRUNCATED = ("truncated", b"true")


class Outgoing(msgspec.Struct, gc=False):
    topic: str
    key: bytes | None
    value: bytes | None
    partition: int | None = None
    headers: list[tuple[str, bytes]] = []
    cut: "Callable[[Outgoing], Outgoing] | None" = None

    @property
    def size(self) -> int:
        return len(self.key or b"") + len(self.value or b"")

    def smaller(self) -> "Outgoing | None":
        """About half of it, or None if it can give up no more."""
        less = self.cut(self) if self.cut and self.size > LEAST_BYTES else self
        return less if less.size < self.size else None


def cut_list(record: Outgoing) -> Outgoing:
    """The better half of each kind of item. `waiting` still tells how many there are."""
    ranking = Ranking.model_validate_json(record.value or b"")
    kept: set[int] = set()
    for kind in {item.kind for item in ranking.items}:
        places = [place for place, item in enumerate(ranking.items) if item.kind == kind]
        kept.update(places[: len(places) // 2])
    ranking.items = [ranking.items[place] for place in sorted(kept)]
    return replace(record, value=ranking.model_dump_json().encode())


def cut_dead_letter(record: Outgoing) -> Outgoing:
    """Its beginning, which is enough to tell what it was. It can no longer be sent again."""
    key, value = record.key, record.value
    return replace(
        record,
        key=key and key[:KEPT_KEY_BYTES],
        value=value and value[: min(len(value) // 2, KEPT_VALUE_BYTES)],
        headers=list(dict([*record.headers, TRUNCATED]).items()),
    )
