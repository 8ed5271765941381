"""Compare an account with what the service has been told, and publish the difference."""

import time
from collections.abc import Collection, Iterable
from datetime import UTC, datetime, timedelta
from typing import Any

from ...models.contract.events import ActionName, encode
from ...models.mail.decoding import decode, validate
from . import actions
from .copies import Copy
from .feed import Feed
from .folders import Role
from .intake import Advance, Intake
from .ledger import Ledger
from .mirror import Mirror
from .record import Known, Place
from .session import Session

BUSY_ROLES = (Role.INBOX, Role.SENT, Role.ALL)
FLAG_SECONDS = (60, 900)
"""Without CONDSTORE, how often flags are read where mail arrives, and elsewhere."""
RETRY_SECONDS = (15, 3_600)
"""How soon what the server refused is asked for again, doubling each time."""
REPLY_SECONDS = 5
"""A mail client flags a message as answered at about the time that it saves the reply."""


class Sync:
    """Lives as long as one connection."""

    def __init__(self, session: Session, ledger: Ledger, feed: Feed, advance: Advance) -> None:
        self.account, self.ledger, self._feed = session.account, ledger, feed
        self.progress = ledger.record.progress
        self.mirror = Mirror(session, self.progress)
        self.awaiting_reply: dict[str, float] = {}
        """Mail that is flagged as answered, and until when its reply may yet be saved."""
        self._intake = Intake(self.mirror, ledger, feed, advance)
        self._live = False
        self._retry_at, self._retry_delay = 0.0, RETRY_SECONDS[0]
        if self.account.days > (self.progress.days or self.account.days):
            for folder in self.progress.folders.values():
                folder.ids = {uid: id_ for uid, id_ in folder.ids.items() if id_}
        self.progress.days = self.account.days

    def run(self, everywhere: bool) -> None:
        """Look at the inbox and sent mail, and `everywhere` if asked or if mail has left."""
        self.tell([])
        mirror, known = self.mirror, self.progress.known
        if everywhere and self._live:
            mirror.list_folders()
        self._retry_refused()
        self._look(everywhere)
        # Mail can move from a folder that is yet to be looked at into one that just was.
        for _ in range(2):
            if not self._missing():
                break
            mirror.list_folders()
            self._look(everywhere=True)
        ids = (mirror.changed | self.awaiting_reply.keys()) & known.keys()
        copies = mirror.copies(ids)
        mirror.changed.clear()
        self.tell(
            {"type": "action", "id": id_, "action": action}
            for id_, message in known.items()
            if id_ in ids and not message.sent
            for action in self._actions(id_, message, copies[id_].values())
        )
        self._live = True

    def tell(self, events: Iterable[dict[str, Any]]) -> None:
        """Publish events dated now. If that fails, the next call sends the very same ones."""
        common = {"user": self.account.user, "time": datetime.now(UTC)}
        self.progress.outbox += [encode(validate(common | fields)) for fields in events]
        if self.progress.outbox:
            self.ledger.save()
            self._feed.publish([decode(value) for value in self.progress.outbox], self.progress)
            self.progress.outbox = []

    def filtered(self) -> set[str]:
        """The user's folders that filters are known to deliver to."""
        return self.progress.filtered | {name.lower() for name in self.account.folders}

    def _look(self, everywhere: bool) -> None:
        mirror, filtered = self.mirror, self.filtered()
        since = datetime.now(UTC) - timedelta(days=self.account.days)
        # The inbox goes last: where one folder holds all mail, new mail can show there first.
        for name in reversed(mirror.read):
            role = mirror.roles[name]
            if everywhere:
                busy = role in BUSY_ROLES or name.lower() in filtered
                mirror.look(name, since, FLAG_SECONDS[0 if busy else 1])
            elif role in BUSY_ROLES:
                mirror.look(name, since, 0 if role is Role.INBOX else FLAG_SECONDS[0])
        self._expire(since.timestamp())
        self._intake.run(since)

    def _retry_refused(self) -> None:
        mirror, now = self.mirror, time.monotonic()
        if not mirror.refused:
            self._retry_at, self._retry_delay = 0.0, RETRY_SECONDS[0]
        elif not self._retry_at:
            self._retry_at = now + self._retry_delay
        elif now > self._retry_at:
            mirror.unsettled |= mirror.refused
            mirror.refused.clear()
            self._retry_delay = min(2 * self._retry_delay, RETRY_SECONDS[1])
            self._retry_at = now + self._retry_delay

    def _expire(self, edge: float) -> None:
        """Mail is forgotten before it leaves the mirror, or it would seem to have been deleted."""
        progress = self.progress
        if old := {id_ for id_, message in progress.known.items() if message.time < edge}:
            for id_ in old:
                del progress.known[id_]
                self.awaiting_reply.pop(id_, None)
            for gmail_id in [key for key, id_ in progress.gmail_ids.items() if id_ in old]:
                del progress.gmail_ids[gmail_id]

    def _missing(self) -> bool:
        """Whether a message that was waiting is in no folder, as far as the mirror knows."""
        known = self.progress.known
        ids = self.mirror.changed & known.keys()
        waiting = {i for i in ids if not known[i].sent and known[i].place in (None, "open")}
        return len(self.mirror.copies(waiting)) < len(waiting)

    def _actions(self, id_: str, known: Known, copies: Collection[Copy]) -> list[ActionName]:
        if not copies:
            if known.place not in (None, "open"):
                return []
            self.awaiting_reply.pop(id_, None)
            return actions.update(known, self._out_of_sight(), actions.flags_told(known), False)
        flags = set[str]().union(*(copy.flags for copy in copies))
        if self.ledger.record.marks.get("\\Flagged", {}).get(id_, "cleared") != "cleared":
            flags.discard("\\flagged")  # the bridge's own mark is no star
        place = self._place(known, copies)
        replied, now = id_ in self._feed.replied, time.monotonic()
        deadline = self.awaiting_reply.pop(id_, now + REPLY_SECONDS)
        unexplained = "\\answered" in flags and not (known.answered or replied)
        if unexplained and self._live and place == "open" and now < deadline:
            self.awaiting_reply[id_] = deadline
            flags.discard("\\answered")
        return actions.update(known, place, flags, replied)

    def _place(self, known: Known, copies: Collection[Copy]) -> Place:
        if known.home and known.place == "open" and not self._has_folder(known.home):
            known.home = min((name for copy in copies for name in copy.filed_under), default="")
        if (home := actions.home_of(known, copies, self.filtered())) is None:
            return actions.closed_place(copies)
        # Only a bridge that was watching the inbox knows that the mail never lay there.
        if home and self._live and known.place is None:
            self.progress.filtered.add(home)
        known.home = home
        return "open"

    def _has_folder(self, home: str) -> bool:
        """If not, it was renamed, and its mail still waits."""
        return any(name.lower() == home for name in self.mirror.roles)

    def _out_of_sight(self) -> Place:
        """Mail that is nowhere was deleted, unless the server hides a place where it may be."""
        mirror = self.mirror
        hidden = mirror.refused or (mirror.session.is_gmail and not mirror.by_label)
        return "archived" if hidden else "deleted"
