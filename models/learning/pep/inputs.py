"""What the trainer learns from: a user's network and their recent messages."""

from dataclasses import dataclass

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

TOKEN_SPACE = 1 << 14
MAX_EXAMPLES = 1_500


@dataclass(frozen=True)
class Network:
    """The personal social network: `count[k]` messages went from `source[k]` to `target[k]`.

    Both index `addresses`, whose first is the owner. No edge is a loop or is listed twice.
    """

    addresses: list[str]
    source: NDArray[np.int64]
    target: NDArray[np.int64]
    count: NDArray[np.int64]


class Example(Struct, array_like=True, gc=False):
    """A received message, reduced to the paper's basic features."""

    sender: str
    time: float
    tokens: bytes
    """Distinct hashed tokens below `TOKEN_SPACE`, as little-endian uint16."""
    level: int = 0
    """1 to 5, or 0 while nothing is known."""
    explicit: bool = False
    """The user gave the level. Otherwise it is derived from what they did."""
