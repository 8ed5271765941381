"""Mail that filters deliver, mail that comes back, and what sent mail says."""

import pytest

from inboxrank.sources.imap import sync
from inboxrank.sources.imap.account import Account
from inboxrank.sources.imap.links import link_to
from tests.imap.dovecot import ARCHIVE, JUNK, SENT, TRASH
from tests.imap.rig import on_both_servers, until
from tests.sources.letters import ANA, MEI, RAJ

SEEN, ALIAS = ["\\Seen"], "a.silva@school.example"


@on_both_servers
def test_a_folder_that_a_filter_delivers_to_is_followed(rig, quick_polls):
    rig.create("Clients", "Old")
    rig.deliver("filed", "Old", -3, SEEN, sender=MEI)
    with rig.following():
        assert rig.story() == ["received filed", "opened filed", "archived filed"]
        rig.deliver("ask", "Clients", -2)
        until(lambda: rig.listed() == ["ask"])
        rig.do("add_flags", "ask", SEEN, folder="Clients")
        until(lambda: "opened ask" in rig.story())
    rig.deliver("glanced", "Clients", -1, SEEN, sender="kofi@corp.example")
    assert rig.once() == ["received glanced", "opened glanced"]
    rig.do("move", "ask", "Old", folder="Clients")
    assert rig.once() == ["archived ask"]
    rig.do("move", "ask", "Clients", folder="Old")
    assert rig.once() == ["restored ask"]
    with rig.server.client(rig.user) as client:
        client.rename_folder("Clients", "Customers")
    assert rig.once() == []


def test_folders_can_be_named_to_follow_or_skip_and_subfolders_take_after_theirs(rig):
    rig.create("Team", "Noise", "Noise.More", f"{ARCHIVE}.2026")
    rig.deliver("read", "Team", -3, SEEN)
    rig.deliver("put-away", f"{ARCHIVE}.2026", -2)
    rig.deliver("noise", "Noise")
    rig.deliver("more", "Noise.More")
    assert rig.once(folders=["Team"], skip_folders=["Noise"]) == [
        "received read",
        "received put-away",
        "opened read",
        "archived put-away",
    ]


@on_both_servers
@pytest.mark.parametrize(
    ("folder", "action"), [(ARCHIVE, "archived"), (TRASH, "deleted"), (JUNK, "spam")]
)
def test_mail_that_is_moved_back_is_restored(rig, folder, action):
    rig.deliver("ask")
    rig.once()
    rig.do("move", "ask", folder)
    assert (rig.once(), rig.listed()) == ([f"{action} ask"], [])
    rig.do("move", "ask", "INBOX", folder=folder)
    assert (rig.once(), rig.listed()) == (["restored ask"], ["ask"])


def test_mail_that_leaves_junk_counts_wherever_it_goes_but_the_trash(rig):
    rig.create("Clients")
    moves = {"kept": ARCHIVE, "filed": "Clients", "purged": TRASH}
    for name in moves:
        rig.deliver(name, hours=-2)
    rig.deliver("misjudged", JUNK)
    rig.once()
    for name in moves:
        rig.do("move", name, JUNK)
    rig.once()
    for name, folder in (moves | {"misjudged": "INBOX"}).items():
        rig.do("move", name, folder, folder=JUNK)
    assert rig.once() == ["received misjudged", "restored kept", "archived kept", "restored filed"]


def test_junk_with_not_junk_is_neither(rig):
    rig.deliver("both", hours=-2, flags=["$Junk", "$NotJunk"])
    rig.deliver("junk", flags=["$Junk"])
    assert rig.once() == ["received both"]
    rig.do("remove_flags", "both", ["$NotJunk"])
    rig.do("add_flags", "junk", ["$NotJunk"])
    assert rig.once() == ["received junk", "spam both"]
    rig.do("add_flags", "both", ["$NotJunk"])
    assert rig.once() == ["restored both"]


def test_answered_is_done_only_where_the_reply_is_not_to_be_seen(rig):
    rig.deliver("here", hours=-3, flags=["\\Answered"])
    rig.deliver("elsewhere", hours=-2, flags=["\\Answered"], sender=MEI)
    rig.deliver("promise", SENT, to=RAJ, answers="here")
    assert rig.once()[3:] == ["done elsewhere"]


def test_a_reply_may_be_saved_just_after_the_flag_is_set(rig, monkeypatch):
    monkeypatch.setattr(sync, "REPLY_SECONDS", 1.5)
    rig.deliver("here")
    rig.deliver("elsewhere", sender=MEI)
    with rig.following():
        for name in ("here", "elsewhere"):
            rig.do("add_flags", name, ["\\Answered", *SEEN])
        until(lambda: "opened here" in rig.story())
        rig.deliver("promise", SENT, 0, to=RAJ, answers="here")
        until(lambda: "done elsewhere" in rig.story())
    assert "done here" not in rig.story()


def test_aliases_are_learned_from_sent_mail_before_the_history_is_published(rig):
    rig.deliver("ask", hours=-9, to=ALIAS)
    rig.deliver("misfiled", SENT, sender=RAJ, to=MEI)
    for number in "12":
        rig.deliver(f"own{number}", SENT, sender=ALIAS, to=MEI)
        rig.deliver(f"redirected{number}", SENT, sender=MEI, to=RAJ, Resent_From=rig.user)
        rig.deliver(f"for{number}", SENT, sender="boss@corp.example", to=RAJ, Sender=rig.user)
    rig.once()
    rig.once()
    rig.once(aliases=[ANA])
    profiles = [event.aliases for event in rig.events if event.type == "profile"]
    assert profiles == [[ALIAS], [ALIAS, ANA]]
    assert rig.events[0].type == "profile"
    assert not rig.lines("no sent mail")


def test_it_says_when_there_is_no_sent_mail(rig):
    rig.deliver("ask")
    rig.once()
    assert rig.lines("no sent mail was found")


def test_a_web_form_in_the_users_name_is_received(rig):
    rig.deliver("form", hours=-2, sender=rig.user, Reply_To="sam@kestrel.example")
    rig.deliver("copy", sender=rig.user, to=RAJ)
    assert rig.once() == ["received form", "sent copy"]
    assert rig.event("form").link == "mid:form@corp.example"


@pytest.mark.parametrize(
    ("form", "id_", "link"),
    [
        ("mid", '<a/b%c"#@x.example>', "mid:a%2Fb%25c%22%23@x.example"),
        ("message", "<é@x.example>", "message:%3C%C3%A9@x.example%3E"),
        ("none", "<a@x.example>", None),
        ("auto", "<123@id.invalid>", None),
        ("auto", f"<{'%' * 1_000}@x.example>", None),
    ],
)
def test_links(form, id_, link):
    assert link_to(id_, None, Account(user=ANA, host="imap.corp.example", links=form)) == link
