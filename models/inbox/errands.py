"""A program's tasks and a calendar's invitations, whose mail seldom shares a subject."""

import re
from datetime import datetime
from itertools import islice
from zoneinfo import ZoneInfo

from ..mail.addresses import canonical, organisation_of
from ..mail.reading import Reading
from ..mail.words import digest, topic_key, words_of
from ..settings import DAY
from ..tables.rows import LIKELY, POSSIBLE, Errand, Filed

CALENDAR = topic_key("a calendar")
UNDATED_INVITATION = 14 * DAY
SOON = 21 * DAY
KEPT = 12
_REFERENCE = re.compile(r"(?<![\w.,:/$€£-])(?:#\d+|[A-Za-z]*[-/]?\d[\w/-]{2,})(?![\w:]|[.,]\d)")
_DATE = re.compile(r"(?:19|20)\d\d(?:-\d\d-\d\d)?|\d\d?[/-]\d\d?(?:[/-]\d+)?|\d\d?\D+")
_URL = re.compile(r"https?://\S+")


def source_of(address: str) -> str:
    """The sender's organisation, or the address itself at a public provider."""
    return organisation_of(address) or canonical(address)


def subject_key(reading: Reading) -> int:
    """Errands are filed by their source."""
    return CALENDAR if reading.calendar else topic_key(f"notices of {source_of(reading.author)}")


def describe(filed: Filed, reading: Reading, zone: ZoneInfo | None) -> None:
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
            ends=calendar.start or filed.time + UNDATED_INVITATION,
        )
    elif reading.automatic == "bounce":
        filed.role, filed.sort, filed.category = "bounce", "notice", "notice"
        filed.request, filed.need, filed.promise, filed.due = 100, "task", 0, 0
        filed.address, filed.name, filed.via = reading.undelivered or filed.address, "", ""
    elif filed.sort == "notice":
        filed.need = "task"
        if filed.request >= POSSIBLE or filed.settles >= POSSIBLE // 2:
            filed.role = "notice"
            text = _URL.sub("", reading.text[:600])
            identifiers = _identifiers(f"{reading.topic}\n{text}")
            filed.errand = Errand(identifiers, _words(reading.topic, 3), _words(text, 4))


def likeness(earlier: Filed, later: Filed) -> float:
    """Above 0 if both are about one errand, and higher the surer that is."""
    one, other = earlier.errand, later.errand
    if not (one and other):
        return 0.0
    if later.role != "notice":
        by_id = one.identifiers and other.identifiers
        same = one.identifiers == other.identifiers if by_id else one.words == other.words != []
        return float(same and earlier.role == "request")
    if earlier.request < LIKELY:
        return 0.0
    if one.identifiers and other.identifiers:
        # An account's number is in all of its mail, so the first that each names must be shared.
        same = one.identifiers[0] in other.identifiers and other.identifiers[0] in one.identifiers
        return 2 + _overlap(one.words, other.words) if same else 0.0
    shared, subjects = len({*one.words} & {*other.words}), _overlap(one.words, other.words)
    whole = _overlap(one.words + one.text, other.words + other.text)
    if one.words == other.words:
        return (1 + whole) * (_overlap(one.text, other.text) > 0.3 or not other.text)
    if shared >= 2 and subjects >= 0.4 and not _from_one_template(one.words, other.words):
        return subjects + whole
    plainly_closes = later.settles >= LIKELY and later.time - earlier.time <= SOON
    return whole * (plainly_closes and whole >= 0.2)


def _overlap(one: list[int], other: list[int]) -> float:
    return len({*one} & {*other}) / max(1, min(len({*one}), len({*other})))


def _from_one_template(one: list[int], other: list[int]) -> bool:
    """Like "Leave request from Ana" and "Leave request from Raj": two tasks, not one."""
    differing = min(len({*one} - {*other}), len({*other} - {*one}))
    return (differing > 0 and one[:2] == other[:2]) or (differing > 1 and one[-2:] == other[-2:])


def _identifiers(text: str) -> list[int]:
    """Numbers of invoices, orders and tickets, in the order of their mention."""
    found = _REFERENCE.findall(text)
    names = [word.lower().lstrip("#") for word in found if not _DATE.fullmatch(word)]
    return [*dict.fromkeys(map(_short, names))][:KEPT]


def _words(text: str, shortest: int) -> list[int]:
    stems = (word[:6] for word in words_of(text) if len(word) >= shortest or word.isdigit())
    return [*dict.fromkeys(digest(stem) >> 47 for stem in islice(stems, 2 * KEPT))][:KEPT]


def _short(text: str) -> int:
    return digest(text) >> 31
