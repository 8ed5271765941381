"""The lists of a batch's users, made all at once, and when each is next due to change."""

from collections.abc import Sequence

from ...models.contract.events import Tick
from ...models.rankers.listing import Listing
from ..kafka.records import Output
from .user_batch import UserBatch

QUIET_SECONDS = 3.0
"""A user is not quiet before this, so a replay in progress draws no ticks."""
STUCK_SECONDS = 600.0


def make_lists(batches: Sequence[UserBatch]) -> dict[UserBatch, Exception]:
    """Give each user their list or tombstone, and return those of whom none can be made."""
    try:
        _list_together(batches)
    except Exception as error:
        if len(batches) == 1:
            return {batches[0]: error}
        middle = len(batches) // 2
        return make_lists(batches[:middle]) | make_lists(batches[middle:])
    return {}


def _list_together(batches: Sequence[UserBatch]) -> None:
    """If this raises, no list was given."""
    if views := {batch: batch.view for batch in batches if batch.view}:
        first = next(iter(views))
        listing = Listing([*views.values()], first.mode.settings, first.entry.box.prior)
        for batch, deadline in zip(views, listing.deadlines(), strict=True):
            batch.due = deadline and _wall_time(batch, deadline)
        if not first.mode.every_event:
            for batch, ranking in zip(views, listing.records(), strict=True):
                batch.outputs.append(Output(batch.entry.user, ranking))
    for batch in batches:
        if batch.gone and not batch.mode.every_event:
            batch.outputs.append(Output(batch.entry.user, None))


def _wall_time(batch: UserBatch, deadline: float) -> float:
    """When the user's clock reaches the deadline, if no mail comes."""
    header = batch.entry.header
    due = header.moved_at + max(deadline - header.clock, QUIET_SECONDS)
    for last in batch.records[-1:]:
        if isinstance(last.event, Tick) and due <= last.millis / 1_000:
            return last.millis / 1_000 + STUCK_SECONDS  # the next tick would not help either
    return due
