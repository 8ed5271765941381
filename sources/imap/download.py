"""Fetch messages without their attachments, and without marking them as read."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from imapclient.exceptions import ProtocolError

from ...models.mail.mime import DERIVED_ID, NotMail, Parsed, parse, whole_lines
from ..files.tally import SourceError
from .refusals import Refused
from .session import Fetched, Session
from .structure import Part, leaves, skeleton, worth_reading

BATCH = 200
UIDS_IN_COMMAND = 500
MAX_FRUITLESS = 40
"""After so many refusals in a row, the fault is not in single messages."""
EXCHANGE_PLACEHOLDER = "Retrieval using the IMAP4 protocol failed"
"""The subject under which Exchange gives a contact, task or appointment."""


class Head(NamedTuple):
    header: bytes
    parts: list[Part]
    message: Parsed | None
    """As the header alone gives it. None if it is not mail."""


Fetch = Callable[[Sequence[int], Sequence[str]], Fetched]
"""From one folder."""


def batches(items: Sequence[Any], size: int = BATCH) -> Iterator[Sequence[Any]]:
    return (items[start : start + size] for start in range(0, len(items), size))


def fetch(
    session: Session, uids: Sequence[int], items: Sequence[str]
) -> tuple[Fetched, dict[int, Refused]]:
    """What the server gives, and why it refuses the rest. Halving finds the messages at fault."""
    found: Fetched = {}
    refusals: dict[int, Refused] = {}
    groups, fruitless = list(batches(uids, UIDS_IN_COMMAND))[::-1], 0
    while groups:
        group = groups.pop()
        given, refusal = session.fetch(group, items)
        found |= given
        fruitless = fruitless + 1 if refusal and not given else 0
        if refusal and (rest := [uid for uid in group if uid not in given]):
            if len(rest) == 1 or fruitless > MAX_FRUITLESS:
                refusals |= dict.fromkeys(rest, refusal)
            else:
                groups += [rest[len(rest) // 2 :], rest[: len(rest) // 2]]
    return found, refusals


def heads(fetch: Fetch, uids: Sequence[int]) -> dict[int, Head]:
    """A structure that the library cannot read costs its own message's text, and no more."""
    try:
        found = fetch(uids, ["BODYSTRUCTURE", "BODY.PEEK[HEADER]"])
    except (ProtocolError, ValueError, LookupError, TypeError, RecursionError) as error:
        if isinstance(error, SourceError):
            raise
        if len(uids) > 1:
            return heads(fetch, uids[::2]) | heads(fetch, uids[1::2])
        found = fetch(uids, ["BODY.PEEK[HEADER]"])
    return {uid: _head(data) for uid, data in found.items()}


def messages(fetch: Fetch, wanted: dict[int, Head]) -> dict[int, Parsed | None]:
    """Each with the start of its text, or None if it is not mail. A refused one is left out."""
    sections = {uid: worth_reading(head.header, head.parts) for uid, head in wanted.items()}
    groups: dict[tuple[tuple[str, int], ...], list[int]] = defaultdict(list)
    for uid, limits in sections.items():
        groups[tuple(limits.items())].append(uid)
    found: dict[int, Parsed | None] = {}
    for limits, uids in groups.items():
        items = [f"BODY.PEEK[{section}]<0.{limit}>" for section, limit in limits]
        for uid, data in (fetch(uids, items) if items else {uid: {} for uid in uids}).items():
            contents = {
                section: whole_lines(content, limit)
                for section, limit in limits
                if isinstance(content := data[f"BODY[{section}]"], bytes)
            }
            found[uid] = _parsed(skeleton(wanted[uid].header, wanted[uid].parts, contents))
    return found


def needs_text_for_id(message: Parsed) -> bool:
    """An id that we derived can depend on the text as well."""
    return message.fields["id"].endswith(DERIVED_ID)


def identify(fetch: Fetch, uids: Sequence[int]) -> dict[int, str]:
    found = heads(fetch, uids)
    unsure = {u: h for u, h in found.items() if h.message and needs_text_for_id(h.message)}
    parsed = {uid: head.message for uid, head in found.items()} | messages(fetch, unsure)
    return {uid: message.fields["id"] for uid, message in parsed.items() if message}


def _head(data: dict[str, Any]) -> Head:
    header = data["BODY[HEADER]"] if isinstance(data["BODY[HEADER]"], bytes) else b""
    message = _parsed(header)
    if message and message.fields["subject"].startswith(EXCHANGE_PLACEHOLDER):
        message = None
    return Head(header, leaves(data.get("BODYSTRUCTURE")), message)


def _parsed(raw: bytes) -> Parsed | None:
    try:
        return parse(raw)
    except NotMail:
        return None
