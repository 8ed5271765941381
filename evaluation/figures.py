"""The figures: how well lists foretold what each user went on to do."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from math import log2
from statistics import fmean

import numpy as np
from sklearn.metrics import roc_auc_score

from .truth import Moment, Truth

NAMES = ("next_mrr", "next_top3", "backlog_ndcg", "arrival_auc")
TOP = 100
ANSWERS_FOR_AUC = 20
NEW_USER_MESSAGES = 50
RESAMPLES = 1_000


@dataclass
class Tally:
    """One ranker's results on one mailbox."""

    truth: Truth
    places: dict[int, float] = field(default_factory=dict)
    """For each answer, by the index of the event before it, where its conversation stood."""
    backlog: list[float] = field(default_factory=list)
    arrivals: dict[int, float] = field(default_factory=dict)
    chases: list[float] = field(default_factory=list)

    def judge(self, moment: Moment, replies: Sequence[str], follow_ups: Sequence[str] = ()) -> None:
        """Take the topics of a list, best first."""
        order = list(dict.fromkeys(replies[:TOP]))
        if moment.answered_next is not None:
            self.places[moment.index] = _place(order, moment.answered_next)
        if moment.owed:
            self.backlog.append(_ndcg(order, moment.owed))
        if moment.chased_next is not None:
            self.chases.append(_place(list(dict.fromkeys(follow_ups[:TOP])), moment.chased_next))

    def samples(self, name: str) -> list[float]:
        """The values whose mean, over all users, is the figure."""
        return _SAMPLES[name](self)

    def outcomes(self, before: float = float("inf")) -> list[tuple[float, bool]]:
        arrivals = self.truth.arrivals.items()
        return [(self.arrivals.get(i, 0.0), answered) for i, answered in arrivals if i < before]

    def end_of_start(self) -> int:
        """The index of the user's 50th received message."""
        received = [i for i, message in self.truth.mail.items() if message.type == "received"]
        return max(received[:NEW_USER_MESSAGES], default=0)


def auc(outcomes: Sequence[tuple[float, bool]], least: int = 1) -> list[float]:
    """One value, or none if there are too few answers, or nothing else."""
    labels = [label for _, label in outcomes]
    if not least <= sum(labels) < len(labels):
        return []
    return [float(roc_auc_score(labels, [score for score, _ in outcomes]))]


def _early_mrr(tally: Tally) -> list[float]:
    end = tally.end_of_start()
    return [1 / place for index, place in tally.places.items() if index <= end]


_SAMPLES: dict[str, Callable[[Tally], list[float]]] = {
    "next_mrr": lambda t: [1 / place for place in t.places.values()],
    "next_top3": lambda t: [float(place <= 3) for place in t.places.values()],
    "backlog_ndcg": lambda t: t.backlog,
    "arrival_auc": lambda t: auc(t.outcomes(), ANSWERS_FOR_AUC),
    "follow_up_mrr": lambda t: [1 / place for place in t.chases],
    "first_50_mrr": _early_mrr,
    "first_50_auc": lambda t: auc(t.outcomes(t.end_of_start() + 1)),
}


def figure(tallies: Sequence[Tally], name: str) -> float | None:
    samples = [sample for tally in tallies for sample in tally.samples(name)]
    return fmean(samples) if samples else None


def interval(
    tallies: Sequence[Tally], name: str, minus: Sequence[Tally] = ()
) -> tuple[float, float] | None:
    """The middle 95% of the figure, or of its lead over `minus`, when users are resampled."""
    drawn = np.random.default_rng(0).integers(len(tallies), size=(RESAMPLES, len(tallies)))

    def resampled(group: Sequence[Tally]) -> np.ndarray:
        totals = np.array([(sum(s), len(s)) for s in (tally.samples(name) for tally in group)])
        sums, counts = totals[drawn].sum(1).T
        return sums[counts > 0] / counts[counts > 0]

    means = resampled(tallies) - (resampled(minus) if minus else 0)
    if len(tallies) < 2 or not len(means):
        return None
    low, high = np.percentile(means, [2.5, 97.5])
    return float(low), float(high)


def _place(order: list[str], topic: str) -> float:
    return order.index(topic) + 1 if topic in order else float("inf")


def _ndcg(order: list[str], relevant: set[str]) -> float:
    gains = [1 / log2(place + 2) for place in range(10)]
    found = sum(gain for gain, topic in zip(gains, order, strict=False) if topic in relevant)
    return found / sum(gains[: len(relevant)])
