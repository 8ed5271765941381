"""Keep an account's marks in step with the user's list."""

from collections.abc import Callable

from ...models.contract.ranking import Ranking
from .ledger import Ledger
from .marks import FLAG, Marks
from .mirror import Mirror
from .record import Progress
from .refusals import Refused
from .session import Session
from .sync import Sync


class Marking:
    """Lives as long as one connection. A server that refuses marks still has its mail followed."""

    def __init__(self, sync: Sync, dry_run: bool, say: Callable[[str], None]) -> None:
        self._sync, self._dry_run, self._say = sync, dry_run, say
        self._marks = Marks(sync.mirror, sync.ledger)
        self._mark: str | None = None
        self._planned: set[str] = set()
        self._refused = False

    def observe(self) -> None:
        self._sync.tell(self._marks.observe())

    def apply(self, ranking: Ranking | None) -> None:
        account = self._sync.account
        if not (ranking and account.mark) or self._refused:
            return
        replies = [item.id for item in ranking.items if item.kind == "reply"]
        try:
            self._update(self._mark or self._choose(), replies[: account.mark_top])
        except Refused as refusal:
            self._refused = True
            self._say(f"cannot mark mail: {refusal}")

    def _choose(self) -> str:
        self._mark = self._marks.choose()
        if self._mark == FLAG:
            self._sync.mirror.session.say("this server keeps no keywords, so the mark is its flag")
        return self._mark

    def _update(self, mark: str, top: list[str]) -> None:
        new, stale = self._marks.plan(mark, top)
        if self._dry_run:
            for ids, verb in ((new, "set"), (stale, "remove")):
                for id_ in ids:
                    if id_ not in self._planned:
                        self._say(f"would {verb} {mark} on {id_}")
            self._planned = {*new, *stale}
            return
        if new:
            self._marks.put(mark, new)
        if stale:
            self._marks.remove(mark, stale, search=False)


def unmark(session: Session, ledger: Ledger, dry_run: bool) -> int:
    """Take off every mark of the bridge's, and say how many there were."""
    marks, count = Marks(Mirror(session, Progress()), ledger), 0
    for mark, states in ledger.record.marks.items():
        ids = {id_ for id_, state in states.items() if state != "cleared"}
        count += len(ids)
        if ids and not dry_run:
            marks.remove(mark, ids, search=True)
    return count
