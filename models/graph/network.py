"""A user's network, as the arrays that its metrics are computed from."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Network:
    """The personal social network: `count[k]` messages went from `source[k]` to `target[k]`.

    Both index `addresses`, whose first is the owner. No edge is a loop or is listed twice.
    """

    addresses: list[str]
    source: NDArray[np.int64]
    target: NDArray[np.int64]
    count: NDArray[np.int64]
