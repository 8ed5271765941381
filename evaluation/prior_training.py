"""Trains the prior from recordings of real mailboxes."""

from collections.abc import Collection, Sequence
from typing import Any

import msgspec
import numpy as np

from ..models.learning import arrival, chasing
from ..models.learning.feature import Feature
from ..models.learning.prior import Floats, Prior, Stage
from ..models.mail.words import digest
from ..models.rankers import waiting
from ..models.rankers.appraisal import UNSCORED
from .fitting import Shape, fit, list_loss, log_loss, predict
from .recording import Recording, Snapshot
from .truth import Truth

LEFT_OUT = frozenset({"mosr", "social importance", "clusters and LSPR", "svm"})
"""Groups of features that do not help on unseen mailboxes, as the ablation shows."""
NEED_TRAINER = frozenset({"social importance", "clusters and LSPR", "svm"})
GROUPS = [
    group
    for group in dict.fromkeys(f.group for f in (*arrival.FEATURES, *waiting.FEATURES))
    if group != "arrival"
]

ARRIVAL = Shape(hidden=16, decay=5e-3, hidden_decay=3e-3)
WAITING = Shape(hidden=12, decay=1e-3, hidden_decay=5e-3, steps=100)
FOLLOW_UP = Shape(decay=1e-3)
NEGATIVES_KEPT = 1 / 3
HEADERS_ONLY_SHARE = 0.15
BACKLOG_WEIGHT = 1.2
PROBABILITY_WEIGHT = 1.5
LEAST_ANSWERS = 20


class TooLittleMail(ValueError):
    pass


def fingerprint(user: str) -> str:
    return f"{digest(user):016x}"[-8:]


def train_prior(recordings: Sequence[Recording], without: Collection[str] = LEFT_OUT) -> Prior:
    recordings = [recording for recording in recordings if recording.arrivals]
    answers = sum(len(recording.truth.answered) for recording in recordings)
    if answers < LEAST_ANSWERS:
        raise TooLittleMail(f"a prior needs {LEAST_ANSWERS} answered messages, not {answers}")
    first = _arrival_stage(recordings, without)
    return Prior(
        trained_on=sorted({fingerprint(r.truth.events[0].user) for r in recordings}),
        arrival=first,
        waiting=_waiting_stage(recordings, first, without),
        follow_up=_follow_up_stage(recordings, without),
    )


def readable(prior: Prior) -> str:
    """The prior as JSON, with one line for each feature."""

    def render(value: Any, depth: int) -> str:
        if not isinstance(value, dict) or depth == 3:
            return msgspec.json.format(msgspec.json.encode(value), indent=0).decode()
        indent = "  " * depth
        lines = (f'{indent}  "{key}": {render(each, depth + 1)}' for key, each in value.items())
        return "{\n" + ",\n".join(lines) + f"\n{indent}}}"

    return render(msgspec.to_builtins(prior), 0) + "\n"


def mailbox_weight(recording: Recording) -> float:
    """A busy mailbox counts for more than a quiet one, but not in proportion."""
    return max(len(recording.truth.answered), LEAST_ANSWERS) ** -0.5


def columns_of(features: Sequence[Feature[Any]], names: Collection[str]) -> list[int]:
    return [index for index, feature in enumerate(features) if feature.name in names]


def _kept(features: Sequence[Feature[Any]], without: Collection[str]) -> list[str]:
    return [feature.name for feature in features if feature.group not in without]


def _fit_chance(names: list[str], rows: list[tuple[Floats, bool, float]], shape: Shape) -> Stage:
    values, labels, weights = (np.array(column, np.float64) for column in zip(*rows, strict=True))
    weights /= weights.sum()

    def loss(outputs: Floats) -> tuple[float, Floats]:
        value, slope = log_loss(outputs[:, 0], labels, weights)
        return value, slope[:, None]

    return fit(names, values, loss, shape)


