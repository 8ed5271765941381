"""What a message's other parts say of it: calendars, delivery reports and reactions."""

import re
from typing import Any

from fast_mail_parser import DecodeError

from .headers import DELIVERY_ACTION, FAILED_RECIPIENTS, ORIGINAL_ID, message_ids, one_line, salvage
from .icalendar import calendar_headers

CALENDARS = ("text/calendar", "application/ics")
STATUSES = ("message/delivery-status", "message/global-delivery-status")
RETURNED = ("message/rfc822", "text/rfc822-headers", "message/global", "message/global-headers")
PART_READ = 100_000
"""Of a part of those kinds. No other is opened."""
REACTION = "text/vnd.google.email-reaction+json"
NOT_ATTACHMENTS = (
    "application/pgp-signature",
    "application/pkcs7-signature",
    "application/x-pkcs7-signature",
    "message/disposition-notification",
    REACTION,
    *STATUSES,
)
_REACTION = re.compile(rb"\nContent-Disposition: ?reaction\b")
_ACTION = re.compile(r"(?im)^action: *(\w+)")
_RECIPIENT = re.compile(r"(?im)^(?:original|final)-recipient:[^;\n]{0,20};\s?(.{1,1000})")
_MESSAGE_ID = re.compile(r"(?im)^message-id:\s{0,9}(\S{1,2000})")
_BLANK_LINE = re.compile(r"\n\r?\n")


def is_attachment(part: Any) -> bool:
    """Not a signature, a delivery report, or a picture that is part of an HTML body."""
    embedded = part.content_id and part.disposition != "attachment"
    picture = embedded and part.mimetype.startswith("image/")
    return not picture and part.mimetype not in NOT_ATTACHMENTS


def part_headers(raw: bytes, parts: list[Any], from_mail_system: bool) -> dict[str, str]:
    """The findings, as headers for the message's event."""
    found: dict[str, str] = {}
    kinds = {part.mimetype for part in parts}
    # A forwarded message may hold a reaction of its own.
    if REACTION in kinds or (kinds.isdisjoint(RETURNED) and _REACTION.search(raw, 0, PART_READ)):
        found["Content-Disposition"] = "reaction"
    if not parts:
        return found
    if calendar := _text(parts, CALENDARS):
        found |= calendar_headers(calendar)
    if from_mail_system:
        found |= _delivery_headers(_text(parts, STATUSES))
        returned = _BLANK_LINE.split(_text(parts, RETURNED).lstrip(), 1)[0]
        if (header := _MESSAGE_ID.search(returned)) and (ids := message_ids(header[1])):
            found[ORIGINAL_ID] = ids[0]
    return found


def _delivery_headers(status: str) -> dict[str, str]:
    """A report has a paragraph for each recipient, and one failure makes it a bounce."""
    found: dict[str, str] = {}
    for paragraph in _BLANK_LINE.split(status):
        if action := _ACTION.search(paragraph):
            found[DELIVERY_ACTION] = one_line(action[1].lower())
            if found[DELIVERY_ACTION] == "failed":
                if recipients := salvage(" ".join(_RECIPIENT.findall(paragraph))):
                    found[FAILED_RECIPIENTS] = recipients[0]
                break
    return found


def _text(parts: list[Any], kinds: tuple[str, ...]) -> str:
    """That of the first few parts of these kinds."""
    chosen = [part for part in parts if part.mimetype in kinds][:3]
    try:
        contents = (getattr(part, "content", b"")[:PART_READ] for part in chosen)
        return b"\n\n".join(contents).decode(errors="replace")
    except DecodeError:
        return ""
