"""`inboxrank demo`."""

import asyncio
import functools
from dataclasses import asdict, replace
from datetime import timedelta
from typing import TYPE_CHECKING, Any

import click

from ..models.settings import Settings
from ..streams.connection import Connection
from ..web.replay import Replay
from ..web.site import Site
from .options import Command, options
from .serve import page

if TYPE_CHECKING:
    from rich.console import Console

    from ..models.contract.events import Event
    from ..models.contract.ranking import Ranking
    from ..streams.embedded import Embedded
    from ..web.lists import Lists

INVENTED = "All of this mail is invented. It shows how lists move, not how good they are."
NEXT = "Next: `inboxrank demo --web`, or `inboxrank replay MBOX --user YOU` on your own mail."
LIVE_ON_TERMINAL = timedelta(days=1.3)
LIVE_ON_PAGE = timedelta(days=3, hours=7)
FRAME_SECONDS = 0.4
PAGE_SECONDS = 1.2


def _connection_options(command: Command) -> Command:
    """Without --publish, even a connection that is set wrongly must not stop the demo."""
    gathered = options(Connection, "connection")(command)

    @functools.wraps(gathered)
    def chosen(**values: Any) -> Any:
        return gathered(**values if values["publish"] else values | asdict(Connection()))

    return chosen


@click.command()
@click.option("--web", is_flag=True, help="Show the stream on the live page.")
@click.option("--publish", is_flag=True, help="Send the mail to the broker, for its workers.")
@click.option("--seed", default=0, show_default=True, help="Another seed invents other mail.")
@options(Settings, "settings", only=("ranker", "top"))
@_connection_options
@options(Site, "site")
def command(
    web: bool, publish: bool, seed: int, settings: Settings, connection: Connection, site: Site
) -> None:
    """Stream an invented company's mail through the embedded service.

    Without --publish it uses no broker and no Redis, even if they are set, and keeps nothing.
    """
    from ..streams.runtime.process import tune

    if publish and web:
        raise click.UsageError("--publish has no page: `inboxrank serve` shows the broker's lists")
    if publish:
        _publish(seed, connection)
    else:
        tune()
        asyncio.run(_demo(seed, replace(settings, excerpts=True), site if web else None))


def _publish(seed: int, connection: Connection) -> None:
    from ..sources.company.story import company
    from ..streams.client import Client

    connection.require_broker()
    events = list(company(seed))
    with Client(connection) as client:
        client.publish_all(events)
    users = ", ".join(sorted({event.user for event in events}))
    click.echo(f"Published {len(events):,} invented events to {connection.events_topic}.")
    click.echo(f"They are for {users}. `inboxrank forget` erases each.")


async def _demo(seed: int, settings: Settings, site: Site | None) -> None:
    from rich.text import Text

    from ..sources.company.story import company
    from ..streams.embedded import Embedded
    from ..web.lists import Lists
    from . import display
    from .playback import Pace, play
    from .summary import progress

    screen, lists = display.console(), Lists()
    screen.print(Text(f"{INVENTED}\n", "yellow"), soft_wrap=True)
    events = list(company(seed))
    live_from = events[-1].time - (LIVE_ON_PAGE if site else LIVE_ON_TERMINAL)
    history = [event for event in events if event.time < live_from]
    live = events[len(history) :]

    async with Embedded(settings, on_ranking=lists.put, ticks=bool(site)) as service:
        with progress(learning := Replay(len(history))):
            await play(service, history, Pace(None), learning)
        if site:
            from ..web.backend import on_embedded

            replay = Replay(len(live), time=learning.time, invented=True)
            async with page(await on_embedded(settings, service, lists, replay), site, True):
                await play(service, live, lambda _: PAGE_SECONDS, replay)
                replay.finished = True
        else:
            await _follow(screen, service, lists, events[0].user, live)
            screen.print(Text(f"\n{NEXT}", "dim"), soft_wrap=True)


async def _follow(
    screen: "Console", service: "Embedded", lists: "Lists", user: str, events: list["Event"]
) -> None:
    """Redraw the user's list at each change. A pipe gets only the last, with no waiting."""
    from rich.live import Live

    from ..models.contract.ranking import Ranking
    from . import display

    rows = min(12, max(2, (screen.height - 10) // 2)) if screen.is_terminal else 8
    shown = Ranking.model_validate_json(lists.latest[user].record)
    with Live(console=screen, auto_refresh=False, transient=True) as live:
        for event in events:
            await service.publish(event)
            if event.user == user:
                await service.drain()
                before, shown = shown, Ranking.model_validate_json(lists.latest[user].record)
                if screen.is_terminal and _order(shown) != _order(before):
                    frame = display.listing(shown, rows, before)
                    live.update(display.joined(frame, display.happening(event)), refresh=True)
                    await asyncio.sleep(FRAME_SECONDS)
    display.show(screen, display.listing(shown, rows))


def _order(ranking: "Ranking") -> list[str]:
    return [item.id for item in ranking.items]
