"""The arguments that name mail to read, and the report once it is read."""

import functools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from .options import Command

if TYPE_CHECKING:
    from ..sources import Mail


def _time(text: str) -> datetime:
    try:
        time = datetime.fromisoformat(text)
    except ValueError:
        raise ValueError("write it as 2001-06-30 or 2001-06-30T09:00:00+02:00") from None
    return time if time.tzinfo else time.replace(tzinfo=UTC)


PARAMETERS = (
    click.argument(
        "paths",
        metavar="PATH...",
        nargs=-1,
        required=True,
        type=click.Path(exists=True, allow_dash=True, path_type=Path),
    ),
    click.option("--user", metavar="ADDRESS", help="The owner, where the mail does not say."),
    click.option(
        "--job-levels",
        type=click.Path(exists=True, dir_okay=False, path_type=Path),
        help="A CSV file with the columns Email, and Level or Stage (0 is the top).",
    ),
    click.option("--since", type=_time, metavar="TIME", help="Leave out earlier mail (UTC)."),
    click.option("--until", type=_time, metavar="TIME", help="Stop just before this time (UTC)."),
)


def open_mail(**chosen: Any) -> "Mail":
    """`sources.read`, with a running count on a terminal and its errors as one line."""
    from ..sources import SourceError, read

    try:
        with _counter() as progress:
            return read(**chosen, progress=progress)
    except SourceError as error:
        raise click.ClickException(printable(str(error))) from None


def mail_options(command: Command) -> Command:
    """Give a command `PATH...` and its flags, and pass it the `Mail` as `mail`."""

    @functools.wraps(command)
    def opened(**values: Any) -> Any:
        names = ("paths", "user", "job_levels", "since", "until")
        mail = open_mail(**{name: values.pop(name) for name in names})
        return command(**values, mail=mail)

    for parameter in reversed(PARAMETERS):
        opened = parameter(opened)
    return opened


def report(mail: "Mail") -> None:
    """Say on standard error what was left out, and exit with status 1 if any of it was at fault."""
    if mail.skipped:
        reasons = ", ".join(f"{count:,} {reason}" for reason, count in mail.skipped.most_common())
        click.echo(f"Skipped {mail.skipped.total():,}: {reasons}", err=True)
    for problem in mail.problems:
        click.echo(printable(problem), err=True)
    if mail.problems:
        raise click.exceptions.Exit(1)


def printable(text: str) -> str:
    return "".join(character if character.isprintable() else "?" for character in text)


@contextmanager
def _counter() -> Iterator[Callable[[int], None] | None]:
    if not click.get_text_stream("stderr").isatty():
        yield None
        return
    try:
        yield lambda count: click.echo(f"\rReading mail: {count:,} messages", nl=False, err=True)
    finally:
        click.echo("\r\x1b[K", nl=False, err=True)
