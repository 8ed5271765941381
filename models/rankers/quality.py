"""Each user's running figure of how well their list foretold their answers."""

from ..tables.pages import Pages
from ..tables.rows import Quality
from ..tables.table import Single
from .listing import Listing

QUALITY = Single("quality", Quality)
SPAN = 200


def measure(pages: Pages, listing: Listing, answered: int) -> None:
    """Note where the item with this key stood in one user's list, just before they answered it."""
    of = listing.open.of
    keys, replies = of.rows["key"], ~of.follow_up
    ours, theirs = (
        listed.index(answered) + 1 if answered in listed else float("inf")
        for listed in (keys[listing.order[replies[listing.order]]].tolist(), keys[replies].tolist())
    )
    quality = QUALITY.get(pages)
    quality.answers += 1
    step = 1 / min(quality.answers, SPAN)
    quality.reciprocal_rank += step * (1 / ours - quality.reciprocal_rank)
    quality.top3 += step * ((ours <= 3) - quality.top3)
    quality.newest_reciprocal_rank += step * (1 / theirs - quality.newest_reciprocal_rank)
    quality.newest_top3 += step * ((theirs <= 3) - quality.newest_top3)
    QUALITY.put(pages, quality)
