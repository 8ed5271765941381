"""Scores a message on arrival, and corrects the prior with what this user then does."""

from functools import cache
from math import exp, sqrt
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from ..tables.memory import WORD_WEIGHTS, Memory
from ..tables.rows import Contact, Pending
from . import arrival, departure
from .feature import Feature, named
from .pep.inputs import TOKEN_SPACE
from .prior import Floats, Prior
from .situation import Arrival, Departure, Situation

S = TypeVar("S", bound=Situation)

FEATURE_STEP = 0.0005
WORD_STEP = 0.2
SENDER_STEP = 0.15
WORTH_TELLING = 0.1
FOREGONE = -4.5
"""Ignoring mail with lower log-odds than this is no news."""
BULK = -2.0
"""Log-odds for mail whose headers say that a program sent it. Our public mail has none of it."""
_WORD_PLACE = np.arange(TOKEN_SPACE) % WORD_WEIGHTS


class Verdict(NamedTuple):
    score: float
    """The log-odds of an answer."""
    reasons: list[str]
    prior: float
    features: bytes
    """With `prior`, what `learn` needs once the outcome is known."""


def sigmoid(log_odds: float) -> float:
    return 1 / (1 + exp(-max(log_odds, -30.0)))


class Learner:
    def __init__(self, memory: Memory, prior: Prior) -> None:
        self._memory, self._prior = memory, prior
        self._arrival, self._departure, self._places = _layout(
            tuple(prior.arrival.inputs), tuple(prior.follow_up.inputs)
        )

    @property
    def _personal(self) -> NDArray[np.float32]:
        return self._memory.weights.values[WORD_WEIGHTS : WORD_WEIGHTS + len(self._places)]

    def arrive(self, situation: Arrival) -> Verdict:
        if self._memory.head.prior != self._prior.identity:
            self._start_over()
        values = [feature.compute(situation) for feature in self._arrival]
        x, outputs, slopes = self._prior.arrival.net.run(np.array(values, np.float64))
        personal = self._personal.astype(np.float64)
        bulk = _is_bulk(situation)
        prior = outputs.item() + bulk * BULK
        words = self._words(_word_places(situation.tokens))
        surprise = situation.contact.surprise
        score = prior + float(x.dot(personal)) + words + surprise

        raised = score > situation.base_logit
        reasons = _reasons(self._arrival, situation, values, x * (slopes + personal), raised)
        if abs(surprise) > 0.5 and (surprise > 0) == raised:
            record = arrival.record(situation, raised)
            if record and record not in reasons:
                reasons.insert(0, record)
        if abs(words) > 0.5 and (words > 0) == raised:
            reasons.insert(2, f"You {'often' if raised else 'seldom'} answer mail worded like this")
        if bulk and not raised:
            reasons.insert(0, "Sent automatically")
        return Verdict(score, reasons[:3], prior, x.astype(np.float16).tobytes())

    def depart(self, situation: Departure) -> tuple[float, list[str]]:
        """The log-odds that the user chases a sent message, and the reasons."""
        values = [feature.compute(situation) for feature in self._departure]
        x, outputs, slopes = self._prior.follow_up.net.run(np.array(values, np.float64))
        return outputs.item(), _reasons(self._departure, situation, values, x * slopes, True)

    def learn(
        self, pending: Pending, sender: Contact, tokens: bytes, target: float, weight: float
    ) -> None:
        """One step down the log loss. Outcomes settle in bursts, so each is scored afresh."""
        if not (pending.features and tokens) or (not target and pending.score < FOREGONE):
            return
        x = np.frombuffer(pending.features, np.float16).astype(np.float64)
        places = _word_places(tokens)
        score = pending.score + float(x @ self._personal) + self._words(places)
        error = target - sigmoid(score + sender.surprise)
        sender.surprise += SENDER_STEP * error
        error *= weight
        self._memory.weights.add(self._places, FEATURE_STEP * error * x)
        self._memory.weights.add(places, WORD_STEP * error / sqrt(len(places)))

    def _words(self, places: NDArray[np.intp]) -> float:
        return float(np.add.reduce(self._memory.weights.values.take(places))) / sqrt(len(places))

    def _start_over(self) -> None:
        """Corrections to another prior's features would land on the wrong ones here."""
        memory = self._memory
        places = WORD_WEIGHTS + memory.weights.values[WORD_WEIGHTS:].nonzero()[0]
        memory.weights.add(places, -memory.weights.values[places].astype(np.float64))
        for key, pending in list(memory.pending.items()):
            pending.features = b""
            memory.pending.put(key, pending)
        memory.head.prior = self._prior.identity


@cache
def _layout(
    arriving: tuple[str, ...], departing: tuple[str, ...]
) -> tuple[list[Feature[Arrival]], list[Feature[Departure]], NDArray[np.intp]]:
    """A prior's features, and the places of a user's weights for the first kind."""
    places = WORD_WEIGHTS + np.arange(len(arriving))
    return named(arrival.FEATURES, arriving), named(departure.FEATURES, departing), places


def _word_places(tokens: bytes) -> NDArray[np.intp]:
    return _WORD_PLACE.take(np.frombuffer(tokens, np.uint16))


def _is_bulk(arrival: Arrival) -> bool:
    """A notice or a newsletter, as opposed to a list where people talk."""
    mail, headers = arrival.mail, arrival.mail.headers
    if mail.is_generated:
        return True
    if mail.list_id:
        return arrival.crowd <= arrival.addressed
    return "list-unsubscribe" in headers or headers.get("precedence") in ("bulk", "junk")


def _reasons(
    features: list[Feature[S]], situation: S, values: list[float], pulls: Floats, raised: bool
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
            reason := feature.reason(situation, values[index], raised)
        ):
            reasons[feature.group] = reason
    return list(reasons.values())
