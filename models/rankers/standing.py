"""The features of waiting conversations that change as time passes. Each is a whole column."""

from collections.abc import Iterable
from itertools import chain, repeat
from operator import attrgetter
from typing import TYPE_CHECKING

import numpy as np

from ..learning.feature import Feature
from ..learning.prior import Floats
from ..settings import HOUR
from ..tables.memory import ONLY
from ..tables.rows import Contact, Quality, Waiting

if TYPE_CHECKING:
    from ..mailbox import Mailbox

NO_EARLIER = -7.0
FAR = 40
_STORED = attrgetter(
    "time", "score", "earlier_score", "count", "received_before", "sent_before", "sittings_before",
)  # fmt: skip
_CONTACT = attrgetter("contact")
_OF_CONTACT = attrgetter("last_sent", "last_received", "delay")
_STRANGER = Contact()


def _columns(rows: Iterable[tuple[float, ...]], count: int) -> Floats:
    return np.array([*chain.from_iterable(rows)], np.float64).reshape(count, -1).T


class Standing:
    """Waiting conversations, newest first, beside what the user has done since they came."""

    def __init__(self, box: "Mailbox", items: list[Waiting]) -> None:
        self.box, self.items = box, items
        self.head = head = box.memory.head
        contacts = map(box.memory.contacts.get, map(_CONTACT, items), repeat(_STRANGER))
        (
            self.time, self.score, self.earlier_score, self.count, self.received_before,
            self.sent_before, self.sittings_before,
        ) = _columns(map(_STORED, items), len(items))  # fmt: skip
        self.wrote, self.heard, self.delay = _columns(map(_OF_CONTACT, contacts), len(items))
        self.hours = (head.clock - self.time) / HOUR
        answered = np.sort(head.answered_times)
        self.newer_answered = len(answered) - answered.searchsorted(self.time, "right")
        self.place = np.log(np.arange(1, len(items) + 1))

    def from_last_answered(self) -> Floats:
        """People work through their mail in runs, so neighbours of the last answer come next."""
        apart = abs(self.received_before - self.head.answered_place) + FAR * (not self.head.answers)
        return np.log1p(np.minimum(apart, FAR))

    def favours_newest(self) -> float:
        """Above 0 for a user who mostly answers their newest mail."""
        quality = self.box.memory.quality.get(ONLY) or Quality()
        return (quality.newest_reciprocal_rank - 0.5) * quality.answers / (quality.answers + 8)

    def mosr_scores(self) -> list[float]:
        ranks = self.box.mosr.ranks()
        return [1 / ranks.get(item.contact, np.inf) for item in self.items]


def columns(features: list[Feature[Standing]], situation: Standing) -> Floats:
    """One row for each conversation, and one column for each feature."""
    values = np.empty((len(features), len(situation.items)))
    for row, feature in enumerate(features):
        values[row] = feature.compute(situation)
    return values.T


F = Feature[Standing]
# fmt: off
FEATURES: list[Feature[Standing]] = [
    F("arrival", "score", lambda s: s.score),
    F("thread", "earlier_score", lambda s: np.maximum(s.earlier_score, NO_EARLIER)),
    F("thread", "messages", lambda s: np.log(s.count), "Several messages are waiting"),
    F("timeliness", "age", lambda s: np.log(s.hours + 0.05)),
    F("timeliness", "days", lambda s: s.hours / 24),
    F("timeliness", "just_came", lambda s: s.hours == 0, "Just arrived"),
    F("timeliness", "place", lambda s: s.place),
    F("timeliness", "place_habit", lambda s: s.place * s.favours_newest()),
    F("timeliness", "received_since", lambda s: np.log(s.head.received - s.received_before)),
    F("timeliness", "user_delay", lambda s: s.head.delay),
    F("timeliness", "sender_delay", lambda s: s.delay),
    F("timeliness", "idle", lambda s: np.log1p(min(s.head.clock - s.head.last_sent, 1e6) / HOUR)),
    F("timeliness", "just_sent", lambda s: s.head.clock == s.head.last_sent),
    F("passed over", "sent_since", lambda s: np.log1p(s.head.sent - s.sent_before),
      lowers="You have written other mail since it came"),
    F("passed over", "unseen", lambda s: s.head.sent == s.sent_before,
      "New since you last wrote"),
    F("passed over", "sittings_since", lambda s: np.log1p(s.head.sittings - s.sittings_before)),
    F("passed over", "newer_answered", lambda s: np.log1p(s.newer_answered),
      lowers="You have answered newer mail since"),
    F("passed over", "from_last_answered", Standing.from_last_answered),
    F("passed over", "after_last_answered", lambda s: s.received_before > s.head.answered_place),
    F("passed over", "wrote_since", lambda s: s.wrote > s.time,
      lowers="You have written to them since"),
    F("passed over", "heard_since", lambda s: s.heard > s.time),
    F("mosr", "mosr_score", Standing.mosr_scores),
]
# fmt: on
