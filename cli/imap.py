"""`inboxrank imap`."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from ..models.settings import Settings
from ..streams.connection import Connection
from ..web.site import Site
from .inputs import printable
from .options import options, was_given
from .state_dir import state_dir_option

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
RANKING = ("ranker", "top", "keep_days", "need_days", "follow_up_days", "excerpts")


@click.command("imap")
@click.option("--user", metavar="ADDRESS", help="The mailbox owner's address.")
@click.option("--web", is_flag=True, help="Serve the live page, with excerpts on.")
@click.option("--accounts", "accounts_file", type=FILE, help="A TOML file of several accounts.")
@click.option("--host", help="The IMAP server.  [default: that of a known provider]")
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
    help="The variable with the password or token.  [default: INBOXRANK_IMAP_PASSWORD, or ask]",
)
@click.option(
    "--password-file", type=FILE, help="A file whose first line is the password or token."
)
@click.option("--password-command", metavar="COMMAND", help="A shell command that prints it.")
@click.option("--client-id", help="Sign in to Microsoft by device code, as this app of yours.")
@click.option("--tenant", help="That app's organisation.  [default: common]")
@click.option("--authority", metavar="URL", help="The sign-in service of another Microsoft cloud.")
@click.option("--alias", "aliases", metavar="ADDRESS", multiple=True, help="Another own address.")
@click.option("--sent-folder", help="Where sent mail is, if the server does not say.")
@click.option("--folder", "folders", multiple=True, help="A folder where read mail waits too.")
@click.option("--skip-folder", "skip_folders", multiple=True, help="A folder to leave unread.")
@click.option(
    "--links",
    type=click.Choice(["auto", "mid", "message", "none"]),
    help="The form of each item's link.  [default: auto]",
)
@click.option("--days", type=int, help="Days of history to load and follow.  [default: 90]")
@click.option("--mark/--no-mark", default=None, help="Mark the top items in the mailbox.")
@click.option("--keyword", help="The keyword to mark with.  [default: $Important]")
@click.option("--label", help="The label to mark with on Gmail.  [default: Needs reply]")
@click.option("--mark-top", type=int, help="How many items to mark.  [default: 5]")
@click.option("--dry-run", is_flag=True, help="Say what would be marked or undone, and do neither.")
@click.option("--undo", is_flag=True, help="Remove the marks that this command has set, and stop.")
@click.option("--once", is_flag=True, help="Catch up, and stop.")
@click.option("--start-over", is_flag=True, help="Load the history again, even after a forget.")
@state_dir_option
@options(Connection, "connection")
@options(Settings, "settings", only=RANKING)
@options(Site, "site", host="web_host", port="web_port")
def command(
    web: bool,
    accounts_file: Path | None,
    dry_run: bool,
    undo: bool,
    once: bool,
    start_over: bool,
    state_dir: Path,
    connection: Connection,
    settings: Settings,
    site: Site,
    **given: Any,
) -> None:
    """Follow IMAP accounts, and optionally mark their top items.

    Mail is ranked here, and shown on the page with --web or else printed. With a broker it goes
    to Kafka. Nothing is written to a mailbox without --mark.
    """
    from ..streams.runtime.process import tune

    tune()
    from ..sources.files.tally import SourceError
    from ..sources.imap.account import account, accounts
    from .bridges import Bridges
    from .following import Plan, follow

    given = {name: value for name, value in given.items() if value not in (None, ())}
    if dry_run and not undo:
        given.setdefault("mark", True)
    if not (accounts_file or "user" in given):
        raise click.UsageError("Give --user, or --accounts.")
    if web and connection.broker:
        raise click.UsageError(
            "--web ranks mail in this process, and a broker is set. Run `inboxrank serve` beside "
            "this command for the page, or add --broker ''"
        )
    if web and (once or undo):
        raise click.UsageError(f"--web keeps running, and {'--once' if once else '--undo'} stops.")
    if web and not was_given("excerpts"):
        settings = replace(settings, excerpts=True)
    try:
        chosen = accounts(accounts_file, given) if accounts_file else [account(given)]
    except SourceError as error:
        raise click.ClickException(printable(str(error))) from None
    bridges = Bridges(chosen, state_dir, dry_run, start_over)
    plan = Plan(settings, connection, state_dir, site if web else None, once, was_given("top"))
    if not (bridges.undo() if undo else follow(bridges, plan)):
        raise click.exceptions.Exit(1)
