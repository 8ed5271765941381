"""Event time: which dates to believe, and when a window closes."""

from datetime import datetime
from zoneinfo import ZoneInfo

from ..settings import DAY, HOUR, Settings
from ..tables.pages import Pages
from ..tables.rows import Head
from ..tables.table import Single

HEAD = Single("head", Head)
SKEW = 600.0
"""How far a producer's clock may be ahead of ours."""
LEAP = 30 * DAY
YEAR = 365 * DAY
LABEL_WINDOW = 5.0
"""Seconds from a label until its window closes, plus one for each earlier label."""


class Clock:
    """The user's latest event time."""

    def __init__(self, pages: Pages, settings: Settings) -> None:
        self._pages, self._settings = pages, settings
        self.head = HEAD.get(pages)

    def believes_tick(self, time: float, now: float) -> bool:
        return self.head.clock < time <= max(now + YEAR, self.head.clock + LEAP)

    def date(
        self, time: float, now: float, message: int, idle: bool, tick: bool
    ) -> tuple[float, tuple[int, float]]:
        """The time to give an event. Then any earlier message whose date it proves, with that date.

        A long leap would expire what is open, so it takes a tick or a second event that agrees.
        """
        head, nothing = self.head, (0, 0.0)
        leap, leap_message = head.leap, head.leap_message
        head.leap, head.leap_message = 0.0, 0
        if time <= head.clock:
            return time, nothing
        if time > now + SKEW and not tick:
            live = not head.clock or now - head.clock <= LEAP
            return max(head.clock, now) if live else head.clock, nothing
        if leap and abs(time - leap) <= LEAP:
            return time, (leap_message, min(leap, time))
        if tick or idle or time - head.clock <= YEAR:
            return time, nothing
        head.leap, head.leap_message = time, message
        return head.clock, nothing

    def advance(self, time: float, zone: ZoneInfo | None) -> int | None:
        """Move on, and give the user's day that has ended, if one has."""
        head = self.head
        if time <= head.clock:
            return None
        if not head.clock:
            head.started, head.window_end = time, time + self._window_length(time)
        head.clock = time
        before, head.day = head.day, max(head.day, int((time + utc_offset(time, zone)) // DAY))
        return before if head.day > before else None

    def took_mail(self, late: bool) -> None:
        self.head.untrained = True
        self.head.late += late

    def rescored(self) -> None:
        self.head.late = 0

    def took_lesson(self) -> None:
        self.head.untrained = True

    def took_label(self, earlier_labels: int) -> None:
        head = self.head
        wait = min(HOUR, LABEL_WINDOW + earlier_labels)
        head.window_end = min(head.window_end, head.clock + wait)

    def took_model(self, version: int) -> None:
        self.head.model = version
        HEAD.put(self._pages, self.head)

    def finish(self, event_id: str | None) -> bool:
        """Count an event as taken, and say whether it closed a window."""
        head = self.head
        head.sequence += 1
        head.last_event_id = event_id or head.last_event_id
        HEAD.put(self._pages, head)
        if head.clock < head.window_end:
            return False
        head.windows += head.untrained
        head.untrained = False
        head.window_end = head.clock + self._window_length(head.clock)
        return True

    def _window_length(self, time: float) -> float:
        """A new user's windows start at a day and double, so their first model comes early."""
        age = time - (self.head.started or time)
        return min(self._settings.window_days * DAY, max(DAY, age))


def utc_offset(time: float, zone: ZoneInfo | None) -> float:
    offset = zone and datetime.fromtimestamp(time, zone).utcoffset()
    return offset.total_seconds() if offset else 0.0
