from pathlib import Path
from typing import TYPE_CHECKING

import click

from ..models.settings import Settings
from .corpora import corpus_options

if TYPE_CHECKING:
    from ..evaluation.playback import Mailboxes


@click.command()
@corpus_options
@click.option(
    "--output", required=True, type=click.Path(dir_okay=False, path_type=Path), help="A JSON file."
)
def command(corpora: "dict[str, Mailboxes]", output: Path) -> None:
    """Train a prior for the `adaptive` ranker on this mail. It holds no word or address."""
    from ..evaluation.prior_training import LEFT_OUT, NEED_TRAINER, readable, train_prior
    from ..evaluation.recording import record
    from ..evaluation.truth import Truth

    training = not NEED_TRAINER <= LEFT_OUT
    recordings = [
        record(Truth(events), Settings(), training)
        for mailboxes in corpora.values()
        for events in mailboxes.values()
    ]
    output.parent.mkdir(parents=True, exist_ok=True)
    output.write_text(readable(train_prior(recordings)), encoding="utf-8")
    answers = sum(len(recording.truth.answered) for recording in recordings)
    click.echo(f"Trained on {len(recordings)} mailboxes and {answers:,} answers: {output}")