def _arrival_stage(recordings: Sequence[Recording], without: Collection[str]) -> Stage:
    names = _kept(arrival.FEATURES, without)
    columns = columns_of(arrival.FEATURES, names)
    from_body = np.array([feature.group == "text" for feature in arrival.FEATURES])
    no_body = np.array([feature.name == "no_body" for feature in arrival.FEATURES])
    random = np.random.default_rng(0)
    rows: list[tuple[Floats, bool, float]] = []
    for recording in recordings:
        for index, answered in recording.truth.arrivals.items():
            if index in recording.arrivals and (answered or random.random() < NEGATIVES_KEPT):
                values = recording.arrivals[index]
                weight = mailbox_weight(recording) / (1 if answered else NEGATIVES_KEPT)
                bare = np.where(from_body, no_body, values)
                rows.append((values[columns], answered, weight))
                rows.append((bare[columns], answered, weight * HEADERS_ONLY_SHARE))
    return _fit_chance(names, rows, ARRIVAL)


def _follow_up_stage(recordings: Sequence[Recording], without: Collection[str]) -> Stage:
    names = _kept(chasing.FEATURES, without)
    columns = columns_of(chasing.FEATURES, names)
    rows = [
        (recording.sent[index][columns], chased, mailbox_weight(recording))
        for recording in recordings
        for index, chased in recording.truth.chased.items()
        if index in recording.sent
    ]
    return _fit_chance(names, rows, FOLLOW_UP) if rows else Stage({}, [-3.0], [], [])


def _waiting_stage(
    recordings: Sequence[Recording], first: Stage, without: Collection[str]
) -> Stage:
    """One change in log-odds must give both the chance of an answer and each list's order."""
    names = _kept(waiting.FEATURES, without)
    (place,) = columns_of(waiting.FEATURES, ["score"])
    first_columns = columns_of(arrival.FEATURES, first.inputs)
    blocks: list[Floats] = []
    lessons: list[Floats] = []
    for recording in recordings:
        arrived = np.array(list(recording.arrivals.values()))[:, first_columns]
        scores = predict(first, arrived)[:, 0] + list(recording.adjustments.values())
        score = dict(zip(recording.arrivals, scores.tolist(), strict=True))
        for snapshot in recording.snapshots:
            values = snapshot.values.copy()
            values[:, place] = [max(score.get(i, UNSCORED) for i in m) for m in snapshot.messages]
            blocks.append(values)
            lessons.append(_lesson(recording.truth, snapshot) * mailbox_weight(recording))

    values = np.concatenate(blocks)
    starts = np.cumsum([0, *map(len, blocks[:-1])])
    targets, answered, weights = np.concatenate(lessons).T.copy()
    labels = answered > 0
    targets /= targets.sum() or 1
    weights *= PROBABILITY_WEIGHT / (weights.sum() or 1)

    def loss(outputs: Floats) -> tuple[float, Floats]:
        log_odds = values[:, place] + outputs[:, 0]
        chance = log_loss(log_odds, labels, weights)
        order = list_loss(log_odds, starts, targets)
        return chance[0] + order[0], (chance[1] + order[1])[:, None]

    return fit(names, values[:, columns_of(waiting.FEATURES, names)], loss, WAITING)


def _lesson(truth: Truth, snapshot: Snapshot) -> Floats:
    """For each item: its share of the target, whether it gets an answer, and if that counts."""
    messages, now = snapshot.messages, snapshot.index
    target = np.zeros(len(messages))
    if not snapshot.on_arrival and (moment := truth.moments.get(now)):
        topics = np.array([truth.topics[each[-1]] for each in messages])
        following, owed = topics == moment.answered_next, np.isin(topics, list(moment.owed))
        target += following / max(1, following.sum())
        target += BACKLOG_WEIGHT * owed / max(1, owed.sum())
    will = [any(truth.answered.get(index, 0) > now for index in each) for each in messages]
    at_work = np.array([each[-1] in truth.arrivals for each in messages])
    return np.column_stack([target, will, at_work * (snapshot.on_arrival or snapshot.sampled)])
