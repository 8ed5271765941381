"""The non-stationarity coefficient τ (section 6.3): how far a user's preferences have moved."""

import random
from collections import defaultdict
from collections.abc import Callable
from datetime import date, timedelta
from statistics import median
from typing import Any

import numpy as np
from scipy.stats import linregress

from ...models.rankers.mosr.criteria import Floats
from ...models.settings import Settings
from ..results import Cell, Plot, Section, Series, Table
from .days import Day
from .periods import ENRON, Period
from .scoring import MEAN_OF_SHUFFLES, UNSORTED, Score, by_user, mean_loss, mean_ndcg

UNSTABLE = 1.0
FEWEST_CANDIDATES = 50
FEWEST_USERS = 3
SPAN = timedelta(60)
DATE_PAIRS = {
    "The paper's calm pair": (date(2000, 1, 1), date(2000, 3, 1)),
    "A calm pair in 2001": (date(2001, 3, 1), date(2001, 6, 1)),
    "Across the scandal": (date(2001, 9, 1), date(2001, 12, 1)),
}
METHOD = (
    "τ is the sum of squared differences between two correlation matrices of a user's candidates, "
    "over insider and outsider closeness, length, conciseness, age, 2-paths and reply priority. "
    f"A user needs {FEWEST_CANDIDATES} candidates on each side. Small samples alone raise τ, so "
    "beside it is the τ of the same days dealt to the two sides at random."
)

Side = Callable[[date], bool]


def stationarity(days: list[Day], scores: dict[Period, list[Score]], settings: Settings) -> Section:
    rows: dict[str, dict[date, Floats]] = defaultdict(dict)
    for day in days:
        rows[day.user][day.date] = _criteria(day, settings)
    sides: dict[str, tuple[Side, Side]] = {
        f"{period.name}: training against test": (period.trains, period.tests) for period in scores
    }
    if set(scores) & set(ENRON):
        for name, (one, other) in DATE_PAIRS.items():
            sides[f"{name}: {SPAN.days} days from {one} and {other}"] = _span(one), _span(other)
    section = Section("The MOSR paper: non-stationarity", METHOD)
    section.tables.append(
        Table(
            "τ between two periods",
            ["Periods", "Users", "Median τ", f"Users with τ ≥ {UNSTABLE:g}", "Median τ by chance"],
            [[name, *_summary(_taus(rows, *pair))] for name, pair in sides.items()],
        )
    )
    for period, period_scores in scores.items():
        taus = {user: tau for user, (tau, _) in _taus(rows, period.trains, period.tests).items()}
        _add_trends(section, period, period_scores, taus)
    return section


def tau(one: Floats, other: Floats) -> float:
    return float(((_correlations(one) - _correlations(other)) ** 2).sum())


def _correlations(rows: Floats) -> Floats:
    """Pearson's, but a constant column has 0 with every other."""
    varies = np.ptp(rows, axis=0) > 0
    standard = (rows - rows.mean(axis=0)) * varies / np.where(varies, rows.std(axis=0), 1)
    return standard.T @ standard / len(rows) + np.diag(~varies)


def _criteria(day: Day, settings: Settings) -> Floats:
    priority = {person: 1 / rank for rank, person in enumerate(day.truth, 1)}
    rows = [
        (
            candidate.closeness * known.insider,
            candidate.closeness * (not known.insider),
            known.length,
            candidate.conciseness,
            candidate.age,
            known.two_paths,
            priority.get(candidate.person, 0),
        )
        for candidate, known in zip(
            day.candidates[settings.mosr_distance], day.backgrounds, strict=True
        )
    ]
    return np.array(rows, float).reshape(-1, 7)


def _span(start: date) -> Side:
    return lambda day: start <= day < start + SPAN


def _taus(
    rows: dict[str, dict[date, Floats]], first: Side, second: Side
) -> dict[str, tuple[float, float]]:
    """Each user's τ between two sets of days, and their τ by chance."""
    taus = {}
    for user, by_date in rows.items():
        one, other = (
            [r for day, r in by_date.items() if side(day) and len(r)] for side in (first, second)
        )
        if min(sum(map(len, one)), sum(map(len, other))) >= FEWEST_CANDIDATES:
            dealt = random.Random(user).sample(one + other, len(one + other))
            pairs = (one, other), (dealt[: len(one)], dealt[len(one) :])
            taus[user] = tuple(tau(np.vstack(a), np.vstack(b)) for a, b in pairs)
    return taus


def _summary(taus: dict[str, tuple[float, float]]) -> list[Cell]:
    if not taus:
        return [0, None, None, None]
    real, by_chance = zip(*taus.values(), strict=True)
    return [len(real), median(real), sum(each >= UNSTABLE for each in real), median(by_chance)]


def _add_trends(
    section: Section, period: Period, scores: list[Score], taus: dict[str, float]
) -> None:
    """Figure 7: each user's loss and NDCG against their τ."""
    users = {user: days for user, days in by_user(scores).items() if user in taus}
    rankers = [name for name in scores[0].loss if name not in (UNSORTED, MEAN_OF_SHUFFLES)]
    table = Table(f"{period.name}: slopes against τ", ["Ranker"], [[name] for name in rankers])
    for label, figure in (("Loss", mean_loss), ("NDCG", mean_ndcg)):
        plot = Plot(f"{period.name}: {label} against τ", "τ", label, [], "scatter")
        table.columns += [f"{label} for each unit of τ", f"Its standard error ({label})"]
        for name, row in zip(rankers, table.rows, strict=True):
            points = [
                (taus[u], y) for u, days in users.items() if (y := figure(days, name)) is not None
            ]
            x, y = [x for x, _ in points], [y for _, y in points]
            if len(set(x)) < FEWEST_USERS:
                return
            line: Any = linregress(x, y)
            row += [float(line.slope), float(np.nan_to_num(line.stderr))]
            plot.series.append(Series(name, x, y))
        section.plots.append(plot)
    section.tables.append(table)
