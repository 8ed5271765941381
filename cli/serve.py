"""`inboxrank serve`, and the page for `demo --web` and `replay --web`."""

import asyncio
import os
import signal
import sys
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import TYPE_CHECKING

import click

from ..models.settings import Settings
from ..streams.connection import Connection
from ..web.site import Site, sign_in_link
from ..web.tokens import TOKEN_DAYS, Tokens
from .options import options

if TYPE_CHECKING:
    from ..web.backend import Backend


@click.command()
@click.option(
    "--link",
    metavar="USER",
    help=f"Serve nothing: print a link that shows USER their own mail for {TOKEN_DAYS} days.",
)
@options(Site, "site")
@options(Connection, "connection")
@options(Settings, "settings")
def command(link: str | None, site: Site, connection: Connection, settings: Settings) -> None:
    """Serve the HTTP API and the live page.

    With a broker it shows what the workers publish. Without one it ranks posted events itself.
    """
    if link is None:
        from ..streams.runtime.process import tune

        tune()
        with suppress(KeyboardInterrupt):
            asyncio.run(_serve(site, connection, settings))
    elif not site.token:
        raise click.UsageError("--link needs the running server's token: set INBOXRANK_TOKEN")
    elif "@" not in link:
        raise click.UsageError("--link takes a mail address")
    else:
        token = Tokens(site.token).issue(link.strip().lower(), time.time())
        click.echo(sign_in_link(site.url(site.port), token))


async def _serve(site: Site, connection: Connection, settings: Settings) -> None:
    from ..web.backend import open_backend

    async with open_backend(settings, connection) as backend, page(backend, site):
        if not connection.redis:
            click.echo("No Redis is set, so nothing is kept once this stops.", err=True)


@asynccontextmanager
async def page(backend: "Backend", site: Site, browser: bool = False) -> AsyncIterator[None]:
    """Serve during the block and after it, until SIGINT or SIGTERM, which also cut it short."""
    from ..web.server import serving

    tokens, loop, stop = Tokens(site.token), asyncio.get_running_loop(), asyncio.timeout(None)
    async with serving(backend, site, tokens) as url:
        try:
            async with stop:
                for number in (signal.SIGINT, signal.SIGTERM):
                    loop.add_signal_handler(number, _expire, stop)
                link = url if site.token else sign_in_link(url, tokens.operator)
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


def _expire(stop: asyncio.Timeout) -> None:
    if not stop.expired():
        stop.reschedule(0)


def _at_a_desktop() -> bool:
    screen = sys.platform != "linux" or "DISPLAY" in os.environ or "WAYLAND_DISPLAY" in os.environ
    return screen and sys.stderr.isatty()
