"""The features of open items that change as time passes. Each is a whole column."""

from math import log1p

import numpy as np

from ..inbox.numbers import HEARD_SINCE, PRIVATE, WROTE_SINCE, Floats
from ..learning.feature import Feature
from ..settings import HOUR
from .open_items import Indexes, OpenItems, View

FAR = 40
WEEK = 168


class Waiting:
    """Some `reply` items, beside what their users have done since they came."""

    def __init__(self, listed: OpenItems, indexes: Indexes) -> None:
        self.items = items = listed.only(indexes)
        self.of, self.hours = items.of, items.age / HOUR
        replies = ~listed.of.follow_up
        newer = listed.count_before(replies)[indexes]
        self.place = np.log1p(newer)
        self.sent_since = items.after(lambda view: view.activity.sent_times)
        self.newer_answered = items.after(
            lambda v: sorted([at for _, at in v.activity.answer_times])
        )
        self.idle = items.each(_idle)
        self.last_answered = items.each(_last_answered)
        after_answered = listed.of.time >= listed.each(_last_answered) + 1
        self.after_answered = after_answered[indexes]
        # People work through their mail in runs, so neighbours of the last answer come next.
        boundary = listed.total(replies & after_answered).repeat(items.sizes)
        self.apart = np.where(self.last_answered > 0, abs(newer + 0.5 - boundary), FAR)

    def mosr_scores(self) -> list[float]:
        ranks = [view.mosr_ranks() for view in self.items.views]
        pairs = zip(self.items.owner.tolist(), self.of.rows["contact"].tolist(), strict=True)
        return [1 / ranks[owner].get(contact, np.inf) for owner, contact in pairs]


def _last_answered(view: View) -> float:
    times = view.activity.answer_times
    return times[-1][1] if times else 0


def _idle(view: View) -> float:
    times = view.activity.sent_times
    return log1p(min(max(0, view.head.clock - (times[-1] if times else 0)), 1e6) / HOUR)


def _favours_newest(view: View) -> float:
    """Above 0 for a user who mostly answers their newest mail."""
    quality = view.quality
    return (quality.newest_reciprocal_rank - 0.5) * quality.answers / (quality.answers + 8)


def columns(features: list[Feature[Waiting]], waiting: Waiting) -> Floats:
    """One row for each item, and one column for each feature."""
    values = np.empty((len(features), len(waiting.items)))
    for row, feature in enumerate(features):
        values[row] = feature.compute(waiting)
    return values.T


F = Feature[Waiting]
# fmt: off
FEATURES: list[Feature[Waiting]] = [
    F("arrival", "score", lambda w: w.of["score"]),
    F("thread", "messages", lambda w: np.log(w.of["messages"]), "Several messages are waiting"),
    F("timeliness", "age", lambda w: np.log(w.hours + 0.05)),
    F("timeliness", "days", lambda w: np.minimum(w.hours, 2 * WEEK) / 24),
    F("timeliness", "just_came", lambda w: w.hours == 0),
    F("timeliness", "place", lambda w: w.place),
    F("timeliness", "place_habit", lambda w: w.place * w.items.each(_favours_newest)),
    F("timeliness", "user_delay", lambda w: w.items.each(lambda view: view.delay)),
    F("timeliness", "sender_delay", lambda w: w.of["delay"]),
    F("timeliness", "idle", lambda w: w.idle),
    F("timeliness", "just_sent", lambda w: w.idle == 0),
    F("passed over", "sent_since", lambda w: np.log1p(w.sent_since),
      lowers="You have written other mail since it came"),
    F("passed over", "unseen", lambda w: w.sent_since == 0, "New since you last wrote"),
    F("passed over", "newer_answered", lambda w: np.log1p(w.newer_answered),
      lowers="You have answered newer mail since"),
    F("passed over", "from_last_answered", lambda w: np.log1p(np.minimum(w.apart, FAR))),
    F("passed over", "after_last_answered", lambda w: w.after_answered),
    F("passed over", "wrote_since", lambda w: w.of.touched(WROTE_SINCE),
      lowers="You have written to them since"),
    F("passed over", "heard_since", lambda w: w.of.touched(HEARD_SINCE)),
    F("headers", "private", lambda w: w.of.has(PRIVATE)),
    F("text", "owed", lambda w: w.of["owed"]),
    F("mosr", "mosr_score", Waiting.mosr_scores),
]
# fmt: on
