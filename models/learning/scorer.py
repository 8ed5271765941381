"""Scores a message by the prior, and says why."""

from functools import cache
from math import copysign

import numpy as np

from . import arrival, chasing
from .context import Context
from .feature import Feature, named
from .prior import Floats, Net, Prior, load

WORTH_TELLING = 0.1
WORDING_WEIGHT = 1.0
HABIT_WEIGHT = 5.0
USUAL_SPREAD = 0.15
"""The prior knows senders whose rate is this near the user's own. Few in its mail are further."""
BULK = -2.0
SET_BY_HAND = {"cold": -3.0, "suspect": -6.0, "calendar": -1.5}
"""Log-odds for kinds of mail that our public corpora do not have."""

Scored = tuple[float, list[str]]
"""Log-odds, and the reasons for them."""


class Scorer:
    def __init__(self, prior: Prior) -> None:
        self.prior = prior
        self._arrival = named(arrival.FEATURES, prior.arrival.inputs)
        self._chasing = named(chasing.FEATURES, prior.follow_up.inputs)

    def received(self, context: Context, wording: float) -> Scored:
        """Whether the user will answer. `wording` is what their own word counts say."""
        values = [feature.compute(context) for feature in self._arrival]
        output, pulls = _run(self.prior.arrival.net, values)
        score = output + adjustment(context, wording)
        raised = score > context.base_logit
        reasons = _reasons(self._arrival, context, values, pulls, raised)
        habit = _habit(context)
        if habit and (record := arrival.record(context, habit > 0)) and record not in reasons:
            reasons.insert(0, record)
        if abs(wording) > 0.4 and (wording > 0) == raised:
            reasons.insert(2, f"You {'often' if raised else 'seldom'} answer mail worded like this")
        return score, reasons[:3]

    def sent(self, context: Context) -> Scored:
        """Whether the user will chase it."""
        values = [feature.compute(context) for feature in self._chasing]
        output, pulls = _run(self.prior.follow_up.net, values)
        score = output + _unusual(chasing.chased_share(context))
        return score, _reasons(self._chasing, context, values, pulls, True)


@cache
def scorer_of(path: str | None) -> Scorer:
    """That of the prior in a file, or of the shipped one."""
    return Scorer(load(path))


def _run(net: Net, values: list[float]) -> tuple[float, Floats]:
    x, units, outputs = net.run(np.array(values, np.float64))
    return outputs.item(), net.pulls(x, units)


def adjustment(context: Context, wording: float) -> float:
    """The log-odds that are added to the prior's."""
    mail = context.mail
    declared = BULK if mail.bulk or mail.generated else 0.0
    kind = min(declared, SET_BY_HAND.get(mail.category, 0.0))
    return kind + _habit(context) + WORDING_WEIGHT * wording


def _habit(context: Context) -> float:
    """A sender whom the user nearly always answers, or never, though they answer much else."""
    return _unusual(context.sender_rate - context.base)


def _unusual(apart: float) -> float:
    """Log-odds for the part of a rate that lies beyond what the prior has seen."""
    return HABIT_WEIGHT * copysign(max(0.0, abs(apart) - USUAL_SPREAD), apart)


def _reasons(
    features: list[Feature[Context]],
    context: Context,
    values: list[float],
    pulls: Floats,
    raised: bool,
) -> list[str]:
    """Sentences for the features that pulled the score furthest, up or down: one for a group."""
    against = -pulls if raised else pulls
    furthest = against.argsort()[:12]
    reasons: dict[str, str] = {}
    for index, pull in zip(furthest.tolist(), against.take(furthest).tolist(), strict=True):
        if pull > -WORTH_TELLING or len(reasons) == 3:
            break
        feature = features[index]
        if feature.group not in reasons and (
            reason := feature.reason(context, values[index], raised)
        ):
            reasons[feature.group] = reason
    return list(reasons.values())
