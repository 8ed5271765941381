"""MOSR's three criteria (section 4.1), each on a scale of 0 to 1."""

from dataclasses import dataclass
from math import exp, log, log1p

import numpy as np
from numpy.typing import NDArray

from ...settings import Settings

Floats = NDArray[np.float64]


@dataclass(slots=True)
class Candidate:
    """A person whom the user may write to next."""

    person: str
    follow_up: bool
    age: float
    """Seconds since their last message, or since the user's for a follow-up."""
    closeness: float
    conciseness: float


def frequency(sent: int, received: int, settings: Settings) -> float:
    """The logarithm of γ, which itself overflows on a busy day."""
    return settings.mosr_w1 * sent + settings.mosr_w2 * received


def insider_closeness(log_gamma: float, user_level: int, contact_level: int) -> float:
    """log(1 + Φ1), where Φ1 = γ·e^(l_j / 2·l_i)."""
    return _log1p_exp(log_gamma + contact_level / (2 * user_level))


def outsider_closeness(log_gamma: float, distance: int) -> float:
    """log(1 + Φ2), where Φ2 = γ·d."""
    return _log1p_exp(log_gamma + log(distance)) if distance else 0.0


def timeliness(ages: Floats, older_first: NDArray[np.bool_], window: float) -> Floats:
    """Ξ as a share of the window, counted from whichever end the expert prefers."""
    share = np.minimum(ages / window, 1.0)
    return np.where(older_first, share, 1 - share)


def _log1p_exp(x: float) -> float:
    return x + log1p(exp(-x))
