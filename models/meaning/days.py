"""The day that each form of date names. The letters are those of dates.py."""

import re
from calendar import monthrange
from contextlib import suppress
from datetime import date, timedelta
from typing import NamedTuple, TypeVar

T = TypeVar("T")
FRIDAY, SUNDAY = 4, 6
OVERDUE_DAYS = 90
"""A date with no year is taken as past if it is at most this long ago, and else as to come."""


class Phrase(NamedTuple):
    values: dict[str, int]
    """By letter."""
    figures: str
    today: date
    month_first: bool | None

    @property
    def number(self) -> int:
        return self.values.get("o", self.values.get("n", 1))

    @property
    def shift(self) -> int:
        """In periods: 1 for "next month", -1 for "last month"."""
        return ("x" in self.values or "k" in self.values) - ("l" in self.values)

    def in_week(self, weekday: int, weeks: int) -> date:
        return self.today + timedelta(weekday - self.today.weekday() + 7 * weeks)


def same_day(phrase: Phrase) -> date:
    return phrase.today


def relative(phrase: Phrase) -> date:
    return phrase.today + timedelta(phrase.values["D"])


def in_figures(phrase: Phrase) -> date | None:
    first, second, *rest = map(int, re.findall(r"\d+", phrase.figures))
    if first > 99:
        return date(first, second, rest[0])
    year = rest[0] + 2000 * (rest[0] < 100) if rest else None
    month_first = False if "." in phrase.figures[:-1] else phrase.month_first
    readings = []
    for month, day in [(second, first), (first, second)][:: -1 if month_first else 1]:
        with suppress(ValueError):
            readings.append(_dated(phrase.today, year, month, day))
    if "W" in phrase.values:
        readings = [day for day in readings if day.weekday() == phrase.values["W"]] or readings
    if month_first is None:
        readings.sort(key=lambda day: (day < phrase.today, abs(day - phrase.today)))
    return readings[0] if readings else None


def by_name(phrase: Phrase) -> date:
    return _dated(phrase.today, phrase.values.get("y"), phrase.values["M"], phrase.number)


def day_of_month(phrase: Phrase) -> date:
    today, day = phrase.today, phrase.number
    months = phrase.shift if "m" in phrase.values else day < today.day
    if not 1 <= day <= 31:
        raise ValueError("no month has that day")
    found = _in_month(today, months, day)
    # "Friday 9" may be nine o'clock, and then the weekday is all that is known.
    return found if phrase.values.get("W") in (None, found.weekday()) else weekday(phrase)


def weekday(phrase: Phrase) -> date:
    day = phrase.values["W"]
    if "x" in phrase.values:
        return phrase.in_week(day, 1)
    if "l" in phrase.values:
        return phrase.in_week(day, -(day >= phrase.today.weekday()))
    # Whoever means the day on which they write says "today", or "this Friday".
    return phrase.in_week(day, day < phrase.today.weekday() + ("t" not in phrase.values))


def weekday_of_week(phrase: Phrase) -> date:
    return phrase.in_week(phrase.values["W"], phrase.shift)


def weekend(phrase: Phrase) -> date:
    return phrase.in_week(SUNDAY, ("x" in phrase.values) - ("l" in phrase.values))


def week_number(phrase: Phrase) -> date:
    year, week, _ = phrase.today.isocalendar()
    return date.fromisocalendar(year + (phrase.number < week - 4), phrase.number, FRIDAY + 1)


def after_span(phrase: Phrase) -> date:
    today, count, values = phrase.today, phrase.number, phrase.values
    if "j" in values or "b" in values:
        for _ in range(count):
            today += timedelta(7 - today.weekday() if today.weekday() >= FRIDAY else 1)
        return today
    if "m" in values:
        return _in_month(today, count, today.day)
    days = {"u": 0, "h": count // 24, "d": count, "w": 7 * count, "f": 14 * count}
    return today + timedelta(next(days[unit] for unit in days if unit in values))


def part_of_month(phrase: Phrase) -> date:
    first = _dated(phrase.today, None, phrase.values["M"], 1)
    return _in_month(first, 0, _part(phrase, 5, 15, 31))


def part_of_period(phrase: Phrase) -> date:
    today, shift = phrase.today, phrase.shift
    if "w" in phrase.values:
        day = phrase.in_week(_part(phrase, 1, 2, FRIDAY), shift)
        if shift or day >= today:
            return day
        # "Early in the week", said late in one, is the next. Its end, said on Saturday, is Sunday.
        return _part(phrase, day + timedelta(7), day + timedelta(7), phrase.in_week(SUNDAY, 0))
    length = 12 if "a" in phrase.values else 3 if "q" in phrase.values else 1
    first = length * shift - (today.month - 1) % length
    months, day = _part(phrase, (0, 5), (length // 2, 15), (length - 1, 31))
    found = _in_month(today, first + months, day)
    return found if shift or found >= today else _in_month(found, length, day)


def _part(phrase: Phrase, start: T, middle: T, end: T) -> T:
    """A whole period is due at its end."""
    return start if "s" in phrase.values else middle if "i" in phrase.values else end


def _in_month(today: date, months: int, day: int) -> date:
    """That day, some months on, or the last of a month that is too short for it."""
    year, month = divmod(12 * today.year + today.month - 1 + months, 12)
    return date(year, month + 1, min(day, monthrange(year, month + 1)[1]))


def _dated(today: date, year: int | None, month: int, day: int) -> date:
    if year is None:
        earliest = today - timedelta(OVERDUE_DAYS)
        year = earliest.year + ((month, day) < (earliest.month, earliest.day))
    return date(year, month, day)
