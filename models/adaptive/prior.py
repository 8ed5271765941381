"""The shipped prior: weights over features that hold no word or address."""

from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import msgspec
import numpy as np
from numpy.typing import NDArray

from ..text import digest

Floats = NDArray[np.float64]
CLIP = 5.0


class Input(msgspec.Struct):
    mean: float
    scale: float
    weights: list[float]
    """Straight to each output."""
    hidden: list[float]
    """To each hidden unit."""


class Stage(msgspec.Struct, dict=True):
    """A linear model over standardised features, plus one small layer for their interplay."""

    inputs: dict[str, Input]
    bias: list[float]
    hidden_bias: list[float]
    hidden_weights: list[list[float]]

    @cached_property
    def net(self) -> "Net":
        inputs, outputs = list(self.inputs.values()), len(self.bias)
        return Net(
            mean=np.array([each.mean for each in inputs]),
            scale=np.array([each.scale for each in inputs]),
            direct=np.array([each.weights for each in inputs]).reshape(len(inputs), outputs),
            bias=np.array(self.bias),
            into=np.array([e.hidden for e in inputs]).reshape(len(inputs), len(self.hidden_bias)),
            hidden_bias=np.array(self.hidden_bias),
            out=np.array(self.hidden_weights).reshape(len(self.hidden_bias), outputs),
        )


@dataclass(frozen=True)
class Net:
    mean: Floats
    scale: Floats
    direct: Floats
    bias: Floats
    into: Floats
    hidden_bias: Floats
    out: Floats

    def standardise(self, values: Floats) -> Floats:
        return np.maximum(np.minimum((values - self.mean) / self.scale, CLIP), -CLIP)

    def hidden(self, x: Floats) -> Floats:
        return np.maximum(x @ self.into + self.hidden_bias, 0.0)

    def outputs(self, x: Floats, hidden: Floats) -> Floats:
        return x @ self.direct + hidden @ self.out + self.bias

    def slopes(self, hidden: Floats, output: int) -> Floats:
        """How an output moves with each input, at the point that gave `hidden`."""
        return self.direct[:, output] + ((hidden > 0) * self.out[:, output]) @ self.into.T


class Prior(msgspec.Struct, dict=True):
    trained_on: list[str]
    """A hash of each mailbox's address, so that an evaluation can tell which it has seen."""
    arrival: Stage
    """Will this message be answered? One output, in log-odds."""
    standing: Stage
    """For a waiting conversation: how its log-odds have changed, and its place in the order."""
    follow_up: Stage
    """If nobody answers this sent message, will the user chase it?"""

    @cached_property
    def identity(self) -> int:
        return digest(" ".join(self.arrival.inputs))


@cache
def load(path: str | None = None) -> Prior:
    """The prior in a file, or the shipped one."""
    file = Path(path) if path else Path(__file__).with_name("prior.json")
    prior = msgspec.json.decode(file.read_bytes(), type=Prior)
    for stage in (prior.arrival, prior.standing, prior.follow_up):
        _ = stage.net  # so that weights of the wrong shape fail here
    return prior
