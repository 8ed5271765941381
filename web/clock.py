"""What time it is for a user, whose mail may be live, replayed or years old."""

from datetime import UTC, datetime, timedelta

from .lists import Lists, Published
from .replay import Replay

DORMANT = timedelta(days=30)
"""After so long with no event, a mailbox is an archive, and is shown as of its own time."""


def own_clock(last: Published, now: float) -> datetime:
    """It runs on from the user's last event, but not past `now`."""
    as_of, wall = last.heading.as_of, datetime.fromtimestamp(now, UTC)
    ran_on = as_of + timedelta(seconds=max(0.001, now - last.at))
    return min(ran_on, wall) if as_of < wall else ran_on


def present(last: Published, replay: Replay | None, now: float) -> datetime:
    """What ages and snoozes count from: the real time or the replay's, unless that is far off."""
    own = own_clock(last, now)
    world = replay.time if replay and replay.time else datetime.fromtimestamp(now, UTC)
    return world if own < world < own + DORMANT else own


def stamp(lists: Lists, user: str, now: float) -> datetime:
    """A time for feedback. They rise for each user, since two alike would make one a repeat."""
    last = lists.latest.get(user)
    if last is None:
        return datetime.fromtimestamp(now, UTC)
    time = own_clock(last, now)
    if before := lists.stamps.get(user):
        time = max(time, before + timedelta(milliseconds=1))
    lists.stamps[user] = time
    return time
