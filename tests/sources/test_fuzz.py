"""Fuzzing of every parser. FUZZ_EXAMPLES=20000 makes it a long, unseeded run."""

import gzip
import io
import json
import lzma
import os
import tarfile
import zipfile
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from inboxrank.models.contract.events import InvalidEvent, encode
from inboxrank.models.mail.decoding import decode, validate
from inboxrank.models.mail.html import html_text
from inboxrank.models.mail.mime import KEPT_HEADERS, NotMail, parse
from inboxrank.sources import SourceError, read
from inboxrank.sources.company.story import company
from inboxrank.sources.files import mbox as splitter
from inboxrank.sources.files.job_levels import read_job_levels
from inboxrank.sources.files.tally import Tally
from inboxrank.sources.imap.structure import leaves, skeleton
from tests.sources.letters import ANA, START, compose, letter, mbox

EXAMPLES = int(os.getenv("FUZZ_EXAMPLES", "0"))
fuzz = settings(
    max_examples=EXAMPLES or 60,
    derandomize=not EXAMPLES,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)


def soup(words, most=15):
    """Bytes made of a format's own tokens, `|` between them, and a little noise."""
    pieces = st.sampled_from(words.split(b"|")) | st.binary(max_size=3)
    return st.lists(pieces, max_size=most).map(b"".join)


@st.composite
def damaged(draw, samples):
    data = bytearray(draw(st.sampled_from(samples)))
    for _ in range(draw(st.integers(1, 4))):
        at, size = draw(st.integers(0, len(data))), draw(st.integers(0, 4))
        data[at : at + size] = draw(st.binary(min_size=size, max_size=size) | st.binary(max_size=4))
    return bytes(data[: draw(st.none() | st.integers(0, len(data)))])


NAMES = [
    *("From", "To", "Cc", "Sender", "Subject", "Date", "Received", "Message-ID", "In-Reply-To"),
    *("References", "Content-Type", "Content-Transfer-Encoding", "X-Mozilla-Status", *KEPT_HEADERS),
]
VALUES = soup(
    b'<|>|@|a|a@b.example|"|\\|(|)|,|;|:| |\n |\r|\x00|\x1c|\xc2\xa0|\xc4\xb0|'
    b"=?utf-8?q?|=?x?b?|?=|=0A|"
    b"=?utf-7?q?+2AA-?=|6 May 2024|Mon, |09:00|99999999999|+0200|-|text/html|multipart/mixed|"
    b"; boundary=x|; charset=utf-16|base64|quoted-printable"
)
HTML = soup(
    b"<div|<pre>|<blockquote>|</div>|<svg>|<frameset>|<!--|<?|>| class=| id|&#xD800;|&|\n|x"
)
MESSAGES = st.builds(
    lambda headers, body: (
        b"".join(b"%s: %s\n" % (n.encode(), v) for n, v in headers) + b"\n" + body
    ),
    st.lists(st.tuples(st.sampled_from(NAMES), VALUES), max_size=6),
    HTML | VALUES,
)


def _samples():
    message = compose("1")
    message.add_alternative("<p>Hi</p>", subtype="html")
    message.add_attachment(compose("inner"))
    for number, part in enumerate(message.walk()):
        if part.get_content_maintype() == "multipart":
            part.set_boundary(f"part{number}")
    store = mbox(message.as_bytes(), letter("2"))
    zipped, tarred = io.BytesIO(), io.BytesIO()
    with zipfile.ZipFile(zipped, "w") as archive:
        archive.writestr(zipfile.ZipInfo("é/Inbox"), store, zipfile.ZIP_DEFLATED)
    with tarfile.open(fileobj=tarred, mode="w") as archive:
        member = tarfile.TarInfo("maildir/é-a/sent/1.")
        member.size = len(message.as_bytes())
        archive.addfile(member, io.BytesIO(message.as_bytes()))
    tar = tarred.getvalue()[:3_072]
    return [store, gzip.compress(store, mtime=0), lzma.compress(tar), tar, zipped.getvalue()]


def as_event(raw):
    message = parse(raw)
    return validate(
        {**message.fields, "type": "sent", "user": ANA, "time": message.time() or START}
    )


@fuzz
@given(MESSAGES | damaged(_samples()[:1]))
def test_any_message_is_a_valid_event_or_not_mail(raw):
    with suppress(NotMail):
        event = as_event(raw)
        assert decode(encode(event)) == event


@fuzz
@given(HTML)
def test_any_html_gives_text(html):
    assert html_text(f"<p>start</p>{html.decode(errors='replace')}").startswith("start")


