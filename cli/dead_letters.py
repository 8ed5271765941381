"""`inboxrank dead-letters`."""

import json

import click

from ..streams.connection import Connection
from .inputs import printable
from .options import options


@click.command()
@click.option("--resend", is_flag=True, help="Publish them again, and take them off this list.")
@click.option("--only", multiple=True, metavar="PARTITION:OFFSET", help="This one. Repeatable.")
@click.option("--all", "everything", is_flag=True, help="Also list those already sent again.")
@click.option("--json", "as_json", is_flag=True, help="JSON Lines, with each event's whole text.")
@options(Connection, "connection")
def command(
    resend: bool, only: tuple[str, ...], everything: bool, as_json: bool, connection: Connection
) -> None:
    """List rejected events with their reasons, or send them again."""
    from ..streams.kafka import dead_letters

    if resend:
        if everything:
            raise click.UsageError("--all only lists: name an old one with --resend --only")
        sent, truncated = dead_letters.resend(connection, only)
        click.echo(f"Sent {sent:,} again.")
        if truncated:
            raise click.ClickException(f"{truncated:,} had been cut short, and were not sent")
        if sent < len(set(only)):
            raise click.ClickException("--only names a dead letter that is not there")
        return
    count = 0
    for letter in dead_letters.read(connection, everything or bool(only)):
        if only and letter.source not in only:
            continue
        count += 1
        key, time = _text(letter.key), f"{letter.time:%Y-%m-%dT%H:%M:%SZ}"
        if as_json:
            texts = {"time": time, "key": key, "value": _text(letter.value)}
            click.echo(json.dumps(vars(letter) | texts))
        else:
            click.echo(
                printable(f"{letter.source:<10} {time}  {(key or '-')[:80]}  {letter.reason}")
            )
    if not count:
        click.echo("No dead letters.", err=True)


def _text(data: bytes | None) -> str | None:
    return None if data is None else data.decode(errors="backslashreplace")
