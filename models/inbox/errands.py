"""A program's tasks and a calendar's invitations, whose mail seldom shares a subject."""

import re
from datetime import datetime
from zoneinfo import ZoneInfo

from ..mail.addresses import canonical, organisation_of
from ..mail.reading import Reading
from ..mail.words import digest, words_of
from ..meaning.understanding import Meaning
from ..settings import DAY
from ..tables.rows import Errand, Filed

CALENDAR = digest("a calendar")
UNDATED_INVITATION = 14 * DAY
KEPT = 12
_REFERENCE = re.compile(r"(?<![\w.,:/$€£-])(?:#\d+|[A-Za-z]*[-/]?\d[\w/-]{2,})(?![\w:]|[.,]\d)")
_DATE = re.compile(r"(?:19|20)\d\d(?:-\d\d-\d\d)?|\d\d?[/-]\d\d?(?:[/-]\d+)?|\d\d?\D+")
_URL = re.compile(r"https?://\S+")


def source_of(address: str) -> str:
    """The sender's organisation, or the address itself at a public provider."""
    return organisation_of(address) or canonical(address)


def subject_key(reading: Reading) -> int:
    """Errands are filed by their source."""
    return CALENDAR if reading.calendar else digest(f"notices of {source_of(reading.author)}")


def describe(filed: Filed, reading: Reading, meaning: Meaning, zone: ZoneInfo | None) -> None:
    """Give a message its part in an errand, if it has one."""
    if calendar := reading.calendar:
        filed.role, filed.sort, filed.category = calendar.method, "calendar", "calendar"
        filed.request, filed.need = 100 * (calendar.method == "request"), "task"
        filed.promise = filed.due = 0
        if calendar.start and calendar.method == "request":
            filed.due = datetime.fromtimestamp(calendar.start, zone).toordinal()
        filed.errand = Errand(
            [_short(calendar.uid)] if calendar.uid else [],
            [_short(calendar.title)] if calendar.title else [],
            calendar.start or filed.time + UNDATED_INVITATION,
        )
    elif reading.automatic == "bounce":
        filed.role, filed.sort, filed.category = "bounce", "notice", "notice"
        filed.request, filed.need, filed.promise, filed.due = 100, "task", 0, 0
        filed.address, filed.name, filed.via = reading.undelivered or filed.address, "", ""
    elif filed.sort == "notice":
        filed.need = "task"
        if filed.request >= 50 or max(meaning.done, meaning.withdraws) > 0.3:
            filed.role = "notice"
            filed.errand = Errand(_identifiers(reading), _words(reading.topic))


def likeness(earlier: Filed, later: Filed) -> float:
    """Above 0 if both are about one errand, and higher the surer that is."""
    one, other = earlier.errand, later.errand
    if not (one and other):
        return 0.0
    if later.role != "notice":
        by_id = one.identifiers and other.identifiers
        same = one.identifiers == other.identifiers if by_id else one.words == other.words != []
        return float(same and earlier.role == "request")
    if earlier.request < 50:
        return 0.0
    words = len({*one.words} & {*other.words}) / max(1, min(len(one.words), len(other.words)))
    if one.identifiers and other.identifiers:
        # An account's number is in all of its mail, so the first that each names must be shared.
        same = one.identifiers[0] in other.identifiers and other.identifiers[0] in one.identifiers
        return (2 + words) * same
    if later.request >= 50:
        return words * (words > 0.8)
    return words * (words >= 0.3)


def _identifiers(reading: Reading) -> list[int]:
    """Numbers of invoices, orders and tickets, in the order of their mention."""
    found = _REFERENCE.findall(f"{reading.topic}\n{_URL.sub('', reading.text[:600])}")
    names = [word.lower().lstrip("#") for word in found if not _DATE.fullmatch(word)]
    return [*dict.fromkeys(map(_short, names))][:KEPT]


def _words(topic: str) -> list[int]:
    return [*dict.fromkeys(_short(word[:6]) for word in words_of(topic) if len(word) > 2)][:KEPT]


def _short(text: str) -> int:
    return digest(text) >> 31
