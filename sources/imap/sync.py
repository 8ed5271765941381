"""Compare an account with what the service has been told, and publish the difference."""

import time
from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any

from ...models.contract.events import Event, encode
from ...models.mail.decoding import decode, validate
from ...models.mail.mime import Parsed
from ..files.filing import ACTIONS, Filing
from ..files.owner import untagged
from .account import Account
from .download import batches, download
from .ledger import Known, Ledger
from .mirror import Arrival, Flags, Mirror, filing_of
from .search import filed_in
from .session import INBOX, Client

Publish = Callable[[Sequence[Event]], None]
"""Returns once the service has the events."""

GONE = Filing.ARCHIVED | Filing.DELETED | Filing.JUNK
SAVE_SECONDS = 5


class Sync:
    """Lives as long as one connection."""

    def __init__(self, client: Client, account: Account, ledger: Ledger, publish: Publish) -> None:
        self.account, self.ledger, self._publish = account, ledger, publish
        self.progress = ledger.state.progress
        self.mirror = Mirror(client, account, self.progress.folders)
        self._own = {untagged(address.lower()) for address in (account.user, *account.aliases)}

    def run(self, thorough: bool) -> None:
        """Archive, trash and junk are read when `thorough`, or when mail has left the inbox."""
        self.tell([])
        mirror = self.mirror
        followed = [*mirror.with_use(Filing.SENT), INBOX]
        self._load(followed + mirror.with_use(GONE) if thorough else followed)
        inbox = mirror.contents()
        if missing := self._vanished(inbox):
            mirror.list_folders()
            # The inbox goes last: where one folder holds all mail, new mail can show there first.
            self._load([*mirror.with_use(GONE), INBOX])
            missing &= self._vanished(inbox := mirror.contents())
        filings = self._whereabouts(missing)
        self._report(filings | {id_: filing_of(flags) for id_, flags in inbox.items()})
        self.ledger.save()

    def tell(self, events: Iterable[dict[str, Any]]) -> None:
        """Publish events dated now. If that fails, the next call sends the very same ones."""
        common = {"user": self.account.user, "time": datetime.now(UTC)}
        self.progress.outbox += [encode(validate(common | fields)) for fields in events]
        if self.progress.outbox:
            self.ledger.save()
            self._publish([decode(value) for value in self.progress.outbox])
            self.progress.outbox = []

    def _load(self, names: list[str]) -> None:
        now = datetime.now(UTC)
        since = now - timedelta(days=self.account.days)
        arrivals = sorted(
            (arrival for name in names for arrival in self.mirror.look(name, since, now)),
            key=lambda arrival: (arrival.time, names.index(arrival.folder), arrival.uid),
        )
        saved = time.monotonic()
        for batch in batches(arrivals):
            self._take(batch)
            if time.monotonic() - saved > SAVE_SECONDS:
                self.ledger.save()
                saved = time.monotonic()
        # Mail is forgotten before it leaves the mirror, or it would seem to have been deleted.
        known, edge = self.progress.known, since.timestamp()
        for id_ in [id_ for id_, message in known.items() if message.time < edge]:
            del known[id_]

    def _take(self, batch: Sequence[Arrival]) -> None:
        messages: dict[tuple[str, int], Parsed] = {}
        for name in {arrival.folder for arrival in batch}:
            self.mirror.select(name)
            found = download(self.mirror.client, [a.uid for a in batch if a.folder == name])
            messages |= {(name, uid): message for uid, message in found.items()}
        events: list[Event] = []
        known: dict[str, Known] = {}
        for delivered, name, uid in batch:
            filing = self.mirror.uses[name] | filing_of(self.mirror.flags[name][uid])
            if (message := messages.get((name, uid))) and not filing & (Filing.JUNK | Filing.DRAFT):
                id_ = message.fields["id"]
                if id_ not in known and id_ not in self.progress.known:
                    sent = Filing.SENT in filing or untagged(message.fields["from"]) in self._own
                    common = {"user": self.account.user, "time": delivered}
                    kind = "sent" if sent else "received"
                    events.append(validate({**message.fields, **common, "type": kind}))
                    known[id_] = Known(delivered.timestamp(), sent)
        if events:
            self._publish(self._profile(events[0].time) + events)
            self.progress.aliases = self.account.aliases
        self.progress.known |= known
        for _, name, uid in batch:
            message = messages.get((name, uid))
            self.progress.folders[name].ids[uid] = message.fields["id"] if message else ""

    def _profile(self, time: datetime) -> list[Event]:
        """Aliases go before the history that they explain, and again when they change."""
        if self.progress.aliases == self.account.aliases:
            return []
        fields = {"user": self.account.user, "time": time, "aliases": self.account.aliases}
        return [validate({**fields, "type": "profile"})]

    def _vanished(self, inbox: dict[str, Flags]) -> set[str]:
        gone = int(GONE)
        return {
            id_
            for id_, message in self.progress.known.items()
            if not (id_ in inbox or message.sent or message.filing & gone)
        }

    def _whereabouts(self, missing: set[str]) -> dict[str, Filing]:
        """What became of mail that is not in the inbox. Filing it in any folder archives it."""
        mirror, found = self.mirror, {}
        for use in (Filing.JUNK, Filing.DELETED, Filing.ARCHIVED) if missing else ():
            for name in mirror.with_use(use):
                contents = mirror.contents(name)
                found |= {id_: use | filing_of(contents[id_]) for id_ in missing & contents.keys()}
                missing = missing - contents.keys()
        others = [name for name, use in mirror.uses.items() if not use and name != INBOX]
        filed = filed_in(mirror.client, others, missing)
        for id_ in missing:
            use = Filing.ARCHIVED if id_ in filed else Filing.DELETED
            found[id_] = use | Filing(self.progress.known[id_].filing)
        return found

    def _report(self, filings: dict[str, Filing]) -> None:
        actions: list[dict[str, Any]] = []
        for id_, message in self.progress.known.items():
            if not message.sent and (now := filings.get(id_, message.filing)) != message.filing:
                for action in _actions(Filing(message.filing), Filing(now)):
                    actions.append({"type": "action", "id": id_, "action": action})
                message.filing = int(now)
        self.tell(actions)


def _actions(before: Filing, now: Filing) -> list[str]:
    names = {**ACTIONS, Filing.JUNK: "spam"}
    unstarred = ["unstarred"] if Filing.STARRED in before & ~now else []
    return unstarred + [name for flag, name in names.items() if flag in now & ~before]
