import base64
import json
from datetime import UTC, datetime

import pytest

from inboxrank.models.contract.events import BODY_READ, MAX_RECIPIENTS, MAX_REFERENCES, InvalidEvent
from inboxrank.models.mail.decoding import decode, validate
from inboxrank.models.mail.html import html_text
from inboxrank.models.mail.mime import NotMail, parse
from tests.sources.letters import ANA, RAJ, START, compose, letter


def fields(text):
    return parse(text.encode() if isinstance(text, str) else text).fields


def event(raw):
    return validate({**fields(raw), "type": "received", "user": ANA, "time": START})


def test_a_whole_message():
    raw = letter(
        "2",
        sender="Zoë Brandt <Zoe@Corp.example>",
        Cc="Team: raj@corp.example, Mei <mei@corp.example>;",
        Subject="Réunion à midi",
        In_Reply_To="<1@corp.example> (your message)",
        References="<0@corp.example>,<1@corp.example>",
        LIST_ID="Finance <finance.corp.example>",
        X_Priority="1",
        body="Ça va ?\n> Oui\n",
    )
    assert fields(raw) == {
        "id": "<2@corp.example>",
        "from": "zoe@corp.example",
        "from_name": "Zoë Brandt",
        "to": [ANA],
        "cc": [RAJ, "mei@corp.example"],
        "subject": "Réunion à midi",
        "body": "Ça va ?\n> Oui\n",
        "in_reply_to": "<1@corp.example>",
        "references": ["<0@corp.example>", "<1@corp.example>"],
        "headers": {"List-Id": "Finance <finance.corp.example>"},
        "attachments": 0,
    }
    assert fields(raw.replace(b"\n", b"\r\n")) == fields(b"\xef\xbb\xbf" + raw) == fields(raw)


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("b@, Not An Address, c@d.example", ["c@d.example"]),
        ("a@b.example; C@d.example", ["a@b.example", "c@d.example"]),
        ("a@b.example (Al (the boss), x@y.example)", ["a@b.example"]),
        ('"x@y.example, Al" <a@b.example>, broken', ["a@b.example"]),
        ("Silva, Ana <a@b.example>", ["a@b.example"]),
        ("undisclosed-recipients:;", []),
        ("a@b.example\nTo: c@d.example, a@b.example", ["a@b.example", "c@d.example"]),
    ],
)
def test_one_bad_address_loses_no_others(header, expected):
    assert fields(f"To: {header}\n\n")["to"] == expected


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("=?iso-8859-1?Q?caf=E9?=\n\tat noon", "café at noon"),
        ("[list]=?utf-8?B?Y2Fmw6k=?=", "[list] café"),
        ("=?utf-8?Q?a?==?utf-8?Q?b?=", "ab"),
        ("=?utf-8?Q?Hello\n _there?=", "Hello there"),
        ("Is 1 + 1 =? or ?= 2", "Is 1 + 1 =? or ?= 2"),
    ],
)
def test_encoded_subjects(written, expected):
    assert fields(f"Subject: {written}\n\n")["subject"] == expected


@pytest.mark.parametrize("charset", ["utf-8", "koi8-r", "iso-2022-jp", "cp1251"])
def test_charsets(charset):
    message = compose("1")
    message.set_content("Привет", charset=charset, cte="base64")
    assert fields(message.as_bytes())["body"] == "Привет\n"


def test_a_broken_body_or_charset_keeps_the_headers():
    broken = fields("Subject: Hi\nContent-Transfer-Encoding: base64\n\naGk*%")
    assert (broken["subject"], broken["body"]) == ("Hi", "")
    assert fields("Subject: Hi\nContent-Type: text/plain; charset=martian\n\nok")["body"] == "ok"


def test_html_keeps_its_quoting_and_signature_apart():
    html = """<head><title>No</title><style>p {}</style></head><!-- no -->
        <div>Can you <b>sign</b>\nit&#63;<br>Caf&eacute;</div><script>no()</script>
        <table><tr><td>a</td><td>b</td></tr></table><div class="gmail_signature">Raj</div>
        <div class="gmail_quote">Ana wrote:<blockquote><p>Ready?</p></blockquote></div>"""
    assert html_text(html) == "Can you sign it?\nCafé\na b\n-- \nRaj\n> Ana wrote:\n> Ready?"
    assert (
        html_text('Yes<div id="divRplyFwdMsg">From: Ana</div>Ready?')
        == "Yes\n> From: Ana\n> Ready?"
    )
    assert html_text("<div>" * 100_000 + "deep") == ""


