"""Run IMAP bridges, each in a thread, against Kafka or the embedded service."""

import asyncio
import signal
import threading
from collections.abc import AsyncIterator, Callable, Sequence
from concurrent.futures import Future
from contextlib import asynccontextmanager, suppress
from functools import partial
from pathlib import Path

import click

from ..models.contract.events import Event
from ..models.contract.ranking import Ranking
from ..models.settings import Settings
from ..sources import SourceError
from ..sources.imap.account import Account
from ..sources.imap.bridge import Bridge, Outlet
from ..sources.imap.session import Undelivered
from ..sources.imap.sync import Publish
from ..state.errors import ServiceError
from ..streams.connection import Connection
from . import display
from .inputs import printable

ROWS = 10
RESUBSCRIBE_SECONDS = 2


class Run:
    """`follow` and `undo` say whether every account went well."""

    def __init__(self, accounts: list[Account], folder: Path, dry_run: bool, once: bool) -> None:
        self._folder = folder
        self._accounts, self._dry_run, self._once = accounts, dry_run, once
        self._bridges: dict[str, Bridge] = {}
        self._ended = threading.Event()

    def undo(self) -> bool:
        self._build(lambda _: None, None, None)
        outcomes = [self._try(user, bridge.undo) for user, bridge in self._bridges.items()]
        return all(outcomes)

    def follow(self, connection: Connection, settings: Settings) -> bool:
        with suppress(KeyboardInterrupt, asyncio.CancelledError):
            return asyncio.run(self._follow(connection, settings))
        return True

    async def _follow(self, connection: Connection, settings: Settings) -> bool:
        with suppress(NotImplementedError):
            task = asyncio.current_task()
            assert task
            asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, task.cancel)
        patient = len(self._accounts) > 1
        kafka = connection.broker
        async with self._kafka(connection) if kafka else self._embedded(connection, settings):
            try:
                jobs = [
                    _in_thread(partial(self._try, user, partial(bridge.run, self._once, patient)))
                    for user, bridge in self._bridges.items()
                ]
                return all(await asyncio.gather(*jobs))
            finally:
                self._ended.set()
                for bridge in self._bridges.values():
                    bridge.stop()

    @asynccontextmanager
    async def _embedded(self, connection: Connection, settings: Settings) -> AsyncIterator[None]:
        from ..streams.embedded import Embedded

        loop, screen = asyncio.get_running_loop(), display.console()
        async with Embedded(settings, connection, on_ranking=self._offer, ticks=True) as service:

            async def deliver(events: Sequence[Event]) -> None:
                for event in events:
                    await service.publish(event)
                await service.drain()

            self._build(
                lambda events: asyncio.run_coroutine_threadsafe(deliver(events), loop).result(),
                connection.redis and f"{connection.redis} {connection.prefix}",
                lambda ranking: display.show(screen, display.listing(ranking, ROWS)),
            )
            yield

    @asynccontextmanager
    async def _kafka(self, connection: Connection) -> AsyncIterator[None]:
        from ..streams.client import Client

        def publish(events: Sequence[Event]) -> None:
            try:
                client.publish_all(events)
            except ServiceError as error:
                raise Undelivered(str(error)) from None

        def subscribe() -> None:
            only = self._accounts[0].user if len(self._accounts) == 1 else None
            while not self._ended.is_set():
                with suppress(ServiceError):
                    for update in client.subscribe(only):
                        self._offer(update.user, update.record)
                self._ended.wait(RESUBSCRIBE_SECONDS)

        with Client(connection) as client:
            self._build(publish, f"{connection.broker} {connection.prefix}", None)
            if any(account.mark for account in self._accounts):
                threading.Thread(target=subscribe, daemon=True).start()
            yield

    def _build(
        self, publish: Publish, destination: str | None, show: Callable[[Ranking], None] | None
    ) -> None:
        for account in self._accounts:
            outlet = Outlet(publish, destination, partial(self._say, account.user), show)
            self._bridges[account.user] = Bridge(account, self._folder, outlet, self._dry_run)

    def _offer(self, user: str, record: bytes | None) -> None:
        if record and user in self._bridges:
            self._bridges[user].offer(Ranking.model_validate_json(record))

    def _try(self, user: str, work: Callable[[], None]) -> bool:
        try:
            work()
        except SourceError as error:
            self._say(user, str(error))
            return False
        return True

    def _say(self, user: str, text: str) -> None:
        if not self._ended.is_set():
            click.echo(printable(f"{user}: {text}"), err=True)


def _in_thread(work: Callable[[], bool]) -> asyncio.Future[bool]:
    """Unlike an executor's, this thread does not hold up the exit. The ledger allows that."""
    outcome: Future[bool] = Future()
    outcome.set_running_or_notify_cancel()

    def run() -> None:
        try:
            outcome.set_result(work())
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return asyncio.wrap_future(outcome)
