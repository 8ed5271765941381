"""The MOSR paper's comparison of rankers (sections 6.2, 6.4 and 6.5)."""

import random
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from itertools import accumulate
from math import isnan

from ...models.contract.events import Message
from ...models.settings import Settings
from ..playback import Mailboxes
from ..results import Cell, Plot, Section, Series, Table
from .days import DISTANCES
from .periods import ENRON, Period, periods_of
from .scoring import (
    MEAN_OF_SHUFFLES,
    MOSR,
    RANDOM,
    UNSORTED,
    Score,
    by_user,
    mean_loss,
    mean_ndcg,
)
from .stationarity import stationarity
from .statistics import signed_rank_p, verdict
from .trial import Trial

DELTAS = (0, 10, 50, 99)
LAMBDAS = (0.5, 0.8, 0.9, 0.99)
SHARES_KEPT = (0.5, 0.25)
DRAWS = 2

PROTOCOL = (
    "For each day on which a user wrote, the candidates are ranked before the first message. "
    "The loss is equation 5, against the order in which people were written to. NDCG gives a gain "
    "of 1 to each candidate who was written to, on the days when some were and some were not. "
    "Ties go to the more recent candidate. "
    "The paper scores MOSR's weighted ranks without sorting them. That changes the loss whatever "
    "the order is, as the averaged shuffles show."
)


def mosr_sections(mailboxes: Mailboxes, settings: Settings) -> list[Section]:
    trial = Trial(mailboxes, settings)
    if not trial.days:
        return [Section("The MOSR paper", "Skipped: it needs sent mail, and there is none.")]
    periods = periods_of(trial.days)
    scores = {period: trial.scores(period) for period in periods}
    skipped = " and ".join(period.name for period in ENRON if period not in periods)
    note = f" Skipped {skipped}: this mail does not cover those dates." if skipped else ""
    return [
        Section(
            "The MOSR paper: rankers",
            PROTOCOL + note,
            [_comparison(period, scores[period]) for period in periods],
            [plot for period in periods for plot in _by_day(period, scores[period])],
        ),
        Section(
            "The MOSR paper: δ, λ and social distance",
            "All rankers have the same candidates, so δ cannot change which expert wins a day.",
            [table for period in periods for table in _sweeps(trial, period)],
        ),
        _down_sampling(mailboxes, settings, scores),
        stationarity(trial.days, scores, settings),
    ]


def _comparison(period: Period, scores: list[Score]) -> Table:
    users = by_user(scores).values()

    def against_mosr(figure: Callable[..., float | None], ranker: str, sign: int) -> list[Cell]:
        pairs = [(figure(days, MOSR), figure(days, ranker)) for days in users]
        p = signed_rank_p(a - b for a, b in pairs if a is not None and b is not None)
        ours, theirs = (sign * (figure(scores, name) or 0) for name in (MOSR, ranker))
        return [figure(scores, ranker), p, "" if ranker == MOSR else verdict(ours, theirs, p)]

    written = sum(len(score.day.truth) for score in scores)
    found = sum(len(set(score.day.truth) & set(score.day.people)) for score in scores)
    return Table(
        str(period),
        ["Ranker", "Loss", "p (loss)", "MOSR's is lower", "NDCG", "p (NDCG)", "MOSR's is higher"],
        [
            [ranker, *against_mosr(mean_loss, ranker, 1), *against_mosr(mean_ndcg, ranker, -1)]
            for ranker in scores[0].loss
        ],
        f"Means over {len(scores):,} days of {len(users)} users. {found / written:.0%} of the "
        "people written to were candidates. p is a Wilcoxon test against MOSR, paired by user."
        + ("" if "MS-LR" in scores[0].loss else " MS-LR and MS-ADA had no replies to learn from."),
    )


def _by_day(period: Period, scores: list[Score]) -> list[Plot]:
    def running(figures: Callable[[Score], dict[str, float]], less_random: bool) -> list[Series]:
        series = []
        for ranker in scores[0].loss:
            if ranker in (UNSORTED, MEAN_OF_SHUFFLES):
                continue
            daily: dict[str, float] = defaultdict(float)
            for score in sorted(scores, key=lambda score: score.day.date):
                value = figures(score)[ranker] - less_random * figures(score)[RANDOM]
                daily[score.day.date.isoformat()] += 0 if isnan(value) else value
            series.append(Series(ranker, list(daily), list(accumulate(daily.values()))))
        return series

    name = period.name
    return [
        Plot(f"{name}: loss", "Day", "Cumulative loss", running(lambda s: s.loss, False)),
        Plot(f"{name}: loss less random's", "Day", "Cumulative", running(lambda s: s.loss, True)),
        Plot(f"{name}: NDCG", "Day", "Cumulative NDCG", running(lambda s: s.ndcg, False)),
    ]


def _sweeps(trial: Trial, period: Period) -> list[Table]:
    settings = trial.settings
    by_delta = [trial.scores(period, replace(settings, mosr_delta=delta)) for delta in DELTAS]
    rows: list[list[Cell]] = []
    for distance in DISTANCES:
        for rate in LAMBDAS:
            scores = trial.scores(
                period, replace(settings, mosr_distance=distance, mosr_lambda=rate)
            )
            figures = [f(scores, name) for f in (mean_loss, mean_ndcg) for name in (MOSR, RANDOM)]
            rows.append([distance, str(rate), *figures])
    return [
        Table(
            f"{period.name}: loss by δ",
            ["Ranker", *(f"δ = {delta}" for delta in DELTAS)],
            [[name, *(mean_loss(each, name) for each in by_delta)] for name in by_delta[0][0].loss],
        ),
        Table(
            f"{period.name}: MOSR by distance and λ",
            ["Distance", "λ", "Loss", "Random's loss", "NDCG", "Random's NDCG"],
            rows,
        ),
    ]


def _down_sampling(
    mailboxes: Mailboxes, settings: Settings, whole: dict[Period, list[Score]]
) -> Section:
    samples = {period: {1.0: scores} for period, scores in whole.items()}
    for share in SHARES_KEPT:
        for draw in range(DRAWS):
            trial = Trial(_thinned(mailboxes, share, draw), settings)
            for period, by_share in samples.items():
                by_share.setdefault(share, []).extend(trial.scores(period))
    figures = {"Loss": mean_loss, "NDCG": mean_ndcg}
    tables = [
        Table(
            f"{period.name}: by the share of messages kept",
            ["Ranker", *(f"{name}, {share:.0%}" for name in figures for share in by_share)],
            [
                [
                    ranker,
                    *(f(scores, ranker) for f in figures.values() for scores in by_share.values()),
                ]
                for ranker in whole[period][0].loss
            ],
        )
        for period, by_share in samples.items()
    ]
    text = (
        f"Messages are dropped at random and everything runs again, {DRAWS} times for each share."
    )
    return Section("The MOSR paper: down-sampling", text, tables)


def _thinned(mailboxes: Mailboxes, share: float, draw: int) -> Mailboxes:
    thinned: Mailboxes = {}
    for user, events in mailboxes.items():
        rng = random.Random(f"{user} {draw}")
        thinned[user] = [e for e in events if not isinstance(e, Message) or rng.random() < share]
    return thinned
