"""`inboxrank forget`."""

import asyncio
import sys

import click

from ..streams.connection import Connection
from .account import Account, account_options


@click.command()
@click.option("--yes", "-y", is_flag=True, help="Do not ask first. Only a terminal is ever asked.")
@account_options
def command(account: Account, yes: bool) -> None:
    """Erase all that is kept of USER, and end their tokens.

    Their mail itself is not touched. Any later event for the address starts a new mailbox.
    """
    from .kept_replay import kept_files

    user = account.user
    if not yes and sys.stdin.isatty():
        click.confirm(f"Erase {user}? This cannot be undone", abort=True, err=True)
    known = asyncio.run(account.is_known())
    asyncio.run(account.forget())
    for file in kept_files(account.state_dir):
        replayed = Account(user, Connection(prefix=file.stem), file.parent)
        if asyncio.run(replayed.is_known()):
            asyncio.run(replayed.forget())
            known = True
    erased = "Asked the workers to erase" if account.connection.broker else "Erased"
    click.echo(f"{erased} {user}, and ended their tokens.")
    if not known:
        click.echo(f"Nothing was known of {user}: check the address and the service.", err=True)
