"""`inboxrank imap`."""

from pathlib import Path
from typing import Any

import click

from ..models.settings import Settings
from ..streams.connection import Connection
from .inputs import printable
from .options import options
from .state_dir import state_dir_option

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command("imap")
@click.option("--accounts", "accounts_file", type=FILE, help="A TOML file of several accounts.")
@click.option("--user", metavar="ADDRESS", help="The mailbox owner's address.")
@click.option("--host", help="The IMAP server.")
@click.option("--port", type=int, help="[default: 993 with tls, else 143]")
@click.option("--security", type=click.Choice(["tls", "starttls", "none"]), help="[default: tls]")
@click.option(
    "--ca-file", type=FILE, help="PEM file of the CA that signed the server's certificate."
)
@click.option("--login", help="The name to sign in with.  [default: the address]")
@click.option("--auth", type=click.Choice(["password", "oauth2"]), help="[default: password]")
@click.option(
    "--password-env",
    metavar="NAME",
    help="The variable with the password or token.  [default: INBOXRANK_IMAP_PASSWORD]",
)
@click.option(
    "--password-file", type=FILE, help="A file whose first line is the password or token."
)
@click.option("--password-command", metavar="COMMAND", help="A shell command that prints it.")
@click.option("--alias", "aliases", metavar="ADDRESS", multiple=True, help="Another own address.")
@click.option("--sent-folder", help="Where sent mail is, if the server does not say.")
@click.option("--days", type=int, help="Days of history to load and follow.  [default: 90]")
@click.option("--mark/--no-mark", default=None, help="Set a keyword on the top items.")
@click.option("--keyword", help="The keyword to set.  [default: $Important]")
@click.option("--mark-top", type=int, help="How many items to mark.  [default: 5]")
@click.option("--dry-run", is_flag=True, help="Say what would be marked or undone, and do neither.")
@click.option("--undo", is_flag=True, help="Remove the marks that this command has set, and stop.")
@click.option("--once", is_flag=True, help="Catch up, and stop.")
@state_dir_option
@options(Connection, "connection")
@options(Settings, "settings", only=("ranker", "top", "keep_days", "follow_up_days"))
def command(
    accounts_file: Path | None,
    dry_run: bool,
    undo: bool,
    once: bool,
    state_dir: Path,
    connection: Connection,
    settings: Settings,
    **given: Any,
) -> None:
    """Follow IMAP accounts, and optionally mark their top items.

    Events go to Kafka. With no broker they are ranked here, and each new list is printed.
    Nothing is written to a mailbox without --mark.
    """
    from ..sources import SourceError
    from ..sources.imap.account import account, accounts
    from .bridges import Run

    given = {name: value for name, value in given.items() if value not in (None, ())}
    if dry_run and not undo:
        given.setdefault("mark", True)
    if not (accounts_file or {"user", "host"} <= given.keys()):
        raise click.UsageError("Give --user and --host, or --accounts.")
    try:
        chosen = accounts(accounts_file, given) if accounts_file else [account(given)]
    except SourceError as error:
        raise click.ClickException(printable(str(error))) from None
    run = Run(chosen, state_dir, dry_run, once)
    if not (run.undo() if undo else run.follow(connection, settings)):
        raise click.exceptions.Exit(1)
