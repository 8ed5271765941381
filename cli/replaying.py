"""The work of `inboxrank replay`."""

import asyncio
import select
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AsyncExitStack, contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path

import click

from ..models.contract.events import Event
from ..models.settings import Settings
from ..sources import Mail
from ..state.store import Store
from ..streams.connection import Connection
from ..web.lists import Lists
from ..web.replay import Replay
from ..web.site import Site
from . import display
from .inputs import printable
from .kept_replay import unplayed
from .playback import Pace, play
from .remarks import Remarks
from .serve import page
from .summary import Summary, progress

Write = Callable[[bytes], None]


@dataclass(frozen=True)
class Run:
    speed: float | None
    rankings: str | None
    every_event: bool
    contacts: str | None
    no_training: bool
    web: bool
    from_pipe: bool
    whole_lists: bool
    state_dir: Path | None


def to_broker(mail: Mail, speed: float | None, connection: Connection) -> None:
    from ..streams.client import Client

    replay, pace, remarks = Replay(mail.total), Pace(speed), Remarks(mail)

    def paced() -> Iterator[Event]:
        for event in remarks:
            if wait := pace(event):
                time.sleep(wait)
            yield event
            replay.done, replay.time = replay.done + 1, event.time

    with Client(connection) as client, progress(replay):
        client.publish_all(paced())
    topic = connection.events_topic
    click.echo(f"Published {replay.done:,} events to {topic}. `inboxrank watch` shows the lists.")
    remarks.say()


def embedded(mail: Mail, run: Run, settings: Settings, connection: Connection, site: Site) -> None:
    with _lines(run.rankings) as rankings, _lines(run.contacts) as contacts:
        asyncio.run(_embedded(mail, run, settings, connection, site, rankings, contacts))


async def _embedded(
    mail: Mail,
    run: Run,
    settings: Settings,
    connection: Connection,
    site: Site,
    rankings: Write,
    contacts: Write,
) -> None:
    from ..streams.embedded import Embedded

    replay, summary, lists = Replay(mail.total), Summary(), Lists()

    def published(user: str, record: bytes | None) -> None:
        rankings(record or b"null")
        summary.take(user, record)
        if run.web:
            lists.put(user, record)

    def rejected(_: bytes, reason: str) -> None:
        summary.rejected += 1
        click.echo(printable(f"An event was rejected: {reason}"), err=True)

    service = Embedded(
        settings,
        connection,
        published,
        rejected,
        run.every_event,
        training=not run.no_training,
        ticks=run.web and not run.rankings,
        state_dir=run.state_dir,
    )
    async with service, AsyncExitStack() as stack:
        if run.web:
            from ..web.backend import on_embedded

            backend = await on_embedded(settings, service, lists, replay)
            await stack.enter_async_context(page(backend, site, browser=True))
        remarks, may_block = Remarks(mail), _starved if run.from_pipe else bool
        kept = run.state_dir and unplayed(service.store, remarks, replay)
        async with kept or nullcontext(remarks) as events:
            with progress(replay, hidden=run.rankings == "-" and sys.stdout.isatty()):
                await play(service, events, Pace(run.speed), replay, may_block)
        replay.finished = True
        if run.contacts:
            await _write_contacts(service.store, settings, contacts)
        screen = display.console(stderr="-" in (run.rankings, run.contacts))
        if run.state_dir and not summary.users:
            screen.print("Nothing is new since this input was last replayed.")
        else:
            summary.show(screen, replay.done, run.whole_lists)
        remarks.say()
    if summary.rejected:
        raise click.ClickException(f"{summary.rejected:,} events were rejected")


async def _write_contacts(store: Store, settings: Settings, write: Write) -> None:
    from ..models.learning.pep.contacts import contact_records
    from ..models.learning.pep.training import train

    for user in await store.users():
        if box := await store.load(user, settings):
            network = box.network()
            model = train(network, box.examples(), box.model, box.clock)
            for record in contact_records(user, network, model):
                write(record.model_dump_json().encode())


@contextmanager
def _lines(path: str | None) -> Iterator[Write]:
    """Writes each line at once, so a reader can follow. Click ends quietly on a closed pipe."""
    if path is None:
        yield lambda _: None
        return

    def write(line: bytes) -> None:
        file.write(line + b"\n")
        file.flush()

    try:
        with click.open_file(path, "wb") as file:
            yield write
    except BrokenPipeError:
        raise
    except OSError as error:
        raise click.ClickException(f"Cannot write {path}: {error.strerror}") from None


def _starved() -> bool:
    return not select.select([sys.stdin], [], [], 0)[0]