def test_only_real_attachments_are_counted():
    message = compose("1")
    message.set_content("<p>See the file</p>", subtype="html")
    message.add_related(b"x", "image", "png", cid="<logo>", disposition="inline")
    message.add_attachment(b"x", "application", "pdf", filename="a.pdf")
    message.add_attachment(b"x", "application", "pgp-signature")
    found = fields(message.as_bytes())
    assert (found["body"], found["attachments"], found["headers"]) == ("See the file", 1, {})


def test_a_bounce_is_recognisable():
    found = fields("From: MAILER-DAEMON\nContent-Type: multipart/report; boundary=x\n\n--x--\n")
    assert found["from"] == "mailer-daemon@sender.invalid"
    assert found["headers"]["Content-Type"].startswith("multipart/report")


def test_a_missing_id_is_derived_from_the_message():
    raw = letter("1", Message_ID=None)
    assert fields(raw)["id"] == fields(b"Status: RO\r\n" + raw.replace(b"\n", b"\r\n"))["id"]
    assert fields(raw)["id"] != fields(letter("1", hours=1, Message_ID=None))["id"]
    assert fields("Subject: x\n\none")["id"] != fields("Subject: x\n\ntwo")["id"]
    assert fields("Message-ID: <it's\"odd@x>\n\n")["id"] == "<it's\"odd@x>"


def test_delivery_time_beats_the_senders_claim():
    hops = "Received: by b; 7 May 2024 12:00 (noon) +0200\nReceived: by a; 7 May 2024 09:00 GMT\n"
    claim = "Date: Tue, 1 Jan 2036 00:00:00 +0000\n\n"
    assert parse((hops + claim).encode()).time() == datetime(2024, 5, 7, 10, tzinfo=UTC)
    assert parse(f"Received: by b\n{claim}".encode()).time().year == 2036
    for date in ("soon", "1 Jan 1970 00:00 +0000", "31 Feb 2024 10:00", "1 Jan 2024 10:00 +9999"):
        assert parse(f"Date: {date}\n\n".encode()).time() is None


def test_outsize_mail_is_cut_to_the_limits_and_not_refused():
    many = range(MAX_RECIPIENTS + 50)
    huge = event(
        f"From: {'n' * 30_000} <{RAJ}>\nSubject: {'s' * 30_000}\nMessage-ID: <{'i' * 3_000}>\n"
        f"To: {'x' * 2_000}@b, {', '.join(f'{n}@b.example' for n in many)}\n"
        f"References: {' '.join(f'<{n}@b>' for n in many)}\n\n{'word ' * 1_000_000}"
    )
    assert (len(huge.to), len(huge.body)) == (MAX_RECIPIENTS, BODY_READ)
    assert len(huge.references) == MAX_REFERENCES
    assert (huge.references[0], huge.references[-1]) == ("<0@b>", f"<{many[-1]}@b>")


@pytest.mark.parametrize("raw", [b"", b"just words\n", b"\x89PNG\r\n", b"colour: blue\n\n"])
def test_other_files_are_not_mail(raw):
    with pytest.raises(NotMail):
        parse(raw)


def test_raw_events():
    def with_raw(raw):
        return decode(json.dumps({"type": "received", "user": ANA, "time": str(START), "raw": raw}))

    raw = letter("1", body="???>>>~~~")
    for text in (base64.encodebytes(raw), base64.urlsafe_b64encode(raw).rstrip(b"=")):
        assert with_raw(text.decode()) == event(raw)
    for bad, reason in (("%%", "base64"), ("é", "base64"), (7, "base64"), ("aGk=", "an RFC 5322")):
        with pytest.raises(InvalidEvent, match=f"raw: not {reason}"):
            with_raw(bad)
