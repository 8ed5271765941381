"""Follow one account for as long as it takes, through any failure of the link."""

import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

from ...models.contract.ranking import Ranking
from ..files.tally import SourceError
from . import aliases, credentials
from .account import Account
from .feed import Feed, Forgotten
from .folders import Role
from .intake import Advance
from .ledger import Ledger
from .marking import Marking, unmark
from .refusals import FAILURES, Throttled, explain, wait_asked
from .session import LONGEST_WAIT, connect
from .sync import Sync
from .watch import Watch

POLL_SECONDS = 10
"""Between looks at every folder, for each ten of them."""
LIST_SECONDS = 60
FIRST_LIST_SECONDS = 3
"""A single run waits this long to see a list, by whose absence the next would know a `forget`."""
RETRY_SECONDS = (0.25, 15)
REFUSED_SECONDS = 60
"""Trying a wrong password often can lock an account."""


@dataclass(frozen=True)
class Reporter:
    """How a bridge tells of its work."""

    say: Callable[[str], None]
    advance: Advance = lambda done, total: None
    settle: Callable[[], None] = lambda: None
    """It has caught up, or it has failed and will try again."""


class Bridge:
    """Holds the account's ledger from the start until `run` or `undo` returns."""

    def __init__(
        self, account: Account, folder: Path, feed: Feed, reporter: Reporter, dry_run: bool = False
    ) -> None:
        self.account, self.feed, self._reporter, self._dry_run = account, feed, reporter, dry_run
        self.password: str | None = None
        """What the user typed, where the account names no source."""
        self.stale_since: float | None = None
        """While mail cannot be fetched, when it last was."""
        self._ledger = Ledger(folder, account)
        self._wake, self._stopped = threading.Event(), threading.Event()
        self._changed = False
        self._said: set[str] = set()
        self._loaded = 0.0
        self._passes = 0
        feed.listeners.append(self._on_list)

    def resume(self, destination: str | None, has_list: bool | None) -> None:
        """`destination` names a service that keeps its state, and `has_list` is for this user."""
        self._ledger.resume(destination)
        progress, account = self._ledger.record.progress, self.account
        if progress.listed and has_list is False:
            self.feed.take(None)
        progress.listed |= bool(has_list)
        self.feed.join(progress)
        login = [account.name.lower()] if "@" in account.name.strip("@") else []
        self.feed.add_aliases([*account.aliases, *login, *aliases.learned(progress)])

    def start_over(self) -> None:
        """Publish the history again, also of a user who was forgotten."""
        self._ledger.resume(None)
        self.feed.start_over()

    def stop(self) -> None:
        self._stopped.set()
        self._wake.set()

    def run(self, once: bool = False, patient: bool = False) -> None:
        """Follow until stopped or forgotten, or catch up `once`.

        An account that has never worked raises `SourceError`, unless `patient`.
        """
        try:
            with suppress(Forgotten):
                self._keep_following(once, patient)
        finally:
            if self.feed.forgotten:
                self._erase()
            else:
                with suppress(SourceError):
                    self._ledger.save()
            self._ledger.close()

    def undo(self) -> None:
        """Take off every mark that the bridge has set, whatever its kind or folder."""
        try:
            count = self._unmark()
        except FAILURES as error:
            raise SourceError(explain(error, self.account)) from None
        finally:
            self._ledger.close()
        self._reporter.say(f"{'would remove' if self._dry_run else 'removed'} {count} marks")

    def _keep_following(self, once: bool, patient: bool) -> None:
        delay, said = RETRY_SECONDS[0], ""
        while not (self._stopped.is_set() or self.feed.forgotten):
            passes = self._passes
            try:
                return self._follow(once)
            except FAILURES as error:
                reason, refused = explain(error, self.account), isinstance(error, SourceError)
                self.stale_since = self._ledger.current_at
                asked = wait_asked(str(error))
                has_worked = self._passes or (self._ledger.record.has_worked and not refused)
                if once or not (patient or has_worked or isinstance(error, Throttled)):
                    raise SourceError(reason) from None
            if self._passes > passes + 1:
                delay, said = RETRY_SECONDS[0], ""
            if reason != said:
                when = f" in {asked / 60:.0f} minutes" if asked > LONGEST_WAIT else ""
                self._reporter.say(f"{reason}; trying again{when}")
            self._reporter.settle()
            self._stopped.wait(max(delay, asked, REFUSED_SECONDS * refused))
            delay, said = min(2 * delay, RETRY_SECONDS[1]), reason

    def _follow(self, once: bool) -> None:
        secret = self._secret()
        with connect(self.account, secret, self._say_once) as session, ExitStack() as stack:
            sync = Sync(session, self._ledger, self.feed, self._reporter.advance)
            marking = Marking(sync, self._dry_run, self._reporter.say)
            self._catch_up(sync, marking)
            if once:
                return self._finish(marking)
            followed = sync.mirror.with_role(Role.INBOX) + sync.mirror.with_role(Role.SENT)[:1]
            watches = [
                stack.enter_context(
                    Watch(connect(self.account, secret, self._say_once), name, self._on_change)
                )
                for name in (followed if session.client.has_capability("IDLE") else ())
            ]
            self._keep_up(sync, marking, watches)

    def _catch_up(self, sync: Sync, marking: Marking) -> None:
        self._pass(sync, marking, everywhere=True)
        # The tick expires old mail, and its list is the first that is fit to mark from.
        self._loaded, known = time.time(), sync.progress.known
        sync.tell([{"type": "tick"}] if known else [])
        self._say_once(f"up to date, with {len(known):,} messages from {self.account.days} days")
        if not any(message.sent for message in known.values()):
            self._say_once(
                "no sent mail was found, so answered mail stays listed and there is little to "
                "learn from. If the server keeps it, name its folder with --sent-folder"
            )
        self._reporter.settle()

    def _keep_up(self, sync: Sync, marking: Marking, watches: list[Watch]) -> None:
        polled = time.monotonic()
        while not self._stopped.is_set():
            marking.apply(self._current_list())
            self._passes += 1
            poll_at = polled + POLL_SECONDS * max(1, len(sync.mirror.read) / 10)
            self._wake.wait(min([poll_at, *sync.awaiting_reply.values()]) - time.monotonic())
            self._wake.clear()
            for watch in watches:
                if watch.failure and watch.has_worked:
                    raise watch.failure
                if watch.failure:
                    reason = explain(watch.failure, self.account)
                    self._say_once(f"{reason}; looking at {watch.folder} from time to time")
            if self._changed or sync.awaiting_reply:
                self._changed = False
                self._pass(sync, marking, everywhere=False)
            if time.monotonic() >= poll_at:
                self._pass(sync, marking, everywhere=True)
                polled = time.monotonic()

    def _pass(self, sync: Sync, marking: Marking, everywhere: bool) -> None:
        sync.run(everywhere)
        marking.observe()
        self._ledger.save()
        self._ledger.mark_current()
        self.stale_since = None

    def _finish(self, marking: Marking) -> None:
        progress = self._ledger.record.progress
        if progress.known and self.account.mark:
            if not self._await_list(LIST_SECONDS):
                raise SourceError("no list came back to mark from. Is a worker running?")
            marking.apply(self._current_list())
        elif progress.known and not progress.listed:
            self._await_list(FIRST_LIST_SECONDS)

    def _await_list(self, seconds: float) -> bool:
        deadline = time.monotonic() + seconds
        while not self._current_list():
            if self.feed.forgotten:
                raise Forgotten
            if self._stopped.is_set() or not self._wake.wait(deadline - time.monotonic()):
                return False
            self._wake.clear()
        return True

    def _erase(self) -> None:
        try:
            self.feed.finish_forgetting()
            if any(self._ledger.record.marks.values()):
                self._unmark()
        except FAILURES as error:
            self._reporter.say(f"{explain(error, self.account)}; any marks stay on the mail")
        self._ledger.erase()
        self._reporter.say(
            "was forgotten, so the bridge has erased its record. --start-over loads the mail again"
        )

    def _unmark(self) -> int:
        with connect(self.account, self._secret(), self._say_once) as session:
            return unmark(session, self._ledger, self._dry_run)

    def _secret(self) -> str:
        tokens, say = self._ledger.tokens, self._reporter.say
        return credentials.secret(self.account, self.password, tokens, say)

    def _current_list(self) -> Ranking | None:
        ranking = self.feed.ranking
        return ranking if ranking and ranking.as_of.timestamp() > self._loaded - 0.001 else None

    def _on_list(self) -> None:
        self._ledger.record.progress.listed = True
        if self.feed.forgotten:
            self._stopped.set()
        self._wake.set()

    def _on_change(self) -> None:
        self._changed = True
        self._wake.set()

    def _say_once(self, text: str) -> None:
        if text not in self._said:
            self._said.add(text)
            self._reporter.say(text)
