"""Fits one stage of the prior: a linear model plus one hidden layer, under any loss."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit

from ..models.learning.prior import CLIP, Floats, Input, Stage

Loss = Callable[[Floats], tuple[float, Floats]]
"""From the outputs, one row for each example, to the loss and its gradient."""

DIGITS = 4


@dataclass(frozen=True)
class Shape:
    outputs: int = 1
    hidden: int = 0
    decay: float = 1e-4
    """The L2 penalty on direct weights."""
    hidden_decay: float = 1e-3
    steps: int = 120


def log_loss(log_odds: Floats, labels: Floats, weights: Floats) -> tuple[float, Floats]:
    loss = weights @ (np.logaddexp(0, log_odds) - labels * log_odds)
    return float(loss), weights * (expit(log_odds) - labels)


def list_loss(scores: Floats, starts: NDArray[np.intp], targets: Floats) -> tuple[float, Floats]:
    """The cross-entropy of a softmax over each list. A list's targets sum to its weight."""
    sizes = np.diff(starts, append=len(scores))
    shifted = scores - np.repeat(np.maximum.reduceat(scores, starts), sizes)
    log_share = shifted - np.repeat(np.log(np.add.reduceat(np.exp(shifted), starts)), sizes)
    mass = np.repeat(np.add.reduceat(targets, starts), sizes)
    return float(-targets @ log_share), mass * np.exp(log_share) - targets


def fit(names: Sequence[str], values: Floats, loss: Loss, shape: Shape) -> Stage:
    mean = values.mean(0).round(DIGITS)
    # The floor keeps a rare flag from becoming a large input.
    scale = np.maximum(values.std(0), 0.2).round(DIGITS)
    x = np.clip((values - mean) / scale, -CLIP, CLIP)
    x = np.column_stack([x, np.ones(len(x))]).astype(np.float32)
    width, outputs, hidden = x.shape[1], shape.outputs, shape.hidden
    first_size = width * (outputs + hidden)

    def layers(parameters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        first, second = parameters[:first_size], parameters[first_size:]
        return first.reshape(width, outputs + hidden), second.reshape(hidden, outputs)

    decay = np.full(first_size + hidden * outputs, shape.hidden_decay)
    layers(decay)[0][:, :outputs] = shape.decay
    layers(decay)[0][-1] = 1e-6

    def objective(parameters: Floats) -> tuple[float, Floats]:
        first, second = layers(parameters.astype(np.float32))
        sums = x @ first
        active = np.maximum(sums[:, outputs:], 0)
        value, slope = loss((sums[:, :outputs] + active @ second).astype(np.float64))
        slope = slope.astype(np.float32)
        back = np.column_stack([slope, (slope @ second.T) * (active > 0)])
        gradient = np.concatenate([(x.T @ back).ravel(), (active.T @ slope).ravel()])
        return value + float(decay @ parameters**2) / 2, gradient + decay * parameters

    start = np.random.default_rng(0).normal(0, 0.1, len(decay))
    layers(start)[0][:, :outputs] = 0
    best = minimize(objective, start, jac=True, method="L-BFGS-B", options={"maxiter": shape.steps})
    first, second = (layer.round(DIGITS).tolist() for layer in layers(best.x))
    return Stage(
        inputs={
            name: Input(float(mean[i]), float(scale[i]), first[i][:outputs], first[i][outputs:])
            for i, name in enumerate(names)
        },
        bias=first[-1][:outputs],
        hidden_bias=first[-1][outputs:],
        hidden_weights=second,
    )


def predict(stage: Stage, values: Floats) -> Floats:
    return stage.net.run(values).outputs
