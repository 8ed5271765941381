"""Half characters, and the limits of the fields that a producer may add."""

import json

import pytest

from inboxrank.models.contract.events import MAX_STRUCTURE_BYTES, InvalidEvent, encode
from inboxrank.models.mail.decoding import decode, validate
from tests.sources.letters import ANA, RAJ, START

GOOD = {"type": "received", "user": ANA, "time": str(START), "id": "<1@x>", "from": RAJ}
HALF = "\ud83d"


def test_half_a_character_is_dropped():
    cut = GOOD | {
        "subject": f"Hi{HALF}",
        "body": f"\ude00Ready? 😀 \\ud83d{HALF}",
        "to": [f"Ana{HALF} <{ANA}>"],
        "headers": {"X": HALF},
    }
    text = json.dumps(cut, ensure_ascii=False)
    forms = [json.dumps(cut), json.dumps(cut).encode(), text, text.encode(errors="surrogatepass")]
    for event in [validate(cut), *map(decode, forms)]:
        assert (event.subject, event.body) == ("Hi", "Ready? 😀 \\ud83d")
        assert decode(encode(event)) == event
    assert validate(GOOD | {"body": f"Ready?{HALF}"}).body == "Ready?"


@pytest.mark.parametrize("kept", [1, 2, 3])
def test_a_character_cut_between_its_bytes(kept):
    value = json.dumps(GOOD | {"body": "Ready?|"}).encode().replace(b"|", "😀".encode()[:kept])
    assert decode(value).body == "Ready?"


def test_half_a_character_ends_a_huge_body():
    value = json.dumps(GOOD | {"body": "x" * MAX_STRUCTURE_BYTES + HALF})
    assert len(decode(value).body) == MAX_STRUCTURE_BYTES


def test_another_charset_is_refused_and_not_mangled():
    with pytest.raises(InvalidEvent, match=r"^event: "):
        decode(json.dumps(GOOD | {"body": "Café"}, ensure_ascii=False).encode("latin-1"))


def test_a_user_is_valid_as_it_is_kept():
    event = validate(GOOD | {"user": f" {'İ' * 150}@Corp.example "})
    assert decode(encode(event)).user == event.user == f"{'İ' * 150}@corp.example".lower()


@pytest.mark.parametrize(
    "change",
    [
        {"user": f"{'İ' * 200}@corp.example"},
        {"user": f"ana{HALF}@corp.example"},
        {"link": "javascript:secret()"},
        {"link": "http://secret.example"},
        {"link": "https:///secret"},
        {"link": "https://secret.example\nx"},
        {"ref": "secret" * 400},
        {"need": "secret"},
        {"category": "secret"},
        {"due": "secret"},
        {"due": "9999-12-31"},
        {"due": 0},
        {"reply_to": "secret@corp.example"},
    ],
    ids=lambda change: next(iter(change)),
)
def test_a_refusal_names_the_field(change):
    with pytest.raises(InvalidEvent, match=f"^{next(iter(change))}: ") as refusal:
        decode(json.dumps(GOOD | change))
    assert "secret" not in str(refusal.value)


def test_a_producers_own_fields_pass_through():
    own = {
        "ref": " 41 ",
        "link": "message:%3C1@x%3E",
        "need": "none",
        "due": "2025-03-07",
        "category": "cold",
        "reply_to": [RAJ],
    }
    assert json.loads(encode(decode(json.dumps(GOOD | own)))).items() >= own.items()
