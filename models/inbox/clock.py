"""Event time: which events are repeats, and which dates to believe."""

from ..settings import DAY
from ..tables.memory import Memory

MAX_SEEN = 20_000
LEAP = 30 * DAY
YEAR = 365 * DAY


def is_repeat(memory: Memory, key: int, time: float) -> bool:
    return key in memory.seen or time < memory.head.horizon


def remember(memory: Memory, key: int, time: float) -> None:
    """Note an event as taken. The earliest are let go, and the horizon then stands for them."""
    seen, head = memory.seen, memory.head
    seen.put(key, int(time))
    if len(seen) > MAX_SEEN:
        earliest = sorted(seen, key=seen.__getitem__)[: MAX_SEEN // 8]
        # A flood must not bring the horizon so near that ordinary late mail falls behind it.
        head.horizon = max(head.horizon, min(seen[earliest[-1]] + 1, head.clock - 7 * DAY))
        for old in earliest:
            seen.drop(old)


def is_believable(memory: Memory, time: float, now: float, is_tick: bool) -> bool:
    """Whether the user's clock may go to `time`, when the real time is `now`.

    A leap would empty the windows, so it takes a tick, or a second event that agrees.
    """
    head = memory.head
    if head.clock and time - head.clock <= LEAP:
        return True
    if time > now + YEAR:
        return False
    if is_tick or not head.clock or abs(time - head.leap) <= LEAP:
        return True
    nothing_waits = not memory.replies and not memory.follow_ups
    return time <= now + DAY and (time - head.clock <= YEAR or nothing_waits)
