"""A study's results, arranged as the sections of the report."""

from collections.abc import Sequence
from statistics import fmean

import numpy as np

from .figures import NAMES, Tally, figure, interval
from .folds import Corpus
from .prior_training import GROUPS, LEFT_OUT
from .results import Cell, Plot, Section, Series, Table
from .study import NEWEST_FIRST, Study

BINS = [0, 0.01, 0.03, 0.1, 0.2, 0.35, 0.5, 0.7, 1.0]
_FIGURES = (
    "next_mrr and next_top3: just before the user answers, how high is that conversation? "
    "backlog_ndcg: at the end of a day, are the conversations still to be answered in the top "
    "ten? arrival_auc: on arrival, does the probability tell mail that gets an answer?"
)


def comparison(study: Study, corpus: Corpus) -> Section:
    results = study.compare(corpus)
    ours = results["adaptive"]
    answers = sum(len(tally.places) for tally in ours)
    ranked = {name: tallies for name, tallies in results.items() if name != "newest"}
    orders = [f"{name}: {order}" for (of, name), order in study.orders.items() if of == corpus.name]
    study.progress(f"Headers only on {corpus.name}")
    headers_only = study.adaptive(corpus, bodies=False)
    calibration = _calibration(ours)
    extra = ("first_50_mrr", "first_50_auc")
    return Section(
        corpus.name,
        f"{len(ours)} mailboxes and {answers:,} answers. {corpus.method} {_FIGURES}",
        [
            Table(
                "Rankers",
                ["ranker", *NAMES],
                [_row(name, tallies) for name, tallies in ranked.items()],
                f"Each baseline has the order that did best on this mail. {'. '.join(orders)}.",
            ),
            Table(
                "95% intervals, from resampling users",
                ["ranker", *NAMES],
                [[n, *(_span(interval(t, f)) for f in NAMES)] for n, t in ranked.items()],
            ),
            Table(
                "95% intervals of adaptive's lead",
                ["over", *NAMES],
                [
                    [name, *(_span(interval(ours, f, minus=tallies)) for f in NAMES)]
                    for name, tallies in ranked.items()
                    if name != "adaptive"
                ],
            ),
            Table(
                "Each user",
                ["user", "answers", *NAMES, *(f"newest {name}" for name in NAMES[:3])],
                [
                    [t.truth.events[0].user, len(t.places), *_row("", [t])[1:], *_row("", [n])[1:4]]
                    for t, n in zip(ours, results[NEWEST_FIRST], strict=True)
                ],
            ),
            Table(
                "Headers only",
                ["adaptive", *NAMES],
                [_row("with bodies", ours), _row("without", headers_only)],
            ),
            Table(
                "A new user's first 50 messages",
                ["ranker", *extra],
                [
                    _row(name, tallies, extra)
                    for name, tallies in results.items()
                    if name != "newest"
                ],
            ),
            Table(
                "Follow-ups",
                ["ranker", "follow_up_mrr", "chases"],
                [
                    [
                        *_row(name, results[name], ["follow_up_mrr"]),
                        sum(len(t.chases) for t in ours),
                    ]
                    for name in ("adaptive", "mosr", "newest")
                ],
                "Just before the user writes again after a day's silence, how high is it?",
            ),
            calibration,
        ],
        [
            Plot(
                "Mean reciprocal rank of the next answer",
                "",
                "next_mrr",
                [Series("", list(ranked), [figure(t, "next_mrr") or 0 for t in ranked.values()])],
                "bar",
            ),
            _reliability(calibration),
        ],
    )


def ablation(study: Study) -> Section:
    """The prior is retrained with each group of features taken out, or put in."""
    variants = {"as shipped": LEFT_OUT}
    for group in GROUPS:
        variants[f"{'with' if group in LEFT_OUT else 'without'} {group}"] = LEFT_OUT ^ {group}
    tables: list[Table] = []
    for corpus in study.corpora:
        rows: list[list[Cell]] = []
        for name, without in variants.items():
            study.progress(f"Ablation on {corpus.name}: {name}")
            rows.append(_row(name, study.adaptive(corpus, without)))
        tables.append(Table(corpus.name, ["features", *NAMES], rows))
    return Section("Ablation", "The prior is retrained, in the same folds, for each row.", tables)


def _row(label: str, tallies: Sequence[Tally], names: Sequence[str] = NAMES) -> list[Cell]:
    return [label, *(figure(tallies, name) for name in names)]


def _span(bounds: tuple[float, float] | None) -> str | None:
    return bounds and f"{bounds[0]:.3f} to {bounds[1]:.3f}"


def _calibration(tallies: Sequence[Tally]) -> Table:
    chances, answered = np.array([o for t in tallies for o in t.outcomes()]).reshape(-1, 2).T
    bins = np.digitize(chances, BINS[1:-1])
    rows: list[list[Cell]] = [
        [
            f"{BINS[index]} to {BINS[index + 1]}",
            int((bins == index).sum()),
            fmean(chances[bins == index]),
            fmean(answered[bins == index]),
        ]
        for index in np.unique(bins)
    ]
    error = abs(np.bincount(bins, chances - answered)).sum() / max(1, len(bins))
    columns = ["probability", "messages", "foretold", "answered"]
    return Table(
        "Calibration on arrival", columns, rows, f"Expected calibration error {error:.4f}."
    )


def _reliability(calibration: Table) -> Plot:
    foretold, answered = ([float(row[c] or 0) for row in calibration.rows] for c in (2, 3))
    lines = [Series("adaptive", foretold, answered), Series("perfect", [0.0, 1.0], [0.0, 1.0])]
    return Plot("Calibration on arrival", "probability", "share answered", lines)
