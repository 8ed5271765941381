"""From open items to published lists, the same way for every ranker and any number of users."""

from collections.abc import Sequence
from datetime import UTC, datetime
from math import inf

import msgspec
import numpy as np

from ..inbox.items import VIP, WIDTH, Numbers, numbers_of
from ..learning.prior import Prior
from ..settings import RankerName, Settings
from ..tables.rows import Item
from .adaptive import Adaptive
from .open_items import OpenItems, View
from .ranker import Mosr, Newest, Ranker, Svm

RANKERS: dict[RankerName, type[Ranker]] = {
    "adaptive": Adaptive,
    "mosr": Mosr,
    "svm": Svm,
    "newest": Newest,
}
PLAIN: Numbers[float] = Numbers(*[0.0] * WIDTH)
_encode = msgspec.json.Encoder().encode


class Listing:
    """Best first, with VIPs, starred mail and what is back from a snooze ahead of the rest."""

    def __init__(self, views: Sequence[View], settings: Settings, prior: Prior) -> None:
        self._settings, self._ranker = settings, RANKERS[settings.ranker](prior)
        self.open = items = OpenItems(views, settings)
        self.scores = self._ranker.score(items)
        self.order = np.lexsort((-self.scores.order, ~items.pinned, items.owner))
        """Indexes of the open items: user by user, and best first."""

    def records(self, top: int | None = None) -> list[bytes]:
        """Each user's `Ranking`, as JSON."""
        items, order = self.open, self.order
        follow_up = items.of.follow_up[order] > 0
        place = np.where(follow_up, items.count_before(follow_up), items.count_before(~follow_up))
        chosen = order[place < (top or self._settings.top)]
        lines = self.lines(chosen)
        ends = items.owner[chosen].searchsorted(np.arange(len(items.views) + 1)).tolist()
        needs = [
            items.total((items.of.need > 0) & (items.of.follow_up == n)).tolist() for n in (0, 1)
        ]
        totals = np.bincount(items.owner, minlength=len(items.views)).tolist()
        records = []
        for number, view in enumerate(items.views):
            heading = {
                "user": view.user,
                "sequence": view.head.sequence,
                "as_of": datetime.fromtimestamp(view.head.clock, UTC),
                "last_event_id": view.head.last_event_id,
                "ranker": self._settings.ranker,
                "waiting": totals[number],
                "open": {"reply": needs[0][number], "follow_up": needs[1][number]},
            }
            listed = b",".join(lines[ends[number] : ends[number + 1]])
            records.append(b'%b,"items":[%b]}' % (_encode(heading)[:-1], listed))
        return records

    def deadlines(self) -> list[float | None]:
        """For each user, the next time at which a tick would change the list or close a window."""
        times = [
            min(change, view.head.window_end if view.head.untrained else inf)
            for view, change in zip(self.open.views, self.open.next_changes(), strict=True)
        ]
        return [time if time < inf else None for time in times]

    def lines(self, chosen: np.ndarray) -> list[bytes]:
        """The published form of some of the open items."""
        items, scores = self.open, self.scores
        notes = scores.notes or [""]
        of = items.of
        overdue = (of.due > 0) & (of.due < items.clock)
        # Most items have none of these, and need not be unpacked to find that out.
        remarkable = of.starred + of.snoozed + of.label + of.rule + of.svm_level + abs(of.rating)
        columns = (remarkable, scores.probability, scores.level, items.pinned, overdue)
        picked = [0] * len(chosen) if scores.note is None else scores.note[chosen].tolist()
        return [
            self._line(item, numbers_of(item) if marked else PLAIN, notes[note], *shown)
            for item, note, marked, *shown in zip(
                items.items(chosen), picked, *(c[chosen].tolist() for c in columns), strict=True
            )
        ]

    def _line(
        self,
        item: Item,
        numbers: Numbers[float],
        note: str,
        probability: float,
        level: float,
        pinned: bool,
        overdue: bool,
    ) -> bytes:
        reasons = []
        if pinned and numbers.snoozed:
            reasons.append("Back from a snooze")
        if numbers.starred:
            reasons.append("You starred it")
        elif pinned and numbers.rule == VIP:
            reasons.append(f"{item.address} is a VIP")
        if numbers.label:
            reasons.append(f"You rated it {numbers.label:.0f} of 5")
        if pinned and (numbers.starred or numbers.rule == VIP):
            level = 5
        if item.headline:
            reasons = [*reasons[:2], item.headline]
        if overdue:
            reasons.append("Its deadline has passed")
        reasons += self._ranker.reasons(item, numbers)
        if note:
            reasons.insert(2, note)
        return (
            b'%b,"probability":%.6f,"level":%d,"reasons":%b,"excerpt":%b,"pinned":%b,"rating":%b}'
            % (
                item.face[:-1],
                probability,
                numbers.label or level,
                _encode(reasons[:3] or ["Not answered yet"]),
                _encode(item.excerpt) if item.excerpt and self._settings.excerpts else b"null",
                b"true" if pinned else b"false",
                b"%d" % numbers.label if numbers.label else b"null",
            )
        )
