"""`inboxrank export`."""

import asyncio

import click

from ..web.export import MEDIA_TYPES, Format, exported
from .account import Account, account_options


@click.command()
@click.option(
    "--format",
    type=click.Choice(list(MEDIA_TYPES)),
    default="json",
    show_default=True,
    help="GraphML holds their network alone.",
)
@account_options
def command(account: Account, format: Format) -> None:
    """Print all that is kept of USER as JSON, or their network as GraphML."""
    box = asyncio.run(account.mailbox())
    if box is None:
        raise click.ClickException(f"Nothing is known of {account.user}")
    click.echo(exported(box, format), nl=False)
