"""The bridges of one `inboxrank imap`, each in a thread of its own."""

import asyncio
import sys
import threading
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import Future
from functools import partial
from getpass import getpass
from pathlib import Path

from ..models.contract.events import Event
from ..models.contract.ranking import Ranking
from ..sources.files.tally import SourceError
from ..sources.imap.account import Account
from ..sources.imap.bridge import Bridge, Reporter
from ..sources.imap.credentials import must_be_asked
from ..sources.imap.feed import Feed, Publish
from .inputs import printable


class Bridges:
    """An account that cannot be opened, or that fails, is named in one line. The others go on."""

    def __init__(
        self, accounts: list[Account], folder: Path, dry_run: bool, start_over: bool
    ) -> None:
        self.feeds = {each.user: Feed(each.user, folder, self._publish) for each in accounts}
        self.counts: dict[str, tuple[int, int]] = {}
        """For each account, how many messages of its backlog are done, and of how many."""
        self.loading: dict[str, str] = {}
        """The accounts that have yet to catch up or fail, each with its user."""
        self.on_settled: Callable[[str], None] = lambda user: None
        self.running: set[str] = set()
        """The accounts that were opened and have not ended."""
        self.all_well = True
        self._bridges: list[Bridge] = []
        self._service: Publish | None = None
        self.stopped = threading.Event()
        self._shared = Counter(account.user for account in accounts)
        for account in accounts:
            self._try(account, partial(self._open, account, folder, dry_run, start_over))

    def ask_for_passwords(self) -> None:
        for bridge in self._bridges if sys.stdin.isatty() else ():
            account = bridge.account
            if must_be_asked(account) and not bridge.feed.forgotten:
                kind = "Token" if account.uses_token else "Password"
                question = printable(f"{kind} for {account.name} at {account.host}: ")
                bridge.password = getpass(question)

    def undo(self) -> bool:
        self.ask_for_passwords()
        for bridge in self._bridges:
            self._try(bridge.account, bridge.undo)
        return self.all_well

    def start(
        self, publish: Publish, destination: str | None, listed: Collection[str] | None, once: bool
    ) -> "asyncio.Future[list[None]]":
        """`listed` are the users that the service has, if known. The future ends with the last."""
        self._service = publish
        for bridge in self._bridges:
            bridge.resume(destination, None if listed is None else bridge.account.user in listed)
        self.all_well &= not all(feed.forgotten for feed in self.feeds.values())
        ended = asyncio.gather(*(_in_thread(partial(self._run, b, once)) for b in self._bridges))
        # An interrupt fails whatever is being published, and by then nobody awaits this.
        ended.add_done_callback(lambda _: ended.cancelled() or ended.exception())
        return ended

    def stop(self) -> None:
        self.stopped.set()
        for bridge in self._bridges:
            bridge.stop()

    def take(self, user: str, record: bytes | None) -> None:
        """A published list, or the tombstone of a `forget`."""
        if feed := self.feeds.get(user):
            feed.take(Ranking.model_validate_json(record) if record else None)

    def stale_since(self, user: str) -> float | None:
        """While mail cannot be fetched from an account of the user's, when it last was."""
        times = (bridge.stale_since for bridge in self._bridges if bridge.account.user == user)
        return min(filter(None, times), default=None)

    def _open(self, account: Account, folder: Path, dry_run: bool, start_over: bool) -> None:
        def advance(done: int, total: int) -> None:
            self.counts[account.identity] = done, total

        reporter = Reporter(partial(self._say, account), advance, partial(self._settle, account))
        feed = self.feeds[account.user]
        bridge = Bridge(account, folder, feed, reporter, dry_run)
        if start_over:
            bridge.start_over()
        self._bridges.append(bridge)
        self.running.add(account.identity)
        self.loading[account.identity] = account.user

    def _run(self, bridge: Bridge, once: bool) -> None:
        self._try(bridge.account, partial(bridge.run, once, patient=self._shared.total() > 1))
        self.running.remove(bridge.account.identity)
        self._settle(bridge.account)

    def _settle(self, account: Account) -> None:
        if self.loading.pop(account.identity, None):
            self.on_settled(account.user)

    def _publish(self, events: Sequence[Event]) -> None:
        assert self._service
        self._service(events)

    def _try(self, account: Account, work: Callable[[], None]) -> None:
        try:
            work()
        except SourceError as error:
            self._say(account, str(error))
            self.all_well = False

    def _say(self, account: Account, text: str) -> None:
        shared = self._shared[account.user] > 1
        name = f"{account.name} at {account.host}" if shared else account.user
        if not self.stopped.is_set():
            # Not through click: a progress bar moves aside only for what `sys.stderr` is given.
            print(printable(f"{name}: {text}"), file=sys.stderr, flush=True)


def _in_thread(work: Callable[[], None]) -> asyncio.Future[None]:
    """Unlike an executor's, this thread does not hold up the exit. The ledger allows that."""
    outcome: Future[None] = Future()
    outcome.set_running_or_notify_cancel()

    def run() -> None:
        try:
            outcome.set_result(work())
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return asyncio.wrap_future(outcome)
