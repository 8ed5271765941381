"""Invitations, their updates, cancellations and answers."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Literal

from msgspec import Struct

from ..contract.events import Message
from .headers import CALENDAR_METHOD, CALENDAR_START, CALENDAR_TITLE, CALENDAR_UID
from .languages import LANGUAGES, phrases
from .subjects import SUBJECT_KEPT, Subject, split_subject
from .words import words_of

Method = Literal["request", "reply", "cancel"]

OUTLOOK_RULE = "*~*~*~*~"
"""Under the time and place of an invitation, in its plain text."""
_METHODS: dict[str, Method] = {
    **dict.fromkeys(("request", "add", "counter", "invited"), "request"),
    **dict.fromkeys(("reply", "declinecounter", "answered"), "reply"),
    **dict.fromkeys(("cancel", "cancelled"), "cancel"),
}
"""From iCalendar's methods, and from the keys of a subject's label."""
_MONTHS = {
    name: number
    for row in LANGUAGES.values()
    for number, name in enumerate(row.get("months", ()), 1)
}
_PARAMETER = re.compile(r'text/calendar.{0,200}?method="?(\w+)')
_SCHEDULE = re.compile(r"(?: @| -(?=.*@.*\)$)) (?!.* @ )(?=.*\d)(.*)")
"""Google puts the time, and then the guest's address, after the title."""
_WHEN = re.compile(rf"(?:^|\n)(?:{'|'.join(phrases('when'))})(?: ?:|\n)(.*\d.*)")
_MEETING_LINK = re.compile(r"teams\.microsoft\.com/|meet\.google\.com/|zoom\.us/j/|webex\.com/")
_DATE = re.compile(r"(?:(\d\d?)\.? (?:de )?(\w{3,})\.?|(\w{3,})\.? (\d\d?)),? (?:de )?(20\d\d)\b")
_CLOCK = re.compile(r"\b(\d\d?)(?:[:.h](\d\d)|(?= ?[ap]m))(?:.{0,9}?([ap])m\b)?")
_OFFSET = re.compile(r"\((?:gmt|utc)([+-]\d\d?)")
_SHORT_NOTE = 25


class Calendar(Struct, frozen=True):
    method: Method
    uid: str = ""
    title: str = ""
    """In lower case, and alike in an invitation, its updates and its answers."""
    start: float = 0.0
    """Seconds since 1970, or 0 if unknown. For a series, that of the last known occurrence."""


def calendar_of(
    event: Message, headers: dict[str, str], subject: Subject, text: str, mailing: bool
) -> Calendar | None:
    """From the calendar part, or else from the subject. `mailing` is for a program's mail."""
    named = headers.get(CALENDAR_METHOD.lower(), "").strip().lower()
    if not named and (parameter := _PARAMETER.match(headers.get("content-type", "").lower())):
        named = parameter[1]
    method = _METHODS.get(named or subject.lead)
    if not (named or subject.prefix or subject.lead or ":" in subject.topic):
        # Outlook puts no label before an invitation's subject.
        unlabelled = OUTLOOK_RULE in text or "calendarmessage" in headers.get("content-class", "")
        method = "request" if unlabelled else None
    if not method:
        return None
    title = _unlabelled(subject, event)
    schedule, when = _SCHEDULE.search(title), _WHEN.search(text.lower())
    title = title[: schedule.start()] if schedule else title
    time = schedule[1] if schedule else when[1] if when else ""
    if not (named or time or _looks_scheduled(method, headers, text, mailing)):
        return None
    if summary := " ".join(headers.get(CALENDAR_TITLE.lower(), "")[:SUBJECT_KEPT].split()):
        # Outlook repeats the subject's label there.
        title = _unlabelled(split_subject(summary, event), event)
    uid = headers.get(CALENDAR_UID.lower(), "").strip()
    given = headers.get(CALENDAR_START.lower())
    return Calendar(method, uid, title, _given_time(given) if given or uid else _written_time(time))


def _unlabelled(subject: Subject, event: Message) -> str:
    """An answer may repeat the invitation's label after its own."""
    if subject.lead not in _METHODS:
        return subject.topic
    inner = split_subject(subject.after_lead, event)
    return inner.after_lead if inner.lead in _METHODS else inner.topic


def _looks_scheduled(method: Method, headers: dict[str, str], text: str, mailing: bool) -> bool:
    """People and shops write "Invitation:" and "Cancelled:" too, but they have more to say."""
    if "calendar" in f"{headers.get('content-class', '')} {headers.get('sender', '')}".lower():
        return True
    if mailing:
        return False
    if method == "request":
        return not text or _MEETING_LINK.search(text) is not None
    return "?" not in text and len(words_of(text)) <= _SHORT_NOTE


def _given_time(text: str | None) -> float:
    with suppress(ValueError, OverflowError):
        time = datetime.fromisoformat((text or "").strip())
        return max(0.0, time.replace(tzinfo=time.tzinfo or UTC).timestamp())
    return 0.0


def _written_time(text: str) -> float:
    """The last date in "Tue 11 Mar 2025 1pm - 2pm (GMT+1)". A zone's name is taken for UTC."""
    text = text[:SUBJECT_KEPT]
    for date in reversed([*_DATE.finditer(text)]):
        name = date[2] or date[3]
        if month := _MONTHS.get(name[:4]) or _MONTHS.get(name[:3]):
            clock, offset = _CLOCK.search(text, date.end()), _OFFSET.search(text)
            hour, minute, half = clock.groups() if clock else ("12", "", "")
            hours = int(hour) % 12 + 12 * (half == "p") if half else int(hour)
            hours -= int(offset[1]) if offset else 0
            with suppress(ValueError):
                day = datetime(int(date[5]), month, int(date[1] or date[4]), tzinfo=UTC)
                return (day + timedelta(hours=hours, minutes=int(minute or 0))).timestamp()
    return 0.0
