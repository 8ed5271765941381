import bz2
import gzip
import lzma
from collections import Counter
from datetime import timedelta

import pytest
from click.testing import CliRunner

from inboxrank.cli.main import main
from inboxrank.models.contract.events import encode
from inboxrank.models.mail.decoding import validate
from inboxrank.sources import SourceError, read
from inboxrank.sources.company.story import company
from inboxrank.sources.files import events_file
from inboxrank.sources.files.job_levels import read_job_levels
from inboxrank.sources.files.tally import Tally
from tests.sources.letters import ANA, RAJ, START, write

EVENTS = list(company(users=2, days=8))
LINES = [encode(event) + b"\n" for event in EVENTS]
TEXT = b"".join(LINES)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", TEXT.rstrip()),
        ("a.jsonl", b"\xef\xbb\xbf" + TEXT.replace(b"\n", b"\r\n \r\n")),
        ("a.jsonl.gz", gzip.compress(TEXT)),
        ("a.jsonl.xz", lzma.compress(TEXT)),
        ("a.jsonl.bz2", bz2.compress(TEXT)),
        ("no-suffix", gzip.compress(TEXT)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_ordinary_files(tmp_path, name, content):
    mail = read([write(tmp_path, {name: content}) / name])
    assert list(mail) == list(mail) == EVENTS
    assert mail.problems == []


def test_a_bad_line_is_reported_and_the_rest_is_read():
    text = LINES[0] + b'\n{"type": "tick", "user": "a@b.example"}\n\xff\n' + LINES[1]
    done = CliRunner().invoke(main, ["convert", "-"], input=text)
    assert (done.exit_code, done.stdout_bytes) == (1, LINES[0] + LINES[1])
    assert done.stderr.startswith("stdin:3: time: Field required\nstdin:4: event: Invalid JSON")


def test_an_overlong_line_is_refused_whole(tmp_path, monkeypatch):
    for module in (events_file.__name__, "inboxrank.models.mail.decoding"):
        monkeypatch.setattr(f"{module}.MAX_EVENT_BYTES", 1_000)
    mail = read(write(tmp_path, {"a.jsonl": b"x" * 3_000_000 + b"\n" + LINES[0]}) / "a.jsonl")
    assert list(mail) == EVENTS[:1]
    assert mail.problems == [f"{tmp_path}/a.jsonl:1: event: larger than 1,000 bytes"]


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("a.jsonl.gz", gzip.compress(TEXT)[:-500], "damaged, cut short"),
        ("a.jsonl.xz", lzma.compress(TEXT)[:-500], "damaged, cut short"),
        ("a.jsonl", TEXT.decode().encode("utf-16"), "save it as UTF-8"),
        ("a.json", b"[\n" + b",".join(LINES) + b"]", "this is a JSON array"),
        ("a.jsonl", b"From raj\n", "this is an mbox"),
        ("a.jsonl", b"?\n" * 1_005, "and 5 more problems"),
    ],
    ids=["gzip", "xz", "utf-16", "array", "mbox", "many"],
)
def test_a_damaged_file_says_so(tmp_path, name, content, reason):
    mail = read(write(tmp_path, {name: content}) / name)
    assert len(list(mail)) < len(EVENTS)
    assert reason in mail.problems[-1]


def test_files_are_merged_and_a_period_keeps_profiles(tmp_path):
    write(tmp_path, {"a.jsonl": b"".join(LINES[::2]), "b.jsonl": b"".join(LINES[1::2])})
    since = EVENTS[20].time
    until = since + timedelta(days=1)
    events = list(read(sorted(tmp_path.iterdir()), since=since, until=until))
    assert [event.type for event in events[:2]] == ["profile", "profile"]
    assert [e.time for e in events[2:]] == [e.time for e in EVENTS if since <= e.time < until]


def test_job_levels_join_each_users_first_profile(tmp_path):
    tick = encode(validate({"type": "tick", "user": "x@corp.example", "time": START}))
    path = write(tmp_path, {"a.jsonl": LINES[0] + tick}) / "a.jsonl"
    own, added, _ = read(path, job_levels={RAJ: 0})
    assert own.job_levels == EVENTS[0].job_levels | {RAJ: 0}
    assert (added.user, added.job_levels) == ("x@corp.example", {RAJ: 0})


@pytest.mark.parametrize(
    "text",
    [
        f'Name,Email,Stage\n"Silva, Ana",{ANA},4\nRaj,{RAJ},2\nNew,new@corp.example,\n',
        f"\ufeffStaff list\r\n\r\nJob level;E-mail\r\n4,0; {ANA.upper()}\r\n;\r\n2;{RAJ}\r\n",
        f"email\tlevel\n{ANA}\t4e+00\n{RAJ}\t2\n{RAJ}\t3\nx@corp.example\tN/A\n",
    ],
)
def test_job_levels_as_spreadsheets_save_them(tmp_path, text):
    path = write(tmp_path, {"a.csv": text.encode()}) / "a.csv"
    assert read_job_levels(path, Tally()) == {ANA: 4, RAJ: 2}


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (f"email,level\n{ANA},1\n{RAJ},boss", "a.csv:3: 'boss' is not a level"),
        (f"email,level\n{ANA},2.5", "a.csv:2: '2.5' is not a level"),
        ("email,level\nana,1", "a.csv:2: 'ana' is not a mail address"),
        ("email,level\n", "has 0 levels"),
        (f"{ANA},1", "the columns Email, and Level or Stage"),
    ],
)
def test_bad_job_levels_name_the_line(tmp_path, text, reason):
    with pytest.raises(SourceError, match=reason):
        read_job_levels(write(tmp_path, {"a.csv": text.encode()}) / "a.csv", Tally())


def test_the_invented_company_is_seeded_ordered_and_changes_its_habits():
    assert list(company(users=2, days=8)) == EVENTS != list(company(1, users=2, days=8))
    events = list(company(users=1, days=120))
    assert [event.time for event in events] == sorted(event.time for event in events)
    replies = [event for event in events if event.type == "sent" and event.in_reply_to]
    outside = [event.to[0] for event in replies if not event.to[0].endswith("@corp.example")]
    early, late = (Counter(part).most_common(1)[0][0] for part in (outside[:25], outside[-25:]))
    assert early != late
    assert all(address.endswith(".example") for address in outside)
