from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ..models.settings import Settings
from .corpora import corpus_options
from .inputs import printable
from .options import options

if TYPE_CHECKING:
    from ..evaluation.playback import Mailboxes
    from ..evaluation.results import Section
    from ..evaluation.study import Study


@click.command()
@partial(corpus_options, labelled=True)
@click.option(
    "--output",
    default="report",
    show_default=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder for report.html and report.json.",
)
@click.option("--quick", is_flag=True, help="Leave out the ablation and the papers' experiments.")
@click.option(
    "--retrain",
    is_flag=True,
    help="Train priors on this mail, in folds. It happens anyway if the prior has seen this mail.",
)
@options(Settings, "settings")
def command(
    corpora: "dict[str, Mailboxes]",
    inboxes: list[Path],
    output: Path,
    quick: bool,
    retrain: bool,
    settings: Settings,
) -> None:
    """Compare the rankers on real mail, and write a report. Each PATH is a corpus of its own.

    An inbox NAME.mbox that has labels in NAME.json is scored on what is still open in it.
    """
    from ..evaluation import papers, report, sections
    from ..evaluation.inboxes import section
    from ..evaluation.study import Study

    if not report.can_plot():
        click.echo("The report will have no charts. For them: pip install '.[evaluate]'", err=True)
    output.mkdir(parents=True, exist_ok=True)
    study = Study(corpora, settings, retrain, lambda step: click.echo(printable(step), err=True))
    parts = [sections.comparison(study, corpus) for corpus in study.corpora]
    parts += [section(inboxes, settings)] if inboxes else []
    for part in parts:
        _show(part)
    if study.retrains:
        _write_priors(study, output)
    if corpora and not quick:
        parts += [sections.ablation(study)] if study.retrains else []
        study.progress("The papers' experiments")
        parts += papers.sections(next(iter(corpora.values())), settings)
    report.write(parts, output)
    click.echo(f"\nThe report is {output / 'report.html'}")


def _show(section: "Section") -> None:
    from ..evaluation.report import text

    table = section.tables[0]
    click.echo(f"\n{printable(section.title)}")
    for name, *cells in (table.columns, *table.rows):
        click.echo(f"{name:<14}" + "".join(f"{text(cell):>18}" for cell in cells))


def _write_priors(study: "Study", output: Path) -> None:
    """With `--prior`, these let anyone score a replay of the held-out mail by other means."""
    from ..evaluation.prior_training import readable

    folds = [fold for corpus in study.corpora for fold in corpus.folds]
    for number, fold in enumerate(folds, 1):
        users = "".join(f"{truth.events[0].user}\n" for truth in fold)
        (output / f"fold-{number}.users.txt").write_text(users, encoding="utf-8")
        (output / f"fold-{number}.prior.json").write_text(readable(study.prior(fold)), "utf-8")
