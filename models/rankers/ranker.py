"""What a ranker is, and the three plain ones: `newest`, `svm` and `mosr`."""

import weakref
from typing import TYPE_CHECKING, NamedTuple

from ..settings import DAY
from ..tables.rows import Waiting

if TYPE_CHECKING:
    from ..mailbox import Mailbox

CAUTIOUS_LEVEL = 3


class Scores(NamedTuple):
    items: list[Waiting]
    """Those that the ranker would list."""
    order: list[float]
    """Higher comes first, across both kinds. Ties go to the newer."""
    probability: list[float]
    notes: list[str] | None = None
    """For each, a reason that holds only now, or an empty string."""


class Ranker:
    """Scores waiting conversations, given newest first. It changes no state.

    Rules, stars, snoozes and explicit levels are applied around it, the same for every ranker.
    """

    def __init__(self, box: "Mailbox") -> None:
        self.box: Mailbox = weakref.proxy(box)  # no cycle, so an evicted mailbox is freed at once

    def replies(self, items: list[Waiting]) -> Scores:
        raise NotImplementedError

    def follow_ups(self, items: list[Waiting]) -> Scores:
        return self.replies(items)

    def level(self, item: Waiting) -> int:
        return item.level or CAUTIOUS_LEVEL

    def reasons(self, item: Waiting) -> list[str]:
        return []

    def expires(self, item: Waiting) -> float:
        return item.expires


class Newest(Ranker):
    def replies(self, items: list[Waiting]) -> Scores:
        clock = self.box.clock
        freshness = [0.5 ** ((clock - item.time) / DAY) for item in items]
        return Scores(items, [item.time for item in items], freshness)

    def reasons(self, item: Waiting) -> list[str]:
        return ["Newest first"]


class Svm(Ranker):
    def replies(self, items: list[Waiting]) -> Scores:
        levels = [item.label or self.level(item) for item in items]
        return Scores(items, [*levels], [(level - 1) / 4 for level in levels])

    def reasons(self, item: Waiting) -> list[str]:
        if item.label:
            return []
        return [f"Like your other level {item.level} mail" if item.level else "Too few labels yet"]


class Mosr(Ranker):
    """The paper ranks people, so a conversation takes its contact's place.

    If the user has since been in touch with them about something else, it goes last.
    """

    def replies(self, items: list[Waiting]) -> Scores:
        items = [item for item in items if self.expires(item) >= self.box.clock]
        ranks = self.box.mosr.ranks()
        scores = [
            1 - (ranks[i.contact] - 1) / len(ranks) if i.contact in ranks else 0 for i in items
        ]
        return Scores(items, scores, [min(score, 1.0) for score in scores])

    def reasons(self, item: Waiting) -> list[str]:
        return ["By closeness, timeliness and conciseness"]

    def expires(self, item: Waiting) -> float:
        settings = self.box.settings
        return item.expires - max(0.0, settings.keep_days - settings.mosr_window_days) * DAY
