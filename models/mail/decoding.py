"""From JSON or a dict to an event, with a `raw` message opened on the way."""

import json
import re
from typing import Any

import msgspec
from pydantic import ValidationError
from pydantic_core import ErrorDetails, from_json

from ..contract.events import EVENT, MAX_EVENT_BYTES, MAX_STRUCTURE_BYTES, Event, InvalidEvent

_CUT_SHORT = re.compile(rb'(?:\xf0[\x80-\xbf]{0,2}|[\xe0-\xef][\x80-\xbf])"')
_PATTERNS = {"link": "must be an https:, mid: or message: URL with no spaces"}
_validated = EVENT.validator.validate_python


class _Fields(msgspec.Struct):
    body: msgspec.Raw = msgspec.Raw()
    raw: msgspec.Raw = msgspec.Raw()


def decode(value: bytes | str) -> Event:
    """The event in a JSON document, or `InvalidEvent`."""
    if len(value) > MAX_EVENT_BYTES:
        raise InvalidEvent(f"event: larger than {MAX_EVENT_BYTES:,} bytes")
    if len(value) > MAX_STRUCTURE_BYTES:
        _check_structure(value)
    try:
        fields = from_json(value, cache_strings="keys")
    except (ValueError, TypeError) as error:
        fields = _with_half_characters(value, error)
    return validate(fields)


def validate(fields: dict[str, Any]) -> Event:
    """The event with these fields, or `InvalidEvent`."""
    if not isinstance(fields, dict):
        raise InvalidEvent("event: not a JSON object")
    if None in fields.values():
        fields = {name: value for name, value in fields.items() if value is not None}
    if "raw" in fields and fields.get("type") in ("received", "sent"):
        fields = _opened(fields)
    try:
        try:
            return _validated(fields)
        except ValidationError as error:
            if all(problem["type"] != "string_unicode" for problem in _problems(error)):
                raise
            return _validated(
                {name: value if name == "user" else _whole(value) for name, value in fields.items()}
            )
    except ValidationError as error:
        raise InvalidEvent(_reason(error)) from None


def elements(array: bytes, most: int) -> list[bytes]:
    """The first values of a JSON array, as they are written, or `InvalidEvent`."""
    shape = _measurable(array)
    try:
        parts = msgspec.json.decode(shape, type=list[msgspec.Raw])
    except (ValueError, RecursionError) as error:
        raise InvalidEvent(f"body: {error}") from None
    found: list[bytes] = []
    end = 0
    for part in parts[:most]:
        start = shape.index(part, end)
        end = start + len(part)
        found.append(array[start:end])
    return found


def _opened(fields: dict[str, Any]) -> dict[str, Any]:
    from .mime import raw_fields  # the parser is slow to import, and few producers need it

    try:
        return raw_fields(fields["raw"]) | fields
    except ValueError as error:
        raise InvalidEvent(str(error)) from None


def _with_half_characters(value: bytes | str, error: Exception) -> Any:
    """A producer that cuts text by UTF-16 units or by bytes may leave half of an emoji."""
    try:
        if isinstance(value, bytes):
            value = _CUT_SHORT.sub(b'"', value).decode(errors="surrogatepass")
        return json.loads(value)
    except (ValueError, RecursionError):
        raise InvalidEvent(f"event: Invalid JSON: {error}") from None


def _whole(value: Any, depth: int = 0) -> Any:
    """Without halves of characters. No field holds text deeper than in a list or a dict."""
    if isinstance(value, str):
        return value.encode(errors="ignore").decode()
    if isinstance(value, list) and not depth:
        return [_whole(each, 1) for each in value]
    if isinstance(value, dict) and not depth:
        return {_whole(name, 1): _whole(each, 1) for name, each in value.items()}
    return value


def _check_structure(value: bytes | str) -> None:
    """Only text may be huge. Parsed, a list of tiny values takes forty times its size."""
    data = value if isinstance(value, bytes) else value.encode(errors="replace")
    try:
        parts = msgspec.json.decode(_measurable(data), type=_Fields)
    except (msgspec.DecodeError, RecursionError, UnicodeError):
        raise InvalidEvent("event: not a JSON object, or nested too deeply") from None
    texts = sum(len(part) for part in (parts.body, parts.raw) if memoryview(part)[:1] == b'"')
    if len(data) - texts > MAX_STRUCTURE_BYTES:
        raise InvalidEvent(f"event: larger than {MAX_STRUCTURE_BYTES:,} bytes, less body and raw")


def _measurable(data: bytes) -> bytes:
    """JSON of the same shape and size. msgspec would stop at the escape of half a character."""
    return data.replace(b"\\ud", b"\\u0").replace(b"\\uD", b"\\u0")


def _problems(error: ValidationError) -> list[ErrorDetails]:
    return error.errors(include_url=False, include_input=False, include_context=False)


def _reason(error: ValidationError) -> str:
    reasons: list[str] = []
    for problem in _problems(error)[:3]:
        text = problem["msg"].removeprefix("Value error, ")
        if problem["type"].startswith("union_tag"):
            text = (
                "type: must be received, sent, action, label, rule, profile, tick, trained "
                "or forget"
            )
        elif len(problem["loc"]) > 1:
            if problem["type"] == "string_pattern_mismatch":
                text = _PATTERNS.get(str(problem["loc"][1]), "not a mail address")
            text = f"{problem['loc'][1]}: {text}"
        elif not problem["loc"]:
            text = f"event: {text}"
        reasons.append(text)
    return "; ".join(reasons)