@fuzz
@given(
    st.lists(soup(b"From |\nFrom x Mon May  6 09:00:00 2024\n|A: b|\n|x"), min_size=1),
    st.integers(1, 900),
)
def test_an_mbox_splits_the_same_at_any_chunk_size(bodies, size):
    messages = [b"Subject: s\n\n" + body.replace(b">", b"") + b"\n" for body in bodies]
    store = mbox(*messages)
    found = splitter.split(store[at : at + size] for at in range(0, len(store), size))
    assert [raw.rstrip() for raw in found] == [raw.rstrip() for raw in messages]


@fuzz
@given(damaged(_samples()) | st.lists(MESSAGES, max_size=3).map(lambda found: mbox(*found)))
def test_any_file_gives_events_or_one_clear_error(tmp_path, content):
    (tmp_path / "file").write_bytes(content)
    with suppress(SourceError):
        mail = read(tmp_path / "file")
        times = [event.time for event in mail]
        assert times == sorted(times)


@fuzz
@given(soup(b'\nemail|level|,|;|"|\n|\r|a@b|1|101|.0|\xc4\xb0|\xd9\xa3'), st.booleans())
def test_any_csv_gives_valid_levels_or_one_clear_error(tmp_path, rows, header):
    (tmp_path / "file").write_bytes(b"email,level\na@b,1\n" * header + rows)
    with suppress(SourceError):
        levels = read_job_levels(tmp_path / "file", Tally())
        assert validate({"type": "profile", "user": ANA, "time": START, "job_levels": levels})


WORDS = st.sampled_from(
    [b"text", b"plain", b"html", b"charset", b"base64", b"a\r\nTo: x@y", None, 9]
)
STRUCTURES = st.recursive(
    st.lists(WORDS | st.lists(WORDS, max_size=3).map(tuple), min_size=5, max_size=10).map(tuple),
    lambda inner: st.tuples(st.lists(inner, max_size=3), WORDS),
)


@fuzz
@given(STRUCTURES, VALUES)
def test_any_body_structure_keeps_the_headers(structure, text):
    contents = {part.section: text for part in leaves(structure)}
    event = as_event(skeleton(b"Subject: kept\r\n\r\n", leaves(structure), contents))
    assert (event.subject, event.to) == ("kept", [])


LINES = list({event.type: encode(event) for event in company(users=1, days=9)}.values())
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text() | VALUES.map(str)
    | st.sampled_from(["0001-01-01T00:00:00+23:59", "9999-12-31T23:59:59-23:59", "../UTC"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
)  # fmt: skip
FIELDS = st.sampled_from(
    sorted({name for line in LINES for name in json.loads(line)} | {"raw", "until", "timezone"})
)
ALTERED = st.builds(
    lambda line, changes: json.dumps(json.loads(line) | changes).encode(),
    st.sampled_from(LINES),
    st.dictionaries(FIELDS, JSON, max_size=2),
)


@fuzz
@given(ALTERED | damaged(LINES))
def test_any_record_is_an_event_or_is_refused(value):
    with suppress(InvalidEvent):
        event = decode(value)
        assert decode(encode(event)) == event


@pytest.mark.parametrize("unit", ['"', "(", "<", "a", "@", "\\", '"\\', "=?a?q?", " .", "a:", "+"])
@pytest.mark.timeout(60)
def test_repetition_does_not_blow_up(unit):
    value = unit * 300_000
    assert as_event(f"To: {value}?=\nReferences: {value}\nSubject: {value}?=\n".encode()).id


ZIP, GZIP = _samples()[4], _samples()[1]


@pytest.mark.parametrize(
    "content",
    [
        ZIP.replace("é".encode(), b"\xa9\xa9"),
        ZIP.replace("é".encode(), b"\xc3/", 1),
        GZIP[:12] + b"\x00" + GZIP[12:],
        b"\x28\xb5\x2f\xfd" + b"\xff" * 20,
    ],
    ids=["zip directory", "zip member", "gzip", "zstd"],
)
def test_garbled_archives_are_called_damaged(tmp_path, content):
    (tmp_path / "file").write_bytes(content)
    with pytest.raises(SourceError, match="file: damaged"):
        read(tmp_path / "file")


def test_a_zip_member_with_no_name(tmp_path):
    with zipfile.ZipFile(tmp_path / "file", "w") as archive:
        archive.writestr(zipfile.ZipInfo("?"), letter("1"))
    content = (tmp_path / "file").read_bytes()
    (tmp_path / "file").write_bytes(content.replace(b"\x00?", b"\x00\x00"))
    assert read(tmp_path / "file").total == 2


@pytest.mark.timeout(60)
def test_unclosed_formatting_is_not_multiplied():
    html = "<p>" + "".join(f"<b a={number}>" for number in range(4_000)) + "<p>x" * 4_000
    assert html_text(html).split() == ["x"] * 4_000
