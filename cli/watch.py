"""`inboxrank watch`."""

import json
from collections.abc import Iterable
from contextlib import closing, suppress
from itertools import islice
from typing import TYPE_CHECKING

import click

from ..streams.connection import Connection
from .options import options

if TYPE_CHECKING:
    from rich.console import Console

    from ..streams.client import Update

USERS_ON_SCREEN = 3


@click.command()
@click.argument("user", required=False)
@click.option("--once", is_flag=True, help="Print the current lists and stop.")
@click.option("--json", "as_json", is_flag=True, help="Print the records as JSON Lines.")
@options(Connection, "connection")
def command(user: str | None, once: bool, as_json: bool, connection: Connection) -> None:
    """Follow the list of USER, or those of everybody, as they are published to Kafka."""
    from ..streams.client import Client
    from . import display

    screen = display.console()
    with (
        suppress(KeyboardInterrupt),
        Client(connection) as client,
        closing(client.batches(user)) as batches,
    ):
        if screen.is_terminal and not once and not as_json:
            _redraw(screen, batches)
            return
        for batch in islice(batches, 1 if once else None):
            if once and not batch:
                raise click.ClickException("No list has been published yet")
            for update in batch:
                if as_json:
                    click.echo(update.record or json.dumps({"user": update.user, "erased": True}))
                elif update.ranking:
                    display.show(screen, display.listing(update.ranking, 10 if user else 3) + "\n")
                else:
                    display.show(screen, display.erased(update.user) + "\n")


def _redraw(screen: "Console", batches: Iterable[list["Update"]]) -> None:
    """Keep the users who changed last on the screen."""
    from rich.live import Live
    from rich.text import Text

    from . import display

    shown: dict[str, tuple[Update, Update | None]] = {}
    with Live(Text("Waiting for a list. Ctrl-C stops.", "dim"), console=screen) as live:
        for batch in filter(None, batches):
            for update in {update.user: update for update in batch}.values():
                before, _ = shown.pop(update.user, (None, None))
                shown[update.user] = update, before
            shown = dict(list(shown.items())[-USERS_ON_SCREEN:])
            rows = max(1, (screen.height // len(shown) - 4) // 2)
            parts = [
                display.listing(now.ranking, rows, before and before.ranking)
                if now.ranking
                else display.erased(name)
                for name, (now, before) in sorted(shown.items())
            ]
            live.update(display.joined(*(part + "\n" for part in parts)))
