"""From JSON or a dict to an event, with a `raw` message opened on the way."""

from typing import Any

import msgspec
from pydantic import ValidationError

from ..contract.events import EVENT, MAX_EVENT_BYTES, MAX_STRUCTURE_BYTES, Event, InvalidEvent


class _Fields(msgspec.Struct):
    body: msgspec.Raw = msgspec.Raw()
    raw: msgspec.Raw = msgspec.Raw()


def decode(value: bytes | str) -> Event:
    """The event in a JSON document, or `InvalidEvent`."""
    if len(value) > MAX_EVENT_BYTES:
        raise InvalidEvent(f"event: larger than {MAX_EVENT_BYTES:,} bytes")
    if len(value) > MAX_STRUCTURE_BYTES:
        _check_structure(value)
    if (b'"raw"' in value) if isinstance(value, bytes) else ('"raw"' in value):
        try:
            fields = msgspec.json.decode(value)
        except (msgspec.DecodeError, RecursionError, UnicodeError):
            fields = None
        if isinstance(fields, dict):
            return validate(fields)
    try:
        return EVENT.validate_json(value)
    except ValidationError as error:
        raise InvalidEvent(_reason(error)) from None


def validate(fields: dict[str, Any]) -> Event:
    """The event with these fields, or `InvalidEvent`."""
    if fields.get("raw") is not None and fields.get("type") in ("received", "sent"):
        from .mime import raw_fields  # the parser is slow to import, and few producers need it

        try:
            given = {name: value for name, value in fields.items() if value is not None}
            fields = raw_fields(given.pop("raw")) | given
        except ValueError as error:
            raise InvalidEvent(str(error)) from None
    try:
        return EVENT.validate_python(fields)
    except ValidationError as error:
        raise InvalidEvent(_reason(error)) from None


def _check_structure(value: bytes | str) -> None:
    """Only text may be huge. Parsed, a list of tiny values takes forty times its size."""
    try:
        parts = msgspec.json.decode(value, type=_Fields)
    except (msgspec.DecodeError, RecursionError, UnicodeError):
        raise InvalidEvent("event: not a JSON object, or nested too deeply") from None
    texts = sum(len(part) for part in (parts.body, parts.raw) if memoryview(part)[:1] == b'"')
    if len(value) - texts > MAX_STRUCTURE_BYTES:
        raise InvalidEvent(f"event: larger than {MAX_STRUCTURE_BYTES:,} bytes, less body and raw")


def _reason(error: ValidationError) -> str:
    reasons: list[str] = []
    for problem in error.errors(include_url=False, include_input=False)[:3]:
        text = problem["msg"].removeprefix("Value error, ")
        if problem["type"].startswith("union_tag"):
            text = (
                "type: must be received, sent, action, label, rule, profile, tick, trained "
                "or forget"
            )
        elif len(problem["loc"]) > 1:
            if problem["type"] == "string_pattern_mismatch":
                text = "not a mail address"
            text = f"{problem['loc'][1]}: {text}"
        elif not problem["loc"]:
            text = f"event: {text}"
        reasons.append(text)
    return "; ".join(reasons)
