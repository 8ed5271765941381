"""Each user's running figure of how well their list foretold their answers."""

from ..tables.pages import Pages
from ..tables.rows import Item, Quality
from ..tables.table import Single
from .listing import Listing

QUALITY = Single("quality", Quality)
SPAN = 200


def measure(pages: Pages, listing: Listing, answered: Item) -> None:
    """Note where an item stood in one user's list, just before they answered it."""
    items = listing.open
    replies = items.of.follow_up == 0
    ours, theirs = (
        next((place for place, item in enumerate(listed, 1) if item is answered), float("inf"))
        for listed in (
            items.items(listing.order[replies[listing.order]]),
            items.items(replies.nonzero()[0]),
        )
    )
    quality = QUALITY.get(pages)
    quality.answers += 1
    step = 1 / min(quality.answers, SPAN)
    quality.reciprocal_rank += step * (1 / ours - quality.reciprocal_rank)
    quality.top3 += step * ((ours <= 3) - quality.top3)
    quality.newest_reciprocal_rank += step * (1 / theirs - quality.newest_reciprocal_rank)
    quality.newest_top3 += step * ((theirs <= 3) - quality.newest_top3)
    QUALITY.put(pages, quality)
