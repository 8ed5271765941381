"""The decoder."""

import base64
import json

import pytest

from inboxrank.models.contract import events
from inboxrank.models.contract.events import InvalidEvent
from inboxrank.models.mail.decoding import decode

GOOD = {
    "type": "received",
    "user": "Ana@corp.example",
    "time": "2025-03-03T09:12:00+01:00",
    "id": "<1@corp.example>",
    "from": "raj@corp.example",
}


def test_unknown_fields_are_ignored_and_null_means_absent():
    event = decode(json.dumps({**GOOD, "to": None, "subject": None, "raw": None, "colour": 1}))
    assert (event.user, event.to, event.subject) == ("ana@corp.example", [], "")


def test_only_text_may_be_huge():
    size = events.MAX_STRUCTURE_BYTES
    assert len(decode(json.dumps({**GOOD, "body": "x" * size})).body) == size
    for field in ("cc", "body", "unknown"):
        with pytest.raises(InvalidEvent, match="less body and raw"):
            decode(json.dumps({**GOOD, field: [[]] * (size // 3)}))


def test_raw_stands_in_for_the_fields():
    raw = b"From: Raj <raj@corp.example>\r\nMessage-ID: <9@x>\r\nSubject: Hi\r\n\r\nThere?"
    fields = {**GOOD, "id": None, "from": None, "raw": base64.b64encode(raw).decode()}
    event = decode(json.dumps(fields))
    assert (event.id, event.sender, event.subject) == ("<9@x>", "raj@corp.example", "Hi")


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"type": "secret"}, "type"),
        ({"user": "secret"}, "user"),
        ({"time": "2025-03-03T09:12:00"}, "time"),
        ({"time": "0001-01-01T00:00:00+14:00"}, "time"),
        ({"from": None}, "from"),
        ({"to": "secret@corp.example"}, "to"),
        ({"cc": ["a@b"] * (events.MAX_RECIPIENTS + 1)}, "cc"),
        ({"subject": "secret" * events.MAX_LINE}, "subject"),
        ({"headers": {"secret": 1}}, "headers"),
        ({"raw": "secret!"}, "raw"),
        ({"type": "label", "level": 6}, "level"),
        ({"type": "action", "action": "snoozed"}, "until"),
        ({"type": "rule", "sender": "secret", "rule": "vip"}, "sender"),
        ({"type": "profile", "timezone": "../secret"}, "timezone"),
    ],
)
def test_a_refusal_names_the_field_and_quotes_no_value(change, field):
    with pytest.raises(InvalidEvent, match=f"^{field}: ") as refusal:
        decode(json.dumps(GOOD | change))
    assert "secret" not in str(refusal.value)


@pytest.mark.parametrize(
    "value", [b"", b"\xff", b"[]", b"[" * 100_000, b" " * (events.MAX_EVENT_BYTES + 1)], ids=len
)
def test_what_is_not_an_event_is_refused(value):
    with pytest.raises(InvalidEvent, match=r"^event: "):
        decode(value)
