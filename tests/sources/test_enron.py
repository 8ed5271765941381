"""Invented mail in the layout of the Enron corpus."""

import shutil
from datetime import UTC, datetime

import pytest

from inboxrank.sources import read
from tests.sources.letters import ANA, RAJ, letter, story, write

MAIN, ALIAS, HELPER = "ana.silva@corp.example", "m..silva@corp.example", "pat@corp.example"
START = datetime(2001, 5, 7, 9, tzinfo=UTC)


def filed(name, sender=RAJ, to=MAIN, hours=0, **headers):
    return letter(name, sender, to, hours, start=START, **headers)


FILES = {
    "maildir/silva-a/inbox/1.": filed("ask", X_From="Patel, Raj </O=CORP/CN=RPATEL>"),
    "maildir/silva-a/all_documents/1.": filed("copy", hours=3, Subject="About ask"),
    "maildir/silva-a/inbox/plan-b/2.": filed("again", hours=24, Subject="About ask"),
    "maildir/silva-a/deleted_items/3.": filed("binned", hours=25),
    "maildir/silva-a/inbox/4.": filed("wild", hours=-24 * 365 * 21),
    "maildir/silva-a/inbox/5.": filed("undated", Date=None),
    "maildir/silva-a/sent/1.": filed("one", MAIN, RAJ, 1),
    "maildir/silva-a/sent/2.": filed("two", MAIN, RAJ, 2),
    "maildir/silva-a/sent_items/1.": filed("alias", ALIAS, RAJ, 4),
    "maildir/silva-a/all_documents/2.": filed("assistant", HELPER, RAJ, 5),
    "maildir/silva-a/_sent_mail/1.": filed("twin", HELPER, RAJ, 5, Subject="About assistant"),
    "maildir/obrien-k/inbox/1.": filed("quiet", ANA, "kit.o'brien@corp.example", 6),
    "maildir/nobody-x/inbox/1.": filed("orphan"),
}
EXPECTED = [
    *("received ask", "sent one", "sent two", "sent alias", "sent assistant"),
    *("received quiet", "received again", "received binned"),
]


@pytest.mark.parametrize("form", ["gztar", ".", "maildir"])
def test_owners_aliases_assistants_and_copies(tmp_path, form):
    root = write(tmp_path / "corpus", FILES)
    path = shutil.make_archive(tmp_path / "enron", form, root) if form == "gztar" else root / form
    mail = read(path, job_levels={ALIAS: 3})
    events = list(mail)
    assert story(events) == EXPECTED
    assert {event.user for event in events} == {MAIN, "kit.o'brien@corp.example"}
    profile = events[0]
    assert (profile.aliases, profile.domains) == ([ALIAS], ["corp.example"])
    assert profile.job_levels == {MAIN: 3, ALIAS: 3}
    assert events[1].from_name == "Patel, Raj"
    assert mail.total == len(events)
    assert mail.skipped == {
        "copies": 2,
        "dated outside 1998 to 2002": 1,
        "with no date": 1,
        "in a mailbox with no clear owner": 1,
    }


def test_one_mailbox_and_a_period(tmp_path):
    path = write(tmp_path, FILES) / "maildir/silva-a"
    events = list(read(path, since=START.replace(day=8)))
    assert story(events) == EXPECTED[-2:]
    assert (events[0].type, events[0].time) == ("profile", events[1].time)
