"""The work of `inboxrank imap`: feed Kafka, or rank here and show the lists."""

import asyncio
import secrets
import signal
from collections.abc import Sequence
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ..models.contract.events import Event
from ..models.settings import Settings
from ..sources.imap.ledger import key_of
from ..state.errors import ServiceError
from ..streams.connection import Connection
from ..web.lists import Lists
from ..web.site import Site
from .bridges import Bridges

if TYPE_CHECKING:
    from ..state.store import Store
    from ..streams.embedded import Embedded

ROWS = 10
STORE_NAME = "imap-destination"


@dataclass(frozen=True)
class Plan:
    settings: Settings
    connection: Connection
    state_dir: Path
    site: Site | None
    once: bool
    whole_lists: bool


def follow(bridges: Bridges, plan: Plan) -> bool:
    """Until the bridges end or the user interrupts. Says whether every account went well."""
    if not bridges.running:
        return False
    bridges.ask_for_passwords()
    with suppress(KeyboardInterrupt, asyncio.CancelledError):
        asyncio.run(_follow(bridges, plan))
        return bridges.all_well
    return True


async def _follow(bridges: Bridges, plan: Plan) -> None:
    task = asyncio.current_task()
    assert task
    with suppress(NotImplementedError):
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, task.cancel)
    async with AsyncExitStack() as stack:
        try:
            await (_to_kafka if plan.connection.broker else _embedded)(bridges, plan, stack)
        finally:
            bridges.stop()


async def _embedded(bridges: Bridges, plan: Plan, stack: AsyncExitStack) -> None:
    from ..streams.embedded import Embedded

    loop, lists = asyncio.get_running_loop(), Lists()

    def published(user: str, record: bytes | None) -> None:
        lists.put(user, record)
        bridges.take(user, record)

    async def deliver(events: Sequence[Event]) -> None:
        for event in events:
            await service.publish(event)
        await service.drain()

    start = partial(Embedded, plan.settings, plan.connection, published, ticks=True)
    try:
        service = await stack.enter_async_context(start(state_dir=plan.state_dir))
    except ServiceError as error:
        if plan.site or plan.connection.redis:
            raise
        # Several commands may follow different accounts from one folder, and only print.
        click.echo(f"{error}. This one ranks in memory, and keeps no list.", err=True)
        service = await stack.enter_async_context(start())
    if not plan.site:
        _print_lists(bridges, None if plan.whole_lists else ROWS)
    stored = set(await service.store.users())
    ended = bridges.start(
        lambda events: asyncio.run_coroutine_threadsafe(deliver(events), loop).result(),
        await _name_of(service.store, plan.connection, bool(stored)),
        stored,
        plan.once,
    )
    if plan.site:
        await _serve(bridges, plan, service, lists, ended, stored.isdisjoint(bridges.feeds))
    else:
        await _load(bridges, ended)
        await ended


async def _name_of(store: "Store", connection: Connection, has_users: bool) -> str:
    """A store is named once, so that an emptied one is not taken for one that forgot the user."""
    if name := await store.note(STORE_NAME):
        return name.decode()
    # Version 0.1 left no name in a Redis, and its ledgers know one by its URL.
    released = connection.redis and has_users
    name = key_of(f"{connection.redis} {connection.prefix}") if released else secrets.token_hex(8)
    await store.set_notes({STORE_NAME: name.encode()})
    return name


async def _serve(
    bridges: Bridges,
    plan: Plan,
    service: "Embedded",
    lists: Lists,
    ended: asyncio.Future[list[None]],
    first_start: bool,
) -> None:
    """After a restart the stored list is shown at once, and new mail joins it."""
    from ..web.backend import on_embedded
    from .serve import page

    assert plan.site
    if first_start:
        await _load(bridges, ended)
        if not bridges.running:
            await ended
            return
    backend = await on_embedded(plan.settings, service, lists)
    backend.health.mail_stale_since = bridges.stale_since
    async with page(backend, plan.site, browser=True):
        await ended
        if not bridges.all_well:
            raise click.exceptions.Exit(1)


async def _load(bridges: Bridges, ended: asyncio.Future[list[None]]) -> None:
    """Show how far the history has got, until every account has caught up or failed."""
    from .summary import bar

    def state() -> tuple[int, int | None, str]:
        counts = list(bridges.counts.values())
        done, total = sum(done for done, _ in counts), sum(total for _, total in counts)
        return done, total or None, "messages"

    with bar(state):
        while bridges.loading and not ended.done():
            await asyncio.wait([ended], timeout=0.05)


def _print_lists(bridges: Bridges, rows: int | None) -> None:
    """Print a user's list once their accounts have caught up, and when its order changes."""
    from . import display

    screen, loop, shown = display.console(), asyncio.get_running_loop(), dict[str, list[str]]()

    def show(user: str) -> None:
        ranking = bridges.feeds[user].ranking
        if ranking and user not in list(bridges.loading.values()):
            order = [item.id for item in ranking.items]
            if order != shown.get(user):
                shown[user] = order
                display.show(screen, display.listing(ranking, rows))

    def show_soon(user: str) -> None:
        loop.call_soon_threadsafe(show, user)

    bridges.on_settled = show_soon
    for user, feed in bridges.feeds.items():
        feed.listeners.append(lambda user=user: show(user))


async def _to_kafka(bridges: Bridges, plan: Plan, stack: AsyncExitStack) -> None:
    from ..streams.client import Client
    from .kafka_feed import publisher, subscribe

    connection = plan.connection
    client = stack.enter_context(Client(connection))
    destination = key_of(f"{connection.broker} {connection.prefix}")
    listed = subscribe(bridges, client)
    ended = bridges.start(publisher(client), destination, listed, plan.once)
    await _load(bridges, ended)
    await ended
