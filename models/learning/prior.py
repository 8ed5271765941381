"""The shipped prior: weights over features that hold no word or address."""

from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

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
        return Net(self)


class Net:
    """A stage as arrays. It takes one row of feature values, or many."""

    def __init__(self, stage: Stage) -> None:
        inputs, outputs, hidden = stage.inputs.values(), len(stage.bias), len(stage.hidden_bias)
        self._mean = np.array([each.mean for each in inputs])
        self._scale = np.array([each.scale for each in inputs])
        self._low, self._high = np.full(len(inputs), -CLIP), np.full(len(inputs), CLIP)
        direct = np.array([each.weights for each in inputs]).reshape(len(inputs), outputs)
        into = np.array([each.hidden for each in inputs]).reshape(len(inputs), hidden)
        out = np.array(stage.hidden_weights).reshape(hidden, outputs)
        # The direct weights ride along as units that are never cut off, to save a product.
        self._first = np.column_stack([direct, into])
        self._bias = np.array(stage.bias + stage.hidden_bias)
        self._floor = np.array([-np.inf] * outputs + [0.0] * hidden)
        self._second = np.concatenate([np.eye(outputs), out])
        self._paths = (self._first * self._second[:, -1]).T.copy()

    def run(self, values: Floats) -> "Run":
        x = values - self._mean
        x /= self._scale
        np.maximum(np.minimum(x, self._high, out=x), self._low, out=x)
        units = x.dot(self._first)
        units += self._bias
        np.maximum(units, self._floor, out=units)
        return Run(x, units, units.dot(self._second))

    def pulls(self, x: Floats, units: Floats) -> Floats:
        """How far each value moves the last output, for a `Run` or some rows of one."""
        return x * np.heaviside(units - self._floor, 0.0).dot(self._paths)


class Run(NamedTuple):
    x: Floats
    """The standardised values."""
    units: Floats
    outputs: Floats


class Prior(msgspec.Struct, dict=True):
    trained_on: list[str]
    """A hash of each mailbox's address, so that an evaluation can tell which it has seen."""
    arrival: Stage
    """Will this message be answered? One output, in log-odds."""
    waiting: Stage
    """For an open item: how its log-odds have changed since."""
    follow_up: Stage
    """If nobody answers this sent message, will the user chase it?"""


@cache
def load(path: str | None = None) -> Prior:
    """The prior in a file, or the shipped one."""
    file = Path(path) if path else Path(__file__).with_name("prior.json")
    prior = msgspec.json.decode(file.read_bytes(), type=Prior)
    for stage in (prior.arrival, prior.waiting, prior.follow_up):
        _ = stage.net  # so that weights of the wrong shape fail here
    return prior
