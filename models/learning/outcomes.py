"""What became of each message, and what that teaches.

Levels derived from behaviour: 5 starred, or answered within an hour; 4 answered within a day;
3 answered later, forwarded, snoozed or marked done; 2 ignored or archived; 1 deleted unread,
dismissed or junk.
"""

from collections import defaultdict

from ..inbox.conversations import Thread
from ..inbox.marks import CLOSING, RATING, in_force
from ..inbox.obligations import Account
from ..settings import DAY, HOUR
from ..tables.rows import Filed, Lesson, Mark
from .history import SEEN

JUNK = -8.0
STAR = 1.0
_SETTLED = Lesson(counts=False)
_CHASED = Lesson(chased=True)


def revisions(thread: Thread, account: Account) -> list[tuple[Filed, Lesson]]:
    """The messages of a conversation that now teach something else than they did."""
    marks: dict[int, list[Mark]] = defaultdict(list)
    for mark, filed in in_force(thread):
        marks[filed.key].append(mark)
    changed = []
    for filed in thread:
        if filed.own:
            lesson = _CHASED if filed.key in account.chased else SEEN
        elif filed.key in marks or filed.key in account.answered:
            lesson = _lesson(filed, account, marks.get(filed.key, []))
        else:
            lesson = _SETTLED if filed.key in account.settled else SEEN
        if not filed.echo and filed.role != "bounce" and lesson != (filed.lesson or SEEN):
            changed.append((filed, lesson))
    return changed


def _lesson(filed: Filed, account: Account, marks: list[Mark]) -> Lesson:
    closing = _last(marks, CLOSING)
    label, star = _last(marks, RATING), _last(marks, {"starred", "unstarred"})
    snooze = _last(marks, {"snoozed"})
    answered, action = int(account.answered.get(filed.key, 0)), closing.name if closing else ""
    starred, rated = bool(star and star.name == "starred"), bool(label and label.value)

    level, rating, rated_at = 0, None, 0.0
    if action in ("archived", "deleted"):
        level = 1 if action == "deleted" and not _last(marks, {"opened"}) else 2
    if action == "done" or _last(marks, {"forwarded"}) or (snooze and snooze.value > snooze.time):
        level = 3
    if answered:
        level = 5 if answered - filed.time <= HOUR else 4 if answered - filed.time <= DAY else 3
    if star and starred:
        level, rating, rated_at = 5, STAR, star.time
    if action in ("spam", "dismissed"):
        level = 1
    if closing and action == "spam":
        rating, rated_at = JUNK, closing.time
    elif label and rated:
        level, rating, rated_at = int(label.value), label.value - 3, label.time
    neutral = action in ("done", "spam") or filed.key in account.settled or level > 2
    return Lesson(
        counts=bool(answered) or not neutral,
        answered=answered,
        done=action == "done",
        level=level,
        rated=rated and action != "spam",
        rating=rating,
        rated_at=int(rated_at) + bool(rated_at),
        dismissed=action == "dismissed",
    )


def _last(marks: list[Mark], names: frozenset[str] | set[str]) -> Mark | None:
    return next((mark for mark in reversed(marks) if mark.name in names), None)
