from pathlib import Path

import click

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_ROW = "{:16}{:21}{:>6}{:>8}{:>11}{:>8}{:>6}"


@click.command()
@click.argument("event_files", nargs=-1, type=_FILE)
@click.option(
    "--data",
    default="evaluation/data",
    show_default=True,
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The folder that holds text/ and real-labels.tsv.",
)
@click.option(
    "--parakweet", type=_FILE, help="Parakweet's labelled sentences. A fifth is held out."
)
@click.option(
    "--output", required=True, type=click.Path(dir_okay=False, path_type=Path), help="An .npz file."
)
def command(
    event_files: tuple[Path, ...], data: Path, parakweet: Path | None, output: Path
) -> None:
    """Train the reader, and print its figures on examples that it has not seen.

    EVENT_FILES hold the real messages that real-labels.tsv names.
    """
    from threadpoolctl import threadpool_limits

    from ..evaluation.reader import examples, figures
    from ..evaluation.reader.training import train
    from ..models.contract.events import Message
    from .inputs import open_mail

    try:
        taught = list(examples.invented(data / "text"))
        sentences = list(examples.parakweet(parakweet)) if parakweet else []
        taught += [example for example in sentences if example.fold]
        for path in event_files:
            mail = open_mail(
                paths=[path], user=None, job_levels=None, since=None, until=None, flags=False
            )
            messages = (event for event in mail if isinstance(event, Message))
            taught += examples.real(data / "real-labels.tsv", messages)
        with threadpool_limits(1):  # so that the model does not depend on the machine's cores
            model, scores = train(taught)
            measured = [*figures.cross_validated(taught, scores), figures.of_deadlines(taught)]
        output.parent.mkdir(parents=True, exist_ok=True)
        model.save(output)
    except (examples.BadExample, OSError) as error:
        raise click.ClickException(str(error)) from None
    if held_out := [example for example in sentences if not example.fold]:
        measured.append(figures.on_parakweet(model, held_out))
    click.echo(_ROW.format("Score", "Examples", "Cases", "Chance", "Precision", "Recall", "F1"))
    for each in measured:
        shares = (each.sureness, each.precision, each.recall, each.f1)
        cells = ("" if share is None else f"{share:.2f}" for share in shares)
        click.echo(_ROW.format(each.name, each.examples, each.wanted, *cells))
    click.echo(f"Trained on {len(taught):,} messages: {output}")
