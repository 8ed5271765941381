"""Where a quotation begins, in mail that does not mark it with `>`."""

import re

from .languages import meanings, mentions, phrases

_ROLES = meanings("from", "sent", "date", "to", "subject")
_OPENERS = tuple(f"{word}{after}" for word in phrases("on") for after in " .,")
_WROTE = phrases("wrote")
_TIME = re.compile(r"\d[:.h]\d\d\b")
_YEAR = re.compile(r"\b(?:19|20)\d\d\b|\d[/.]\d\d?[/.]\d\d")
_ADDRESS = re.compile(r"\S@\S")
_STAMP = re.compile(
    r"\d\d[/.-]\d\d[/.-]\d{2,4}(?: +\d\d?:\d\d(?::\d\d)?(?: ?[AP]M)?(?: [A-Z]+)?)?$"
)
_HEADER_LINES = 30
"""A long list of recipients is wrapped over many."""


def attribution(lines: list[str], at: int, marked: bool, follows: bool) -> int | None:
    """The first line of "On Monday, Kim wrote:", if that ends at `at`.

    Before a `marked` quotation any such line is one. Before other text it needs a time, an address
    or, in a reply, a full date, or else "As the landlord wrote:" would end the message.
    """
    line = lines[at].strip(" \t-").lower()
    if at and not (line.startswith(_OPENERS) and _YEAR.search(line)):
        before = lines[at - 1].strip().lower()
        opens = before.startswith(_OPENERS) or before[:1].isdigit() or "<" in before
        unfinished = not before.endswith(("?", "!", ".")) and (len(before) > 45 or "<" in before)
        if opens and unfinished and (_TIME.search(before) or _YEAR.search(before)):
            at, line = at - 1, f"{before} {line}"
    if len(line) > 300:
        return None
    timed, addressed = _TIME.search(line), _ADDRESS.search(line)
    if addressed and (marked or timed) and line.rstrip(" :：").endswith(">"):
        return at
    opener, year = line.startswith(_OPENERS), _YEAR.search(line)
    dated = (timed and (opener or year)) or (follows and opener and year)
    ruled = lines[at].startswith("--") and lines[at].endswith("--")
    return at if (marked or dated or addressed or ruled) and mentions(line, _WROTE) else None


def bare_header_start(lines: list[str], at: int) -> int | None:
    """Later versions of Notes write a time, and then each label on a line of its own."""
    if not _STAMP.fullmatch(lines[at].strip()):
        return None
    labels = [_ROLES.get(line.strip().lower()) for line in lines[at + 1 : at + _HEADER_LINES]]
    return max(at - 1, 0) if "to" in labels[:6] and "subject" in labels else None


def role_of(line: str) -> str | None:
    """Which field of a quoted header it is. Notes may put another column before the label."""
    label, colon, _ = line.replace("：", ":").partition(":")
    if label[-2:].isdigit() and "  " in line:
        label, colon, _ = line[len(label) + 1 :].partition(":")
    return (
        _ROLES.get(label.rstrip(" *\xa0").rpartition("  ")[2].strip(" \t*").lower())
        if colon
        else None
    )


def header_start(lines: list[str], at: int, follows: bool) -> int | None:
    """The first line of the quoted header that has a field at `at`, if it is one.

    An itinerary has "From:", "To:" and "Date:" too, but no subject, "Sent:" or mail address. A
    memo or a form's fields come closer, so a message that follows no other needs more proof.
    """
    roles: dict[str, str] = {}
    others = 0
    for line in lines[at : at + _HEADER_LINES]:
        if role := role_of(line):
            roles.setdefault(role, line)
            others = 0
        elif not line.strip() or not mentions(line, (",", ";", "@")):
            others += 1
            if others > 2:
                break
    stamped = _stamp_before(lines, at)
    if "from" in roles:
        addressed = "@" in roles["from"]
        timed = _TIME.search(roles["from"] + roles.get("sent", "") + roles.get("date", ""))
        sent = any(map(str.isdigit, roles.get("sent", "")))
        if follows:
            quoted = "subject" in roles or sent or (addressed and len(roles) > 1)
        else:
            complete = roles.keys() >= {"to", "subject"}
            quoted = (complete and (addressed or timed or stamped or sent)) or (sent and timed)
    else:
        addressed = "@" in roles.get("to", "")
        dated = stamped is not None or (follows and ("date" in roles or "sent" in roles))
        quoted = "to" in roles and ("subject" in roles) + addressed + dated > 1
    if not quoted:
        return None
    start = at if stamped is None else stamped
    # Notes indents the sender's name or company above the fields.
    while start and at - start < 8 and _is_heading(lines[start - 1]):
        start -= 1
    return start


def _stamp_before(lines: list[str], at: int) -> int | None:
    """Notes writes the sender and the time above the fields, on one line or two, with no label."""
    for place in range(at - 1, max(at - 6, -1), -1):
        line = lines[place].strip()
        if stamp := _STAMP.search(line[-40:]):
            alone = stamp[0] == line and place > 0 and len(lines[place - 1]) < 100
            return place - alone if ":" in stamp[0] else None
        if line.endswith((".", "?", "!")):
            break
    return None


def _is_heading(line: str) -> bool:
    return line.startswith(("\t", " " * 12)) and len(line.split()) < 7 and "?" not in line
