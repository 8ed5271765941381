"""Trains the prior from recordings of real mailboxes."""

from collections.abc import Collection, Sequence
from typing import Any

import msgspec
import numpy as np

from ..models.learning import arrival, departure
from ..models.learning.feature import Feature
from ..models.learning.prior import Floats, Prior, Stage
from ..models.mail.text import digest
from ..models.rankers import standing
from .fitting import Shape, fit, list_loss, log_loss, predict
from .recording import Recording

LEFT_OUT = frozenset({"mosr", "social importance", "clusters and LSPR", "svm"})
"""Groups of features that do not help on unseen mailboxes, as the ablation shows."""
NEED_TRAINER = frozenset({"social importance", "clusters and LSPR", "svm"})
GROUPS = [
    group
    for group in dict.fromkeys(f.group for f in (*arrival.FEATURES, *standing.FEATURES))
    if group != "arrival"
]

ARRIVAL = Shape(hidden=16, decay=1e-2, hidden_decay=5e-3)
STANDING = Shape(outputs=2, hidden=12, decay=3e-3, hidden_decay=1.5e-2, steps=80)
FOLLOW_UP = Shape(decay=1e-3)
NEGATIVES_KEPT = 1 / 3
HEADERS_ONLY_SHARE = 0.15
BACKLOG_WEIGHT = 0.7
PROBABILITY_WEIGHT = 10.0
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
        standing=_standing_stage(recordings, first, without),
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
    names = _kept(departure.FEATURES, without)
    columns = columns_of(departure.FEATURES, names)
    rows = [
        (recording.departures[index][columns], chased, mailbox_weight(recording))
        for recording in recordings
        for index, chased in recording.truth.chased.items()
        if index in recording.departures
    ]
    return _fit_chance(names, rows, FOLLOW_UP) if rows else Stage({}, [-3.0], [], [])


def _standing_stage(
    recordings: Sequence[Recording], first: Stage, without: Collection[str]
) -> Stage:
    """One output learns the order within each judged list, the other the change in log-odds."""
    names = _kept(standing.FEATURES, without)
    place = {feature.name: index for index, feature in enumerate(standing.FEATURES)}
    first_columns = columns_of(arrival.FEATURES, first.inputs)
    blocks: list[Floats] = []
    lessons: list[Floats] = []
    for recording in recordings:
        truth, weight = recording.truth, mailbox_weight(recording)
        arrived = np.array(list(recording.arrivals.values()))[:, first_columns]
        score = dict(zip(recording.arrivals, predict(first, arrived)[:, 0].tolist(), strict=True))
        for snapshot in recording.snapshots:
            values, now = snapshot.values.copy(), snapshot.index
            values[:, place["score"]] = [score[chain[-1]] for chain in snapshot.messages]
            values[:, place["earlier_score"]] = [
                max([standing.NO_EARLIER, *(score[index] for index in chain[:-1])])
                for chain in snapshot.messages
            ]
            topics = np.array([truth.topics[chain[-1]] for chain in snapshot.messages])
            target = np.zeros(len(values))
            if moment := truth.moments.get(now):
                following, owed = topics == moment.answered_next, np.isin(topics, list(moment.owed))
                target += following / max(1, following.sum())
                target += BACKLOG_WEIGHT * owed / max(1, owed.sum())
            will = [any(truth.answered.get(i, 0) > now for i in c) for c in snapshot.messages]
            at_work = np.array([chain[-1] in truth.arrivals for chain in snapshot.messages])
            calibrates = snapshot.sampled * at_work * (values[:, place["just_came"]] == 0)
            blocks.append(values)
            lessons.append(np.column_stack([target * weight, will, calibrates * weight]))

    values = np.concatenate(blocks)
    starts = np.cumsum([0, *map(len, blocks[:-1])])
    targets, labels, weights = np.concatenate(lessons).T.copy()
    targets /= targets.sum() or 1
    weights *= PROBABILITY_WEIGHT / (weights.sum() or 1)

    def loss(outputs: Floats) -> tuple[float, Floats]:
        chance = log_loss(values[:, place["score"]] + outputs[:, 0], labels, weights)
        order = list_loss(outputs[:, 1], starts, targets)
        return chance[0] + order[0], np.column_stack([chance[1], order[1]])

    return fit(names, values[:, columns_of(standing.FEATURES, names)], loss, STANDING)
