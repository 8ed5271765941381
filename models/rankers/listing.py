"""From the candidate sets to the published list, the same way for every ranker."""

from collections.abc import Callable
from operator import itemgetter
from typing import TYPE_CHECKING, Any

from ..contract.ranking import Ranking
from ..inbox.candidates import rule_for
from ..settings import RankerName
from ..tables.memory import ONLY
from ..tables.rows import Quality, Waiting
from .adaptive import Adaptive
from .ranker import Mosr, Newest, Ranker, Scores, Svm

if TYPE_CHECKING:
    from ..mailbox import Mailbox

RANKERS: dict[RankerName, Callable[["Mailbox"], Ranker]] = {
    "adaptive": Adaptive,
    "mosr": Mosr,
    "svm": Svm,
    "newest": Newest,
}
QUALITY_SPAN = 200

Entry = tuple[tuple[bool, float], float, str, Waiting]
"""Whether it is pinned and its order; its probability; its note; the item."""


def ordered(box: "Mailbox", items: list[Waiting], score: Callable[..., Scores]) -> list[Entry]:
    """Best first, with VIPs, starred mail and what is back from a snooze ahead of the rest."""
    if not items:
        return []
    items, order, probability, notes = score(items)
    pinned = [item.starred or item.snoozed for item in items]
    if box.memory.rules:
        pinned = [pin or _is_vip(box, item) for pin, item in zip(pinned, items, strict=True)]
    keys = zip(pinned, order, strict=True)
    entries = zip(keys, probability, notes or [""] * len(items), items, strict=True)
    return sorted(entries, key=itemgetter(0), reverse=True)


def _is_vip(box: "Mailbox", item: Waiting) -> bool:
    return rule_for(box.memory, item.contact) == "vip"


def ranking(box: "Mailbox", top: int) -> Ranking:
    replies = ordered(box, box.replies.current(), box.ranker.replies)
    follow_ups = ordered(box, box.follow_ups.current(), box.ranker.follow_ups)
    entries: list[tuple[Entry, str]] = [(entry, "reply") for entry in replies[:top]]
    if follow_ups:
        entries += [(entry, "follow_up") for entry in follow_ups[:top]]
        entries.sort(key=lambda pair: pair[0][0], reverse=True)
    head = box.memory.head
    return Ranking.model_validate(
        {
            "user": box.user,
            "sequence": head.sequence,
            "as_of": round(head.clock, 6),
            "last_event_id": head.last_event_id,
            "ranker": box.settings.ranker,
            "waiting": len(replies) + len(follow_ups),
            "items": [_item(box.ranker, entry, kind) for entry, kind in entries],
        }
    )


def _item(ranker: Ranker, entry: Entry, kind: str) -> dict[str, Any]:
    (pinned, _), probability, note, item = entry
    reasons = [*ranker.reasons(item)[:2], note] if note else ranker.reasons(item)
    if item.label:
        reasons = [f"You rated it {item.label} of 5", *reasons]
    level = ranker.level(item)
    if pinned and _is_vip(ranker.box, item):
        level, reasons = 5, [f"{item.contact} is a VIP", *reasons]
    if item.starred:
        level, reasons = 5, ["You starred it", *reasons]
    if item.snoozed:
        reasons = ["Back from a snooze", *reasons]
    return {
        "id": item.id,
        "kind": kind,
        "contact": item.contact,
        "subject": item.subject,
        "time": item.time,
        "probability": round(probability, 6),
        "level": item.label or level,
        "reasons": reasons[:3] or ["Not answered yet"],
    }


def measure(box: "Mailbox", answered: Waiting) -> None:
    """Note where a conversation stood just before the user answered it."""
    newest = box.replies.current()
    listed = [item for *_, item in ordered(box, newest, box.ranker.replies)]
    ours, theirs = (
        next((place for place, item in enumerate(items, 1) if item is answered), float("inf"))
        for items in (listed, newest)
    )
    quality = box.memory.quality.get(ONLY) or Quality()
    quality.answers += 1
    step = 1 / min(quality.answers, QUALITY_SPAN)
    quality.reciprocal_rank += step * (1 / ours - quality.reciprocal_rank)
    quality.top3 += step * ((ours <= 3) - quality.top3)
    quality.newest_reciprocal_rank += step * (1 / theirs - quality.newest_reciprocal_rank)
    quality.newest_top3 += step * ((theirs <= 3) - quality.newest_top3)
    box.memory.quality.put(ONLY, quality)
