import gzip
import os
import shutil
import tarfile
import tracemalloc
from datetime import timedelta

import pytest
from click.testing import CliRunner

from inboxrank.cli.main import main
from inboxrank.sources import SourceError, read
from inboxrank.sources.files.tally import Tally
from inboxrank.sources.files.tree import files
from tests.sources.letters import ANA, MEI, RAJ, START, id_of, letter, mbox, story, write

MAILDIR = {
    "cur/1714986000.a.host:2,FS": letter("starred", hours=1),
    "cur/1714986000.b.host;2,ST": letter("binned", hours=2),
    "new/1714986000.c.host": letter("new", hours=5),
    "tmp/1714986000.d.host": letter("unfinished"),
    "dovecot-uidlist": b"3 V1 N2\n",
    ".Sent/cur/1714986000.e.host:2,S": letter("reply", ANA, RAJ, hours=3),
    ".Archive.2024/cur/1714986000.f.host:2,": letter("filed", hours=4),
    ".Drafts/cur/1714986000.g.host:2,D": letter("draft", ANA),
    ".Junk/new/1714986000.h.host": letter("junk"),
}
MESSAGES = ["received starred", "received binned", "sent reply", "received filed", "received new"]
FLAGS = ["opened starred", "starred starred", "opened binned", "deleted binned", "archived filed"]


def test_a_maildir_with_its_flags_at_the_end(tmp_path):
    mail = read(write(tmp_path / "archive", MAILDIR))
    events = list(mail)
    assert story(events) == MESSAGES + FLAGS
    assert {event.user for event in events} == {ANA}
    assert {event.time for event in events[-5:]} == {START + timedelta(hours=5)}
    assert mail.skipped == {"drafts": 1, "junk": 1, "not mail": 2}
    assert (mail.total, mail.problems) == (len(events), [])


def test_flags_never_reach_an_evaluation_or_an_earlier_period(tmp_path):
    write(tmp_path, MAILDIR)
    assert story(read(tmp_path, flags=False)) == MESSAGES
    assert story(read(tmp_path, until=START + timedelta(hours=5))) == MESSAGES[:-1]


@pytest.mark.parametrize("kind", ["zip", "tar", "gztar", "xztar", "bztar"])
def test_archives(tmp_path, kind):
    packed = shutil.make_archive(tmp_path / "archive", kind, write(tmp_path / "mail", MAILDIR))
    assert story(read(packed)) == MESSAGES + FLAGS


def test_google_takeout(tmp_path):
    def labelled(name, hours, labels, **more):
        return letter(name, hours=hours, X_Gmail_Labels=labels, **more)

    content = mbox(
        labelled("reply", 3, "Sent,Opened", sender=ANA, to=RAJ),
        labelled("old", 1, "Archived,Opened", Delivered_To=ANA),
        labelled("ask", 2, "Inbox,Starred,Unread,Category Personal", body="From now on?"),
        labelled("junk", 0, "Spam"),
        labelled("chat", 0, "Chat"),
    )
    name = "Takeout/Mail/All mail Including Spam and Trash.mbox"
    write(tmp_path / "in", {name: content, "Takeout/archive_browser.html": b"<html>"})
    events = list(read(shutil.make_archive(tmp_path / "takeout", "zip", tmp_path / "in")))
    assert story(events) == [
        *("received old", "received ask", "sent reply"),
        *("opened old", "archived old", "starred ask"),
    ]
    assert events[2].body.strip() == "From now on?"


def test_thunderbird(tmp_path):
    def stored(*messages):
        return b"".join(b"From \r\n" + raw.replace(b"\n", b"\r\n") for raw in messages)

    stored_as = {
        "Inbox": stored(
            letter("answered", X_Mozilla_Status="0003", body="From here on\nNote: one message"),
            letter("moved", hours=1, X_Mozilla_Status="0008"),
        ),
        "Inbox.msf": b"// <!-- <mdb:mork:z v='1.4'/> -->\nSubject: index",
        "Inbox.sbd/Project": stored(letter("moved", hours=1, X_Mozilla_Status="0004")),
        "Sent": stored(*(letter(f"out{n}", f"a{n // 3}@corp.example", hours=2) for n in range(5))),
        "Trash": b"",
    }
    events = list(read(write(tmp_path, stored_as), user=ANA))
    assert story(events)[-3:] == ["opened answered", "done answered", "starred moved"]
    assert events[0].aliases == ["a0@corp.example", "a1@corp.example"]
    assert events[1].body == "From here on\nNote: one message"


