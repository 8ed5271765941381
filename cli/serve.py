"""`inboxrank serve`, and the page for `demo --web` and `replay --web`."""

import asyncio
import os
import signal
import sys
import time
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ..models.settings import Settings
from ..state.errors import ServiceError
from ..streams.connection import Connection
from ..web.home import Home, Running
from ..web.site import Site, sign_in_link
from ..web.tokens import TOKEN_DAYS, Tokens
from .account import Account, address
from .options import options
from .state_dir import state_dir_option

if TYPE_CHECKING:
    from ..web.backend import Backend


@click.command()
@click.option(
    "--link",
    type=address,
    metavar="USER",
    help=f"Serve nothing: print a link that shows USER their own mail for {TOKEN_DAYS} days.",
)
@state_dir_option
@options(Site, "site")
@options(Connection, "connection")
@options(Settings, "settings")
def command(
    link: str | None, state_dir: Path, site: Site, connection: Connection, settings: Settings
) -> None:
    """Serve the HTTP API and the live page.

    With a broker it shows what the workers publish. Without one it ranks posted events itself,
    and keeps them in Redis if that is set, or else in --state-dir.
    """
    if link:
        _print_link(Account(link, connection, state_dir), site)
        return
    from ..streams.runtime.process import tune

    tune()
    with suppress(KeyboardInterrupt):
        asyncio.run(_serve(site, connection, settings, state_dir))


def _print_link(account: Account, site: Site) -> None:
    server, user = account.home.running(), account.user
    secret = site.token or (server.token if server else account.home.kept_token())
    if not secret:
        raise click.UsageError("--link needs the server's INBOXRANK_TOKEN, or its --state-dir")
    is_placed = site != Site(token=site.token)
    url = server.public_url if server and not is_placed else site.link_url(site.port)
    click.echo(sign_in_link(url, Tokens(secret).issue(user, time.time())))
    try:
        if not asyncio.run(account.is_known()):
            place = "Redis" if account.connection.redis else account.state_dir
            click.echo(f"No mail is known for {user} in {place}: check the address.", err=True)
    except ServiceError as error:
        click.echo(f"Whether {user} has any mail is not known. {error}", err=True)


async def _serve(site: Site, connection: Connection, settings: Settings, state_dir: Path) -> None:
    from ..web.opening import open_backend

    async with open_backend(settings, connection, state_dir) as backend, page(backend, site):
        pass


@asynccontextmanager
async def page(backend: "Backend", site: Site, browser: bool = False) -> AsyncIterator[None]:
    """Serve during the block and after it, until SIGINT or SIGTERM, which also cut it short."""
    from ..web.server import serving

    home, loop, stop = backend.home, asyncio.get_running_loop(), asyncio.timeout(None)
    tokens = Tokens(site.token or (home and _kept_token(home)))
    async with serving(backend, site, tokens) as port:
        url, public_url = site.url(port), site.link_url(port)
        try:
            async with stop:
                for number in (signal.SIGINT, signal.SIGTERM):
                    loop.add_signal_handler(number, _expire, stop)
                with ExitStack() as stack:
                    if home:
                        with suppress(OSError):  # a container may have no folder to write in
                            running = Running(url, public_url, tokens.operator)
                            stack.enter_context(home.announcing(running))
                    shown = public_url if site.public_url else url
                    link = shown if site.token else sign_in_link(shown, tokens.operator)
                    # Standard output may be carrying a replay's records.
                    click.echo(f"Open {link}\nCtrl-C stops the server.", err=browser)
                    if browser and _at_a_desktop():
                        click.launch(f"{url}open/{tokens.ticket()}")
                    yield
                    await asyncio.Future()
        except TimeoutError:
            if not stop.expired():
                raise
        finally:
            for number in (signal.SIGINT, signal.SIGTERM):
                loop.remove_signal_handler(number)


def _kept_token(home: Home) -> str | None:
    try:
        return home.token()
    except OSError as error:
        click.echo(
            f"Cannot keep a token in {home.folder} ({error.strerror}), so links will end with "
            "this process. Set INBOXRANK_TOKEN or --state-dir.",
            err=True,
        )
        return None


def _expire(stop: asyncio.Timeout) -> None:
    if not stop.expired():
        stop.reschedule(0)


def _at_a_desktop() -> bool:
    screen = sys.platform != "linux" or "DISPLAY" in os.environ or "WAYLAND_DISPLAY" in os.environ
    return screen and sys.stderr.isatty()
