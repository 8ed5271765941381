"""The bridge against a double of Gmail, with All Mail shown to IMAP and hidden from it."""

import re

import pytest

from inboxrank.sources import SourceError
from tests.imap.gmail import Gmail
from tests.imap.rig import until
from tests.sources.letters import RAJ

INBOX, LABEL = "\\Inbox", "Needs reply"


@pytest.fixture(params=[True, False], ids=["all mail shown", "all mail hidden"])
def server(request):
    with Gmail(shows_all_mail=request.param) as gmail:
        yield gmail


def test_a_draft_is_not_sent_mail_until_it_is_sent(rig, server):
    rig.add("ask", INBOX, hours=-2)
    rig.add("reply", "\\Draft", to=RAJ, answers="ask")
    assert rig.once() == ["received ask"]
    assert rig.listed() == ["ask"]
    server.change("reply", places={"\\Sent"})
    assert rig.once() == ["sent reply"]
    assert rig.listed() == []


def test_labels_tell_what_became_of_mail_and_nothing_is_downloaded_twice(rig, server):
    names = ("archived", "filed", "binned", "junked", "kept")
    for name in names:
        rig.add(name, INBOX, "\\Important", "Reçus", "2027", sender=f"{name}@corp.example")
    rig.add("note", INBOX, "\\Sent", sender=rig.user)
    rig.add("junk", "\\Junk")
    assert sorted(rig.once()) == sorted(["sent note", *(f"received {name}" for name in names)])
    for name, labels in zip(names, ((), ["Reçus"], ["\\Trash"], ["\\Junk"]), strict=False):
        server.change(name, places=set(labels))
    assert rig.once() == ["archived archived", "archived filed", "deleted binned", "spam junked"]
    for name in (*names, "junk"):
        server.change(name, places={INBOX})
    assert rig.once() == ["received junk", *(f"restored {name}" for name in names[:4])]
    assert len(server.downloads) == len(set(server.downloads)) == 2 * len(server.messages)


def test_mail_that_a_filter_labels_and_keeps_from_the_inbox_waits(rig, server):
    rig.add("filtered", "Reçus", hours=-2)
    rig.add("filed", "2027", flags=["\\Seen"], sender="mei@corp.example")
    assert rig.once()[2:] == ["opened filed", "archived filed"]
    server.change("filtered", places=set())
    assert rig.once() == ["archived filtered"]


@pytest.mark.parametrize("leaves_the_inbox", [True, False])
def test_snoozed_mail_is_listed_when_it_returns(rig, server, leaves_the_inbox):
    rig.add("later", INBOX)
    rig.once()
    server.change("later", places=set() if leaves_the_inbox else {INBOX})
    assert rig.once() == ["archived later"] * leaves_the_inbox
    server.change("later", places={INBOX})
    assert rig.once() == ["restored later"] * leaves_the_inbox
    assert rig.listed() == ["later"]


def test_a_link_opens_the_thread_in_the_right_account(rig):
    rig.add("ask", INBOX)
    rig.once(login="ana+work@gmail.com")
    page = "https://mail.google.com/mail/?authuser=ana%2Bwork@gmail.com"
    assert rig.event("ask").link == f"{page}#all/f123456789abcde0"


def test_the_mark_is_a_label_which_follows_the_list_and_files_nothing(rig, server):
    for hours, name in enumerate(("old", "mid", "new"), -5):
        rig.add(name, INBOX, hours=hours, sender=f"{name}@corp.example")
    with rig.following(mark=True, mark_top=2):
        until(lambda: server.labelled(LABEL) == {"new", "mid"})
        rig.add("yes", "\\Sent", to="new@corp.example", hours=0, answers="new")
        until(lambda: server.labelled(LABEL) == {"mid", "old"})
    server.change("mid", places={INBOX})
    assert rig.once(mark=True, mark_top=2) == ["label mid"]
    rig.bridge().undo()
    assert server.labelled(LABEL) == set()
    assert rig.once() == []
    assert not any(message.flags for message in server.messages.values())


def test_a_refused_password_is_explained(rig):
    with pytest.raises(SourceError, match=r"Application-specific.*apppasswords"):
        rig.once(password_command="echo the-usual-one")


def test_a_restart_fetches_only_what_is_new(rig, server):
    for number in range(5):
        rig.add(f"old{number}", INBOX)
    rig.once()
    rig.add("new", INBOX)
    server.commands.clear()
    assert rig.once() == ["received new"]
    assert set(re.findall(r"FETCH (\S+)", "\n".join(server.commands))) == {"6"}