@pytest.mark.parametrize(
    ("sent", "flags"),
    [
        ("Envoyé", "Messages archivés,Ouvert,Favoris"),
        ("Gesendet", "Archiviert,Geöffnet,Markiert"),
        ("Enviados", "Archivado,Abierto,Destacado"),
        ("Verzonden", 'Gearchiveerd,Geopend,"Met ster"'),
    ],
)
def test_takeout_in_other_languages(tmp_path, sent, flags):
    content = mbox(letter("in", X_Gmail_Labels=flags), letter("out", MEI, X_Gmail_Labels=sent))
    assert story(read(write(tmp_path, {"All.mbox": content}), user=ANA)) == [
        *("received in", "sent out", "opened in", "starred in", "archived in"),
    ]


@pytest.mark.parametrize(
    ("name", "given", "actions"),
    [
        ("Archive.mbox/mbox", "", ["archived 1"]),
        ("Archive.mbox/mbox", "Archive.mbox", ["archived 1"]),
        ("Archive.mbox/mbox", "Archive.mbox/mbox", ["archived 1"]),
        ("Archive.mbox", "", ["archived 1"]),
        ("Archive/INBOX.mbox/mbox", "Archive", []),
        ("archive.mbox", "archive.mbox", []),
        ("Gelo\u0308schte Objekte.mbox/mbox", "", ["deleted 1"]),
        (".Gel&APY-schte Elemente", "", ["deleted 1"]),
    ],
)
def test_the_names_of_exported_mailboxes(tmp_path, name, given, actions):
    write(tmp_path, {name: mbox(letter("1"))})
    assert story(read(tmp_path / given)) == ["received 1", *actions]


DELIVERED = b"Received: by mx.corp.example; Mon, 6 May 2024 11:00:00 +0000\n"
CLAIMS = {"X_Gmail_Labels": "Starred,Sent", "X_Mozilla_Status": "0004", "X_Status": "F"}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("cur/1714986000.a.host:2,", letter("1", **CLAIMS)),
        ("1.eml", letter("1", **CLAIMS)),
        ("INBOX.mbox/mbox", mbox(letter("1", **CLAIMS))),
        ("Inbox", mbox(b"X-Mozilla-Status: 0000\n" + DELIVERED + letter("1", **CLAIMS))),
        ("All.mbox", mbox(b"X-Gmail-Labels: Inbox\n" + DELIVERED + letter("1", **CLAIMS))),
        ("spool", mbox(DELIVERED + letter("1", **CLAIMS | {"X_Status": None}))),
    ],
    ids=["Maildir", "eml", "Apple", "Thunderbird", "Takeout", "spool"],
)
def test_a_senders_own_flags_count_for_nothing(tmp_path, name, content):
    assert story(read(write(tmp_path, {name: content}), user=ANA)) == ["received 1"]


@pytest.mark.parametrize("order", [1, -1])
def test_a_reused_id_does_not_replace_the_real_message(tmp_path, order):
    forged = DELIVERED + letter("1", "x@spam.example", X_Gmail_Labels="Sent", X_Status="D")
    events = list(read(write(tmp_path, {"Inbox": mbox(*[letter("1"), forged][::order])}), user=ANA))
    assert (story(events), events[1].sender) == (["received 1"], RAJ)


def test_not_all_mail_from_the_owners_address_is_theirs(tmp_path):
    owner = "ana.reyes@gmail.com"
    content = mbox(
        letter("form", f"Website <{owner}>", owner, Reply_To="Tom <tom@postbox.example>"),
        letter("forged", owner, owner, hours=1, Authentication_Results="mx.example; dmarc=fail"),
        letter("own", "anareyes@googlemail.com", RAJ, hours=2, Reply_To=MEI),
    )
    events = read(write(tmp_path, {"Inbox": content}), user=owner)
    assert story(events) == ["received form", "received forged", "sent own"]


def test_a_large_mbox_is_streamed(tmp_path):
    one = mbox(letter("NAME", body="A line of an ordinary length, near enough.\n" * 10_000))
    with (tmp_path / "big").open("wb") as file:
        file.writelines(one.replace(b"NAME", b"%d" % number) for number in range(150))
    tracemalloc.start()
    count = sum(event.type == "received" for event in read(tmp_path / "big"))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 150
    assert peak < 150 * len(one) / 5


