"""`inboxrank revoke`."""

import asyncio

import click

from .account import Account, account_options


@click.command()
@account_options
def command(account: Account) -> None:
    """End every token and link that USER has been given. Their mailbox is kept."""
    asyncio.run(account.revoke())
    click.echo(f"Ended the tokens of {account.user}. `inboxrank serve --link` makes a new one.")
    if not asyncio.run(account.is_known()):
        click.echo(f"Nothing is known of {account.user}: check the address.", err=True)
