"""From open items to published lists, the same way for every ranker and any number of users."""

from collections.abc import Sequence
from datetime import UTC, datetime
from functools import cached_property
from math import inf

import msgspec
import numpy as np

from ..inbox.faces import CONTACT, EXCERPT, HEADLINE, REASONS, Face
from ..inbox.numbers import SNOOZED, STARRED, VIP, Numbers
from ..learning.prior import Prior
from ..settings import RankerName, Settings
from ..tables.pages import Damaged
from .adaptive import Adaptive
from .open_items import Indexes, OpenItems, Selection, View
from .ranker import Mosr, Newest, Ranker, Svm

RANKERS: dict[RankerName, type[Ranker]] = {
    "adaptive": Adaptive,
    "mosr": Mosr,
    "svm": Svm,
    "newest": Newest,
}
_encode = msgspec.json.Encoder().encode
_LINE = b'{%b,"probability":%%.6f,"level":%%d,"reasons":[%%b],"pinned":%%b,"rating":%%b}' % (
    b",".join([b'"%b":%%b' % name.encode() for name in Face._fields[: EXCERPT + 1]])
)
_OVERDUE, _UNANSWERED = map(_encode, ("Its deadline has passed", "Not answered yet"))
_BOOLEANS, _RATINGS = (b"false", b"true"), (b"null", b"1", b"2", b"3", b"4", b"5")


class Listing:
    """Best first, with VIPs, starred mail and what is back from a snooze ahead of the rest."""

    def __init__(
        self, views: Sequence[View], settings: Settings, prior: Prior, top: int | None = None
    ) -> None:
        self._settings, self._top = settings, top or settings.top
        self._ranker = RANKERS[settings.ranker](prior)
        self.open = items = OpenItems(views, settings)
        self.scores = self._ranker.score(items)
        # Keys of 16 bits are sorted in one pass.
        group = (2 * items.owner + ~items.pinned).astype(np.min_scalar_type(2 * len(views)))
        self.order = np.lexsort((-self.scores.order, group))
        """Indexes of the open items: user by user, and best first."""

    @cached_property
    def _chosen(self) -> Indexes:
        """The part of `order` that is published."""
        items, follow_up = self.open, self.open.of.follow_up[self.order]
        place = np.where(follow_up, items.count_before(follow_up), items.count_before(~follow_up))
        return self.order[place < self._top]

    @cached_property
    def published(self) -> Selection:
        return self.open.only(self._chosen)

    def records(self) -> list[bytes]:
        """Each user's `Ranking`, as JSON. This reads the pages of what is `published`."""
        items, published = self.open, self.published
        lines, bounds = self.lines(published, self._chosen), published.bounds.tolist()
        replies, follow_ups = (
            items.total(items.of.need & (items.of.follow_up == kind)).tolist() for kind in (0, 1)
        )
        records = []
        for number, (view, size) in enumerate(zip(items.views, items.sizes.tolist(), strict=True)):
            heading = {
                "user": view.user,
                "sequence": view.head.sequence,
                "as_of": datetime.fromtimestamp(view.head.clock, UTC),
                "last_event_id": view.head.last_event_id,
                "ranker": self._settings.ranker,
                "waiting": size,
                "open": {"reply": replies[number], "follow_up": follow_ups[number]},
            }
            listed = b",".join(lines[bounds[number] : bounds[number + 1]])
            records.append(b'%b,"items":[%b]}' % (_encode(heading)[:-1], listed))
        return records

    def deadlines(self) -> list[float | None]:
        """For each user, the next time at which a tick would change the list or close a window."""
        times = [
            min(change, view.head.window_end if view.head.untrained else inf)
            for view, change in zip(self.open.views, self.open.next_changes(), strict=True)
        ]
        return [time if time < inf else None for time in times]

    def lines(self, items: Selection, chosen: Indexes) -> list[bytes]:
        """The published form of some items, which are at these places among the open ones."""
        scores, of, pinned = self.scores, items.of, self.open.pinned[chosen]
        level = np.where(pinned & (of.has(STARRED) | (of.rule == VIP)), 5, scores.level[chosen])
        columns = (
            scores.probability[chosen],
            np.where(of.label, of.label, level).astype(np.intp),
            pinned,
            of.label,
            pinned | of.has(STARRED) | (of.label > 0),
            (of.due > 0) & (of.due < items.clock),
        )
        own_reasons, excerpts = self._ranker.tells_of_arrival, self._settings.excerpts
        lines: list[bytes] = []
        for text, lead, note, probability, level, pin, label, marked, overdue in zip(
            items.texts(),
            *self._ranker.reasons(items, chosen),
            *(column.tolist() for column in columns),
            strict=True,
        ):
            face = text.split(b"\n")
            if len(face) < REASONS:
                raise Damaged
            reasons = _marks(of.numbers(len(lines)), pin, face[CONTACT]) if marked else []
            if face[HEADLINE] != b'""':
                reasons[2:] = (face[HEADLINE],)
            if overdue:
                reasons.append(_OVERDUE)
            if lead:
                reasons.append(_encode(lead))
            if own_reasons:
                reasons += face[REASONS:]
            if note:
                reasons.insert(2, _encode(note))
            face[EXCERPT:] = (
                face[EXCERPT] if excerpts else b"null",
                probability,
                level,
                b",".join(reasons[:3]) or _UNANSWERED,
                _BOOLEANS[pin],
                _RATINGS[label],
            )
            lines.append(_LINE % tuple(face))
        return lines


def _marks(numbers: Numbers, pinned: bool, contact: bytes) -> list[bytes]:
    """The reasons that the user gave. Both `contact` and these are JSON."""
    reasons = []
    if pinned and numbers.flags & SNOOZED:
        reasons.append(b'"Back from a snooze"')
    if numbers.flags & STARRED:
        reasons.append(b'"You starred it"')
    elif pinned and numbers.rule == VIP:
        reasons.append(contact[:-1] + b' is a VIP"')
    if numbers.label:
        reasons.append(b'"You rated it %d of 5"' % numbers.label)
    return reasons
