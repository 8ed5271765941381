"""The method, id, title and start of an iCalendar part (RFC 5545).

No recurrence rule is expanded, because a sender can write one that takes hours to follow.
"""

import calendar
import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

from .headers import CALENDAR_METHOD, CALENDAR_START, CALENDAR_TITLE, CALENDAR_UID, one_line

_FOLD = re.compile(r"\n[ \t]")
_PROPERTY = re.compile(r'(?m)^([A-Za-z-]++)((?:"[^"\n]*+"|[^":\n])*+):(.*)')
_ZONE = re.compile(r'TZID=(?:"([^"]*)"|([^;]*))')
_CHANGE = re.compile(r"(-1|[1-4])(MO|TU|WE|TH|FR|SA|SU)")
_WEEKDAYS = ("MO", "TU", "WE", "TH", "FR", "SA", "SU")
_DAYS = {"DAILY": 1, "WEEKLY": 7, "MONTHLY": 30.44, "YEARLY": 365.25}

Properties = dict[str, tuple[str, str]]
"""Each name's first parameters and value."""


def calendar_headers(text: str) -> dict[str, str]:
    """Nothing for a part with no method, which is a file to import and asks for no answer."""
    text = _FOLD.sub("", text.replace("\r", ""))
    method = _value(_properties(text), "METHOD")
    event = _properties(text.partition("BEGIN:VEVENT")[2].partition("END:VEVENT")[0])
    if not method or not event:
        return {}
    title = re.sub(r"\\(.)", lambda found: found[1].strip("nN") or " ", _value(event, "SUMMARY"))
    found = {CALENDAR_METHOD: method, CALENDAR_UID: _value(event, "UID"), CALENDAR_TITLE: title}
    with suppress(ValueError, KeyError, OverflowError):
        found[CALENDAR_START] = _last_start(event, text).astimezone(UTC).isoformat()
    return {name: one_line(value) for name, value in found.items() if value}


def _properties(text: str) -> Properties:
    return {name.upper(): (more, value) for name, more, value in reversed(_PROPERTY.findall(text))}


def _value(properties: Properties, name: str) -> str:
    return properties.get(name, ("", ""))[1].strip()


def _rule(properties: Properties) -> dict[str, str]:
    return dict(re.findall(r"(\w{1,10})=([^;]*)", _value(properties, "RRULE")[:500]))


def _last_start(event: Properties, text: str) -> datetime:
    """`KeyError` for a series with no end."""
    start = datetime.fromisoformat(_value(event, "DTSTART"))
    if rule := _rule(event):
        if "UNTIL" in rule:
            start = datetime.fromisoformat(rule["UNTIL"])
        else:
            periods = (int(rule["COUNT"]) - 1) // (rule.get("BYDAY", "").count(",") + 1)
            start += timedelta(round(periods * int(rule.get("INTERVAL", 1)) * _DAYS[rule["FREQ"]]))
    if start.tzinfo:
        return start
    named = _ZONE.search(event["DTSTART"][0])
    return start.replace(tzinfo=_zone(named[1] or named[2] or "", start, text) if named else UTC)


def _zone(name: str, time: datetime, text: str) -> tzinfo:
    """Outlook has its own names for zones, and describes each in the part."""
    with suppress(KeyError, ValueError, OSError):
        return ZoneInfo(name[:100])
    described = text.partition(f"\nTZID:{name}\n")[2].partition("END:VTIMEZONE")[0]
    seasons = [_properties(season) for season in described.split("BEGIN:")[1:5]]
    if not seasons:
        return UTC
    seasons.sort(key=lambda season: _change(season, time.year))
    begun = [season for season in seasons if _change(season, time.year) <= (time.month, time.day)]
    offset = _value((begun or seasons)[-1], "TZOFFSETTO")
    return timezone(timedelta(hours=int(offset[:3]), minutes=int(offset[0] + offset[3:5])))


def _change(season: Properties, year: int) -> tuple[int, int]:
    """The month and day on which a zone's summer or winter time begins."""
    rule = _rule(season)
    if not (change := _CHANGE.fullmatch(rule.get("BYDAY", ""))):
        return 0, 0
    month, place = int(rule["BYMONTH"]), int(change[1])
    weekday = _WEEKDAYS.index(change[2])
    days = [week[weekday] for week in calendar.monthcalendar(year, month) if week[weekday]]
    return month, days[place - (place > 0)]
