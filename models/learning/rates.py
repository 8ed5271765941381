"""Answer rates, from how much mail came on each recent day and how much of it was answered.

Mail counts as ignored only by when it is read here. So a late answer, an undo and a backfill each
change a count, and nothing else has to be taken back.
"""

from bisect import bisect_left
from math import log

from ..settings import DAY
from ..tables.rows import Activity

DAYS_KEPT = 16
FADES = 0.92
"""Each day with mail fades the earlier ones."""
DAYS_TO_IGNORE = 2
AWAY_DAYS = 3
"""Mail that the user had no chance to see for this long says nothing of their interest."""
ACTIVE_DAYS_KEPT = 512

# A day's entry is one integer: the day, the messages, and the answers.
_BITS = 9
_DAY_BITS = 2 * _BITS
_MOST = (1 << _BITS) - 1


def count(
    outcomes: list[int], time: float, messages: int, answers: int, days: int = DAYS_KEPT
) -> None:
    """Add to a day's counts, or take from them."""
    start = int(time // DAY) << _DAY_BITS
    place = bisect_left(outcomes, start)
    if place == len(outcomes) or outcomes[place] - start >> _DAY_BITS:
        if messages <= 0 and answers <= 0:
            return
        outcomes.insert(place, start)
    total, answered = divmod(outcomes[place] - start, 1 << _BITS)
    total, answered = total + messages, answered + answers
    if not 0 <= answered <= total <= _MOST:
        answered = max(0, min(_MOST, answered))
        total = max(answered, min(_MOST, total))
    outcomes[place] = start + (total << _BITS | answered)
    if len(outcomes) > days:
        del outcomes[0]


def note_activity(activity: Activity, time: float) -> None:
    day, days = int(time // DAY), int.from_bytes(activity.days)
    if day > activity.last_day:
        days <<= min(day - activity.last_day, ACTIVE_DAYS_KEPT)
        activity.last_day = day
    if activity.last_day - day < ACTIVE_DAYS_KEPT:
        days = (days | 1 << activity.last_day - day) & (1 << ACTIVE_DAYS_KEPT) - 1
    activity.days = days.to_bytes((days.bit_length() + 7) // 8)


def logit(probability: float) -> float:
    return log(probability / (1 - probability))


class Hindsight:
    """What can be said, at one time, of the mail before it."""

    __slots__ = ("_last", "_seen", "_settled", "_today", "_unbroken")

    def __init__(self, activity: Activity, time: float) -> None:
        days = int.from_bytes(activity.days)
        self._last, self._today = activity.last_day, int(time // DAY)
        self._settled = min(self._today, self._last) - DAYS_TO_IGNORE
        self._seen = days | days << 1 | days << 2 | days << AWAY_DAYS | -1 << ACTIVE_DAYS_KEPT
        away = ~self._seen >> self._last - self._settled
        self._unbroken = self._settled + 2 - (away & -away).bit_length() if away else 0
        """From this day until the last that has settled, the user could see all mail."""

    def has_settled(self, time: float) -> bool:
        """Whether mail of this time, if it has no answer, was ignored."""
        day = int(time // DAY)
        return day <= self._settled and bool(self._seen >> self._last - day & 1)

    def rate(self, outcomes: list[int], fades: float = FADES) -> tuple[float, float]:
        """The faded number of answers, and of messages that were answered or ignored."""
        settled, seen, last = self._settled, self._seen, self._last
        unbroken, unsettled = self._unbroken << _DAY_BITS, settled + 1 << _DAY_BITS
        answers = messages = 0.0
        for entry in outcomes:
            if entry < unsettled and (entry >= unbroken or seen >> last - (entry >> _DAY_BITS) & 1):
                messages = messages * fades + (entry >> _BITS & _MOST)
                answers = answers * fades + (entry & _MOST)
            elif (answered := entry & _MOST) and entry >> _DAY_BITS <= self._today:
                messages = messages * fades + answered
                answers = answers * fades + answered
        return answers, messages

    def record(self, outcomes: list[int], least: int = 10) -> tuple[int, int]:
        """How many of the latest settled messages were answered, and of how many."""
        answers = messages = 0.0
        for entry in reversed(outcomes):
            answered, settled = self.rate([entry])
            answers, messages = answers + answered, messages + settled
            if messages >= least:
                break
        return int(answers), int(messages)