def test_the_owner_is_found_or_asked_for(tmp_path):
    delivered = [
        letter(str(n), to="all@corp.example", Delivered_To=f"ana+{n}@corp.example") for n in (1, 2)
    ]
    write(tmp_path, {"mine": mbox(*delivered), "1.eml": letter("1"), "2.eml": letter("2", to=MEI)})
    assert {event.user for event in read(tmp_path / "mine")} == {ANA}
    paths = [str(tmp_path / name) for name in ("1.eml", "2.eml")]
    done = CliRunner().invoke(main, ["convert", *paths])
    assert (done.exit_code, done.stdout) == (1, "")
    assert f"(perhaps {ANA} or {MEI}). Name them with --user" in done.stderr
    assert story(read(paths, user=RAJ.upper())) == ["sent 1", "sent 2"]
    with pytest.raises(SourceError, match="not a mail address"):
        read(paths, user="raj")


def test_wild_and_missing_dates_do_not_move_the_clock(tmp_path):
    stored_as = {
        "0.eml": letter("undated-first", Date=None),
        "1.eml": letter("dated"),
        "2.eml": letter("future", hours=24 * 365 * 70),
        "3.eml": letter("undated", Date=None),
    }
    assert {event.time for event in read(write(tmp_path, stored_as))} == {START}
    os.utime(tmp_path / "3.eml", (10**9, 10**9))
    assert next(iter(read(tmp_path / "3.eml"))).time.timestamp() == 10**9


def test_a_damaged_archive_gives_what_it_can_and_says_so(tmp_path):
    letters = (letter(str(n), body=os.urandom(2_000).hex()) for n in range(1_000))
    path = write(tmp_path, {"a.mbox.gz": gzip.compress(mbox(*letters), 1)[:-9_000]}) / "a.mbox.gz"
    done = CliRunner().invoke(main, ["convert", str(path)])
    assert done.exit_code == 1
    assert id_of("0") in done.stdout
    assert done.stderr.count("a.mbox.gz: damaged, cut short") == 1


@pytest.mark.parametrize("form", [tarfile.USTAR_FORMAT, tarfile.GNU_FORMAT, tarfile.PAX_FORMAT])
def test_tar_headers_are_read_as_the_standard_library_reads_them(tmp_path, form):
    names = ["a", "é" * 20, "n" * 100, f"{'d' * 90}/{'e' * 90}"]
    contents = {
        name: name.encode() * size for name, size in zip(names, (0, 9, 900, 1), strict=True)
    }
    with tarfile.open(tmp_path / "a.tar", "w", format=form) as archive:
        for name in contents:
            archive.add(write(tmp_path / "in", contents) / name, name)
    found = [
        (f.name, f.head + (f.rest.read() if f.rest else b""))
        for f in files(tmp_path / "a.tar", Tally())
    ]
    assert found == [(f"{tmp_path}/a.tar/{name}", content) for name, content in contents.items()]


@pytest.mark.parametrize("cut", [True, False])
def test_a_broken_tar_header_is_not_taken_for_the_end(tmp_path, cut):
    root = write(tmp_path / "in", {"1.eml": letter("1"), "2.eml": letter("2")})
    with tarfile.open(tmp_path / "a.tar", "w", format=tarfile.GNU_FORMAT) as archive:
        archive.add(root, "in")
    before, _, after = (tmp_path / "a.tar").read_bytes().partition(b"in/2.eml")
    (tmp_path / "a.tar").write_bytes(before + (b"in" if cut else b"in/?.eml" + after))
    mail = read(tmp_path / "a.tar")
    assert story(mail) == ["received 1"]
    assert mail.problems == [f"{tmp_path}/a.tar: damaged, cut short or encrypted"]


def test_no_mail_at_all_is_an_error(tmp_path):
    with pytest.raises(SourceError, match="no mail found"):
        read(write(tmp_path, {"notes.txt": b"nothing here"}))


@pytest.mark.parametrize("envelope", [b"", b"From raj@corp.example Mon Mar  1 09:00:00 2021\r"])
def test_lines_that_end_in_cr_alone_are_named_as_the_cause(tmp_path, envelope):
    old = envelope + b"From: raj@corp.example\rTo: ana@corp.example\rSubject: Lease\r\rHello\r\n"
    with pytest.raises(SourceError, match="old: its lines end in CR alone"):
        read(write(tmp_path, {"old": old}))
