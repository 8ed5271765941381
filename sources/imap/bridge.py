"""Follow one account for as long as it takes, through any failure of the link."""

import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path

from ...models.contract.ranking import Item, Ranking
from ..files.filing import Filing
from ..files.tally import SourceError
from . import marks
from .account import Account
from .ledger import Ledger
from .mirror import Mirror
from .session import FAILURES, INBOX, connect, explain
from .sync import Publish, Sync
from .watch import Watch

POLL_SECONDS = 60
THOROUGH_SECONDS = 900
"""How often to look for mail that never stayed in the inbox long enough to be seen."""
LIST_SECONDS = 60
RETRY_SECONDS = (0.25, 15)
REFUSED_SECONDS = 60
"""Trying a wrong password often can lock an account."""


@dataclass(frozen=True)
class Outlet:
    """Where a bridge's work goes."""

    publish: Publish
    destination: str | None
    """Names the service that is fed. None for one that keeps nothing, and so needs all again."""
    say: Callable[[str], None]
    show: Callable[[Ranking], None] | None = None


class Bridge:
    def __init__(
        self, account: Account, folder: Path, outlet: Outlet, dry_run: bool = False
    ) -> None:
        self.account, self._folder, self._outlet, self._dry_run = account, folder, outlet, dry_run
        self._wake, self._stopped = threading.Event(), threading.Event()
        self._ranking: Ranking | None = None
        self._shown: list[str] | None = None
        self._planned: set[str] = set()
        self._loaded = 0.0
        self._passes = 0

    def offer(self, ranking: Ranking) -> None:
        """Take the user's newest list, from any thread."""
        self._ranking = ranking
        self._wake.set()

    def stop(self) -> None:
        self._stopped.set()
        self._wake.set()

    def run(self, once: bool = False, patient: bool = False) -> None:
        """Follow until stopped, or catch up `once`.

        An account that has never worked raises `SourceError`, unless `patient`.
        """
        with closing(Ledger(self._folder, self.account)) as ledger:
            ledger.resume(self._outlet.destination)
            delay, said = RETRY_SECONDS[0], ""
            while not self._stopped.is_set():
                passes = self._passes
                try:
                    return self._follow(ledger, once)
                except FAILURES as error:
                    reason, refused = explain(error, self.account), isinstance(error, SourceError)
                    has_worked = self._passes or (ledger.state.validity and not refused)
                    if once or not (patient or has_worked):
                        raise SourceError(reason) from None
                if self._passes > passes + 1:
                    delay, said = RETRY_SECONDS[0], ""
                if reason != said:
                    self._outlet.say(f"{reason}; trying again")
                self._stopped.wait(max(delay, REFUSED_SECONDS * refused))
                delay, said = min(2 * delay, RETRY_SECONDS[1]), reason

    def undo(self) -> None:
        """Take off every mark that the bridge has set, whatever its keyword or folder."""
        try:
            with (
                closing(Ledger(self._folder, self.account)) as ledger,
                connect(self.account, self.account.secret()) as client,
            ):
                mirror, count = Mirror(client, self.account, {}), 0
                for keyword, states in ledger.state.marks.items():
                    ids = {id_ for id_, state in states.items() if state != "cleared"}
                    count += len(ids)
                    if ids and not self._dry_run:
                        marks.remove(mirror, ledger, keyword, ids, every=True)
        except FAILURES as error:
            raise SourceError(explain(error, self.account)) from None
        self._outlet.say(f"{'would remove' if self._dry_run else 'removed'} {count} marks")

    def _follow(self, ledger: Ledger, once: bool) -> None:
        secret = self.account.secret()
        with connect(self.account, secret) as client, ExitStack() as stack:
            sync = Sync(client, self.account, ledger, self._outlet.publish)
            self._catch_up(sync)
            if once:
                return self._finish(sync)
            followed = [INBOX, *sync.mirror.with_use(Filing.SENT)[:1]]
            watches = [
                stack.enter_context(Watch(self.account, secret, name, self._wake))
                for name in (followed if client.has_capability("IDLE") else ())
            ]
            thorough_at = time.monotonic() + THOROUGH_SECONDS
            while not self._stopped.is_set():
                self._use_list(sync)
                self._passes += 1
                self._wake.wait(POLL_SECONDS)
                self._wake.clear()
                if failure := next((watch.failure for watch in watches if watch.failure), None):
                    raise ConnectionError(0, f"stopped waiting for mail ({type(failure).__name__})")
                if thorough := time.monotonic() > thorough_at:
                    thorough_at = time.monotonic() + THOROUGH_SECONDS
                sync.run(thorough)
                marks.observe(sync)

    def _catch_up(self, sync: Sync) -> None:
        sync.run(thorough=True)
        marks.observe(sync)
        # The tick expires old mail, and its list is the first that is fit to mark from.
        self._loaded = time.time()
        sync.tell([{"type": "tick"}])
        sync.ledger.save()
        count = len(sync.progress.known)
        self._outlet.say(f"up to date, with {count:,} messages from {self.account.days} days")
        if not sync.mirror.with_use(Filing.SENT):
            self._outlet.say("no sent folder was found, so replies go unseen; see --sent-folder")

    def _finish(self, sync: Sync) -> None:
        deadline = time.monotonic() + LIST_SECONDS
        while self.account.mark and sync.progress.known and not self._current_list():
            if self._stopped.is_set() or not self._wake.wait(deadline - time.monotonic()):
                raise SourceError("no list came back to mark from. Is a worker running?")
            self._wake.clear()
        self._use_list(sync)

    def _current_list(self) -> Ranking | None:
        ranking = self._ranking
        return ranking if ranking and ranking.as_of.timestamp() > self._loaded - 0.001 else None

    def _use_list(self, sync: Sync) -> None:
        if not (ranking := self._current_list()):
            return
        order = [item.id for item in ranking.items]
        if self._outlet.show and order != self._shown:
            self._shown = order
            self._outlet.show(ranking)
        if self.account.mark:
            replies = [item for item in ranking.items if item.kind == "reply"]
            self._mark(sync, {item.id: item for item in replies[: self.account.mark_top]})

    def _mark(self, sync: Sync, top: dict[str, Item]) -> None:
        keyword = self.account.keyword
        new, stale = marks.plan(sync, top)
        if self._dry_run:
            for ids, verb in ((new, "set"), (stale, "remove")):
                for id_ in ids:
                    if id_ not in self._planned:
                        self._outlet.say(f"would {verb} {keyword} on {id_}")
            self._planned = {*new, *stale}
            return
        if new:
            marks.put(sync.mirror, sync.ledger, keyword, new)
        if stale:
            marks.remove(sync.mirror, sync.ledger, keyword, stale, every=False)
