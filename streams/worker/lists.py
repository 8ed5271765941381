"""The lists of a batch's users, made many at once, and when each is next due to change."""

from collections.abc import Callable, Iterator, Sequence

from ...models.contract.events import Tick
from ...models.rankers.listing import Listing
from ...state.store import Store
from ..kafka.records import Output
from .user_batch import UserBatch

QUIET_SECONDS = 3.0
"""A user is not quiet before this, so a replay in progress draws no ticks."""
STUCK_SECONDS = 600.0
ITEMS_AT_ONCE = 8_000
"""More would not fit the processor's cache."""

Users = Sequence[UserBatch]


class Lists:
    """Score every open item, fetch the faces of the best, and give each user their list."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.failed: dict[UserBatch, Exception] = {}
        """Those of whom no list can be made."""
        self.overtaken: set[UserBatch] = set()
        """Those whom another writer has changed since they were read."""

    async def make(self, batches: Users) -> None:
        for batch in batches:
            if batch.gone and not batch.mode.every_event:
                batch.outputs.append(Output(batch.entry.user, None))
        scored: list[tuple[Users, Listing]] = []
        for users in _groups([batch for batch in batches if batch.view]):
            self._isolating(users, lambda users: scored.append((users, _score(users))))
        await self._fetch(scored)
        for users, listing in scored:
            try:
                _publish(users, listing)
            except Exception:
                others = [batch for batch in users if batch not in self.overtaken]
                self._isolating(others, lambda users: _publish(users, _score(users)))

    async def _fetch(self, scored: list[tuple[Users, Listing]]) -> None:
        wanted = {
            batch: lacking
            for users, listing in scored
            for batch, names in zip(users, listing.published.pages, strict=True)
            if (lacking := batch.entry.pages.lacking(names))
        }
        requests = [(batch.entry.user, names) for batch, names in wanted.items()]
        found = await self._store.read(requests, reserve=False) if requests else []
        for batch, stored in zip(wanted, found, strict=True):
            if stored.revision == batch.entry.revision:
                batch.entry.pages.supply(stored.pages, whole=False)
            else:
                self.overtaken.add(batch)

    def _isolating(self, users: Users, step: Callable[[Users], None]) -> None:
        try:
            if users:
                step(users)
        except Exception as error:
            if len(users) == 1:
                self.failed[users[0]] = error
            else:
                self._isolating(users[: len(users) // 2], step)
                self._isolating(users[len(users) // 2 :], step)


def _groups(batches: Users) -> Iterator[Users]:
    start = items = 0
    for end, batch in enumerate(batches, 1):
        items += batch.view.size if batch.view else 0
        if items >= ITEMS_AT_ONCE or end == len(batches):
            yield batches[start:end]
            start, items = end, 0


def _score(users: Users) -> Listing:
    views = [batch.view for batch in users if batch.view]
    listing = Listing(views, users[0].mode.settings, users[0].entry.box.prior)
    for batch, deadline in zip(users, listing.deadlines(), strict=True):
        batch.due = deadline and _wall_time(batch, deadline)
    return listing


def _publish(users: Users, listing: Listing) -> None:
    """If this raises, no list was given."""
    if not users[0].mode.every_event:
        for batch, ranking in zip(users, listing.records(), strict=True):
            batch.outputs.append(Output(batch.entry.user, ranking))


def _wall_time(batch: UserBatch, deadline: float) -> float:
    """When the user's clock reaches the deadline, if no mail comes."""
    header = batch.entry.header
    due = header.moved_at + max(deadline - header.clock, QUIET_SECONDS)
    for last in batch.records[-1:]:
        if isinstance(last.event, Tick) and due <= last.millis / 1_000:
            return last.millis / 1_000 + STUCK_SECONDS  # the next tick would not help either
    return due
