"""An item's text. It is stored as a line of JSON for each value, which a list takes as it is."""

from datetime import date, datetime
from typing import NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from ..contract.events import Category, Kind, Need

_encode = msgspec.json.Encoder().encode_lines
_decode = msgspec.json.Decoder().decode_lines


class Face(NamedTuple):
    """What only an event can change. The fields up to `excerpt` are published by these names."""

    id: str = ""
    kind: Kind = "reply"
    contact: str = ""
    subject: str = ""
    time: datetime | str = ""
    need: Need | None = None
    due: date | str | None = None
    category: Category = "person"
    thread: str = ""
    contact_name: str | None = None
    ref: str | None = None
    link: str | None = None
    excerpt: str | None = None
    via: str = ""
    headline: str = ""
    """The reason that names its need."""
    reasons: tuple[str, ...] = ()
    """Why its message got its score."""


CONTACT, EXCERPT, HEADLINE, REASONS = map(
    Face._fields.index, ("contact", "excerpt", "headline", "reasons")
)


def page_of(key: int) -> str:
    return f"item{key:016x}"


def pages_of(keys: NDArray[np.uint64]) -> list[str]:
    digits = keys.astype(">u8").tobytes().hex(" ", 8)
    return f" {digits}".replace(" ", " item").split() if digits else []


def encode(face: Face) -> bytes:
    return _encode((*face[:REASONS], *face.reasons))[:-1]


def decode(data: bytes) -> Face:
    """Times are left as text."""
    values = _decode(data)
    return Face(*values[:REASONS], reasons=tuple(values[REASONS:]))


def id_of(data: bytes) -> str:
    return _decode(data.partition(b"\n")[0])[0]
