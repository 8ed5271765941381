"""The PEP paper's experiment: basic features (BF) against those and the social ones (BF+)."""

from dataclasses import dataclass, replace
from statistics import median_low

import numpy as np

from ...models.contract.events import Event
from ...models.graph.arrays import Ints
from ...models.graph.network import Network
from ...models.learning.pep.directory import contact_keys
from ...models.learning.pep.social import Sample, Social
from ...models.learning.pep.svm import Design, fit
from ...models.learning.pep.tuning import held_out_errors, split, tune
from ...models.mailbox import Mailbox
from ...models.settings import Settings
from ...models.tables.rows import Example
from ..playback import Mailboxes, play
from ..results import Cell, Plot, Section, Series, Table
from .statistics import signed_rank_p, verdict

TRAINING_SHARE = 0.7
LABEL_COUNTS = (30, 60, 90, 120, 150)
# In order of preference, since the first of equals wins.
C_VALUES = (1.0, 10.0, 0.1, 100.0, 0.01, 1_000.0, 0.001)
ALPHAS = (0.15, 0.1, 0.2, 0.05, 0.25)
FOLDS = 10
BF, BF_PLUS, CONSTANT = SYSTEMS = ("BF", "BF+", "Constant")
TITLE = "The PEP paper"


@dataclass(frozen=True)
class Split:
    """A user's labelled mail. The network and the training labels are as they were at the split."""

    network: Network
    training: list[Example]
    test: list[Example]


@dataclass(frozen=True)
class Errors:
    """One user's test messages: their levels, and each system's absolute errors."""

    level: Ints
    by_system: dict[str, Ints]


def pep_section(mailboxes: Mailboxes, settings: Settings) -> Section:
    splits = [split_in_time(user, events, settings) for user, events in mailboxes.items()]
    usable = [s for s in splits if s and len(s.training) >= max(LABEL_COUNTS)]
    if not usable:
        return Section(TITLE, f"Skipped: no user has {max(LABEL_COUNTS)} labels to train on.")
    by_user = [_errors(each) for each in usable]
    results = {count: [errors[count] for errors in by_user] for count in LABEL_COUNTS}
    tested = [example for each in usable for example in each.test]
    commonest = np.bincount([example.level for example in tested])
    text = (
        f"{len(usable)} users have enough labels. The first {TRAINING_SHARE:.0%} of each one's "
        "labelled mail gives the network and a random set of labels, and the other "
        f"{len(tested):,} messages are the test. Of their levels, "
        f"{sum(not e.explicit for e in tested) / len(tested):.0%} are derived from behaviour and "
        f"{commonest.max() / len(tested):.0%} are level {commonest.argmax()}, so the figures do "
        f"not compare with the paper's. C and α are chosen by {FOLDS}-fold cross-validation. The "
        "constant guess is the median of the training labels."
    )
    averages = {
        "Micro MAE": (_micro, "Every message counts the same."),
        "Macro MAE": (_macro, "Every user counts the same."),
        "MAE by level": (
            _by_level,
            "Every true level counts the same. The paper has no such mean.",
        ),
    }
    section = Section(TITLE, text)
    for name, (average, note) in averages.items():
        series = [
            Series(system, [*map(float, results)], [average(r, system) for r in results.values()])
            for system in SYSTEMS
        ]
        rows: list[list[Cell]] = [[n, *(s.y[k] for s in series)] for k, n in enumerate(results)]
        section.tables.append(Table(name, ["Labels", *SYSTEMS], rows, note))
        section.plots.append(Plot(name, "Labels for each user", "MAE", series))
    section.tables += [_wilcoxon(results, other) for other in (BF, CONSTANT)]
    return section


def split_in_time(user: str, events: list[Event], settings: Settings) -> Split | None:
    """Of the recent labelled mail that a mailbox keeps."""
    if len(events) <= max(LABEL_COUNTS):
        return None
    settings = replace(settings, ranker="newest")
    labelled = _labelled(_after(user, events, settings))
    if not labelled:
        return None
    boundary = labelled[int(len(labelled) * TRAINING_SHARE)].time
    earlier = _after(user, [e for e in events if e.time.timestamp() < boundary], settings)
    training = [example for example in _labelled(earlier) if example.time >= labelled[0].time]
    return Split(earlier.network(), training, [e for e in labelled if e.time >= boundary])


def _after(user: str, events: list[Event], settings: Settings) -> Mailbox:
    box = Mailbox(user, settings)
    for _ in play(box, events):
        pass
    return box


def _labelled(box: Mailbox) -> list[Example]:
    return [example for example in box.examples() if example.level]


def _errors(mail: Split) -> dict[int, Errors]:
    social = Social.of(mail.network)
    drawn = np.random.default_rng(0).permutation(len(mail.training))
    errors = {}
    for count in LABEL_COUNTS:
        examples = [mail.training[row] for row in drawn[:count]] + mail.test
        both = Sample(
            [example.tokens for example in examples],
            social.table.rows(contact_keys([example.sender for example in examples])),
            np.array([example.level for example in examples]),
            np.ones(len(examples)),
        )
        known, truth = both.take(np.arange(count)), both.level[count:]
        social.table.set_cluster_levels(social.mass(known))
        c, alpha = tune(social, known, C_VALUES, ALPHAS, FOLDS)
        basic = _basic(both)
        guesses = {
            BF: _predict(basic, known, _tune_basic(known)),
            BF_PLUS: _predict(social.design(both, social.lspr(known, alpha)), known, c),
            CONSTANT: median_low(known.level.tolist()),
        }
        errors[count] = Errors(truth, {name: abs(truth - guess) for name, guess in guesses.items()})
    return errors


def _basic(sample: Sample) -> Design:
    return Design.of(
        sample.tokens, np.zeros_like(sample.level), 1, np.empty((len(sample.level), 0))
    )


def _tune_basic(known: Sample) -> float:
    features = _basic(known).features
    errors = [
        held_out_errors(features, known, *fold, C_VALUES) for fold in split(known.level, FOLDS)
    ]
    return C_VALUES[int(np.sum(errors, axis=0).argmin())]


def _predict(design: Design, known: Sample, c: float) -> Ints:
    """Fit on the first rows, which are the known ones, and predict the rest."""
    count = len(known.level)
    return fit(design.features[:count], known.level, known.weight, c).predict(
        design.features[count:]
    )


def _pooled(users: list[Errors], system: str) -> Ints:
    return np.concatenate([user.by_system[system] for user in users])


def _micro(users: list[Errors], system: str) -> float:
    return float(_pooled(users, system).mean())


def _macro(users: list[Errors], system: str) -> float:
    return float(np.mean([user.by_system[system].mean() for user in users]))


def _by_level(users: list[Errors], system: str) -> float:
    errors, level = _pooled(users, system), np.concatenate([user.level for user in users])
    return float(np.mean([errors[level == each].mean() for each in np.unique(level)]))


def _wilcoxon(results: dict[int, list[Errors]], other: str) -> Table:
    rows: list[list[Cell]] = []
    for count, users in results.items():
        by_message = signed_rank_p((_pooled(users, BF_PLUS) - _pooled(users, other)).tolist())
        by_user = signed_rank_p(_micro([user], BF_PLUS) - _micro([user], other) for user in users)
        found = verdict(_macro(users, BF_PLUS), _macro(users, other), by_user)
        rows.append([count, by_message, by_user, found])
    return Table(
        f"Wilcoxon signed-rank test of BF+ against {other}",
        ["Labels", "p, by message", "p, by user", "BF+ has the lower error"],
        rows,
        "The last column goes by user, because one user's messages are not independent.",
    )
