"""Addresses, message ids and dates, as real mail writes them."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from ..contract.events import MAX_ADDRESS, MAX_ID, MAX_LINE, MAX_RECIPIENTS

# What only a message's parts say travels in its event under these names.
CALENDAR_METHOD = "X-Calendar-Method"
CALENDAR_UID = "X-Calendar-UID"
CALENDAR_TITLE = "X-Calendar-Title"
CALENDAR_START = "X-Calendar-Start"
DELIVERY_ACTION = "X-Delivery-Action"
FAILED_RECIPIENTS = "X-Failed-Recipients"
ORIGINAL_ID = "Original-Message-ID"

QUOTED = r'"[^"]*+"'
ATOM = r'[^\s<>()\[\],;:"@\x00-\x1f]'
ADDRESS = re.compile(rf"(?:{QUOTED}|{ATOM}++)(?:@(?:{ATOM}++|\[[^\[\]]{{1,60}}\]))?")
"""Words are matched whole even with no `@`, which keeps a search linear."""
COMMENT = re.compile(rf"({QUOTED})|\([^()]*+\)")
ESCAPE = re.compile(r"\\.")
BRACKETED = re.compile(r"<([^<>]*)>")
SPACED = re.compile(r" ?([@.]) ?")
EARLIEST = datetime(1970, 1, 3, tzinfo=UTC)
LATEST = datetime(9998, 1, 1, tzinfo=UTC)


def one_line(text: str) -> str:
    return " ".join(text[:MAX_LINE].split())


def bare(addresses: Iterable[str]) -> list[str]:
    """Distinct, in lower case, and within the limits of an event."""
    lowered = dict.fromkeys(map(str.lower, addresses))
    return [address for address in lowered if 2 < len(address) <= MAX_ADDRESS][:MAX_RECIPIENTS]


def salvage(header: str) -> list[str]:
    """The addresses in a header that breaks the grammar, so that one bad one loses no others."""
    text = " ".join(_without_comments(header[: MAX_RECIPIENTS * 100]).split())
    text = BRACKETED.sub(lambda inner: "<" + SPACED.sub(r"\1", inner[1]) + ">", text)
    words = (word.strip("'") for word in ADDRESS.findall(text))
    return bare(word for word in words if "@" in word[1:-1] and not word.endswith('"'))


def message_ids(header: str) -> list[str]:
    """Each in angle brackets. Some senders leave those out, and some fold a line inside them."""
    if "<" in header:
        found = ["".join(inner.split()) for inner in BRACKETED.findall(header)]
    else:
        words = header.split()
        found = [word for word in words if "@" in word or len(words) == 1]
    return [f"<{inner[: MAX_ID - 2]}>" for inner in found if inner]


def date(header: str) -> datetime | None:
    """A time that an event can carry, with the writer's own offset."""
    text = header[:200]
    try:
        time = parsedate_to_datetime(_without_comments(text) if ") " in text else text)
    except (ValueError, OverflowError, IndexError):
        return None
    time = time if time.tzinfo else time.replace(tzinfo=UTC)
    return time if EARLIEST < time < LATEST else None


def _without_comments(text: str) -> str:
    text = ESCAPE.sub("", text)
    for _ in range(3):  # comments nest
        text = COMMENT.sub(r"\1", text)
    return text
