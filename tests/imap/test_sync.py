"""The bridge's events, against real servers."""

import shutil
import tempfile
from pathlib import Path
from unittest.mock import Mock

import pytest
from imapclient import IMAPClient
from imapclient.exceptions import ProtocolError

from inboxrank.models.contract.events import BODY_READ
from inboxrank.models.mail.mime import parse
from inboxrank.sources import SourceError
from inboxrank.sources.imap import bridge, sync
from inboxrank.sources.imap.mirror import Mirror
from inboxrank.sources.imap.refusals import Undelivered
from tests.imap.dovecot import ARCHIVE, DRAFTS, JUNK, SENT, TRASH, Dovecot
from tests.imap.rig import Rig, on_both_servers, until
from tests.mail.strain import nested
from tests.sources.letters import RAJ, compose, story


@on_both_servers
def test_history_comes_in_time_order_across_folders(rig):
    rig.deliver("third", hours=-1, flags=["\\Seen", "\\Flagged"])
    rig.deliver("second", SENT, hours=-2, sender=rig.user, to=RAJ)
    rig.deliver("first", ARCHIVE, hours=-3)
    rig.deliver("ancient", hours=-24 * 91)
    rig.deliver("draft", DRAFTS, sender=rig.user)
    rig.deliver("junk", JUNK)
    assert rig.once(aliases=["a.silva@corp.example"]) == [
        "received first",
        "sent second",
        "received third",
        "archived first",
        "opened third",
        "starred third",
    ]
    assert rig.events[0].aliases == ["a.silva@corp.example"]
    assert [event.time for event in rig.events] == sorted(event.time for event in rig.events)
    assert rig.listed() == ["third"]


@on_both_servers
def test_attachments_stay_on_the_server_and_mail_stays_unread(rig, monkeypatch):
    plain = compose("plain", to=rig.user, body="Où est le café ?")
    plain.add_alternative("<p>Où est le <b>café</b> ?</p>", subtype="html")
    plain.add_attachment(b"\x00" * 2_000_000, maintype="application", subtype="pdf", filename="a")
    plain.add_attachment("notes", filename="notes.txt")
    plain.add_attachment(compose("inner"))
    html = compose("html", to=rig.user)
    html.set_content("<p>Yes</p><blockquote>Ready?</blockquote>", subtype="html", cte="base64")
    long = compose("long", to=rig.user)
    long.set_content("é word\n" * 60_000, cte="base64")
    for message in (plain, html, long):
        rig.deliver("any", raw=message.as_bytes())
    sizes, real = [], IMAPClient.fetch

    def measured(*args):
        sizes.append(len(str(answer := real(*args))))
        return answer

    monkeypatch.setattr(IMAPClient, "fetch", measured)
    rig.once()
    assert sum(sizes) < 200_000
    for event, message in zip(rig.events, (plain, html, long), strict=False):
        whole = parse(message.as_bytes()).fields
        assert (event.body.strip(), event.attachments) == (
            whole["body"].strip(),
            whole["attachments"],
        )
    assert (rig.events[0].attachments, len(rig.events[2].body)) == (3, BODY_READ)
    assert rig.having("SEEN") == set()


@on_both_servers
def test_the_parts_that_are_fetched_give_the_event_of_the_whole_message(rig):
    stub = compose("stub", to=rig.user, body="View this in a browser.")
    stub.add_alternative("<p>Can you sign the lease by Friday?</p>", subtype="html")
    invitation = compose("invitation", to=rig.user)
    calendar = "METHOD:REQUEST\nBEGIN:VEVENT\nUID:7\nDTSTART:20300101T090000Z\nEND:VEVENT\n"
    invitation.add_alternative(calendar, subtype="calendar", cte="base64")
    bounce = compose("bounce", "mailer-daemon@corp.example", rig.user, Return_Path="<>")
    bounce.add_attachment(compose("lost", rig.user, RAJ))
    reaction = compose("reaction", to=rig.user, body="👍")
    reaction["Content-Disposition"] = "reaction"
    messages = (stub, invitation, bounce, reaction)
    for message in messages:
        rig.deliver("any", raw=message.as_bytes())
    rig.once()
    for event, message in zip(rig.events[:4], messages, strict=True):
        whole = parse(message.as_bytes()).fields
        assert (event.body.strip(), event.headers) == (whole["body"].strip(), whole["headers"])
    assert "lease" in rig.events[0].body
    assert all(event.headers for event in rig.events[1:4])


@pytest.mark.parametrize("kind", ["multipart/mixed", "message/rfc822"])
def test_a_message_nested_without_end_stops_nothing(rig, kind):
    rig.deliver("deep", hours=-2, raw=nested(kind).encode())
    rig.deliver("next")
    rig.once()
    assert [event.subject for event in rig.events[:2]] == ["Kept", "About next"]


def test_an_unreadable_structure_stops_nothing(rig, monkeypatch):
    for name in ("one", "odd", "three"):
        rig.deliver(name)
    real = IMAPClient.fetch

    def failing(client, uids, items):
        if 2 in uids and "BODYSTRUCTURE" in items:
            raise ProtocolError("bad tuple")
        return real(client, uids, items)

    monkeypatch.setattr(IMAPClient, "fetch", failing)
    assert rig.once() == ["received one", "received odd", "received three"]
    assert [bool(event.body) for event in rig.events[:3]] == [True, False, True]


def test_new_mail_seen_first_in_a_folder_of_all_mail_is_not_archived(rig, monkeypatch):
    real, pending = Mirror.look, ["INBOX", ARCHIVE]

    def racing(mirror, name, *period):
        while name == ARCHIVE and pending:
            rig.deliver("late", pending.pop())
        return real(mirror, name, *period)

    monkeypatch.setattr(Mirror, "look", racing)
    assert rig.once() == ["received late"]


@on_both_servers
def test_what_the_user_does_becomes_actions(rig):
    for name in ("read", "star", "attic", "heap", "pit", "filed", "gone", "keyword"):
        rig.deliver(name, sender=f"{name}@corp.example")
    rig.once()
    with rig.server.client(rig.user) as client:
        client.create_folder("Projets été")
    rig.do("add_flags", "read", ["\\Seen"])
    rig.do("add_flags", "star", ["\\Flagged"])
    rig.do("add_flags", "keyword", ["$Junk"])
    for name, folder in (
        ("attic", ARCHIVE),
        ("heap", TRASH),
        ("pit", JUNK),
        ("filed", "Projets été"),
    ):
        rig.do("move", name, folder)
    rig.do("delete_messages", "gone")
    assert rig.once() == [
        "opened read",
        "starred star",
        "archived attic",
        "deleted heap",
        "spam pit",
        "archived filed",
        "deleted gone",
        "spam keyword",
    ]
    rig.do("remove_flags", "star", ["\\Flagged"])
    assert rig.once() == ["unstarred star"]
    assert rig.having("DELETED") == {"gone"}, "the bridge must not expunge"


@on_both_servers
def test_idle_brings_mail_flags_and_replies(rig, monkeypatch):
    monkeypatch.setattr(bridge, "POLL_SECONDS", 3_600)
    with rig.following():
        rig.deliver("ask", hours=0)
        rig.deliver("other", hours=0, sender="mei@corp.example")
        until(lambda: len(rig.listed()) == 2)
        rig.do("add_flags", "ask", ["\\Seen"])
        rig.do("move", "other", TRASH)
        until(lambda: {"opened ask", "deleted other"} <= set(story(rig.events)))
        rig.deliver("yes", SENT, hours=0, to=RAJ, answers="ask")
        until(lambda: rig.listed() == [])
    assert len(story(rig.events)) == 5


def test_a_dropped_link_and_a_restarted_server_lose_nothing(rig):
    rig.deliver("before")
    with rig.following():
        rig.server.kick(rig.user)
        rig.deliver("kicked", hours=0)
        until(lambda: len(story(rig.events)) == 2)
        rig.server.restart()
        rig.deliver("restarted", hours=0)
        until(lambda: len(story(rig.events)) == 3)
    assert story(rig.events) == ["received before", "received kicked", "received restarted"]


def test_a_rebuilt_folder_repeats_nothing(rig):
    rig.deliver("gone")
    rig.deliver("kept", flags=["\\Seen"])
    rig.deliver("nameless", Message_ID=None)
    rig.once()
    maildir = rig.server.folder / "mail" / rig.user / "Maildir"
    next(f for f in maildir.glob("*/*.*") if f.is_file() and b"<gone@" in f.read_bytes()).unlink()
    for index in maildir.glob("dovecot*"):
        index.unlink()
    rig.server.set_validity(rig.user, "INBOX", 7)
    rig.deliver("new")
    assert rig.once() == ["received new", "deleted gone"]


@pytest.mark.parametrize("kind", ["received", "action"])
def test_a_crash_after_publishing_repeats_only_the_same_events(rig, kind):
    rig.deliver("one", flags=["\\Flagged"])
    rig.failure = (kind, Mock(side_effect=Undelivered("Kafka is down")))
    with pytest.raises(SourceError, match="Kafka is down"):
        rig.once()
    rig.once()
    assert len(story(rig.events)) == 3
    assert len({event.model_dump_json() for event in rig.events if event.type != "tick"}) == 2
    assert rig.once() == []


def test_another_service_or_one_that_keeps_nothing_gets_the_history(rig):
    rig.deliver("one")
    for destination in ("a", "b", None, None):
        assert rig.once(destination=destination) == ["received one"]
    shutil.rmtree(rig.folder)
    assert rig.once(destination="a") == ["received one"]


def test_a_plain_server_is_polled(rig, monkeypatch, quick_polls):
    monkeypatch.setattr(sync, "FLAG_SECONDS", (0, 0))
    with (
        tempfile.TemporaryDirectory() as folder,
        Dovecot(Path(folder), {"imap_capability": "IMAP4rev1"}) as server,
    ):
        rig = Rig(server, rig.folder)
        with rig.following():
            rig.deliver("one", hours=0)
            until(lambda: rig.listed() == ["one"])
            rig.do("add_flags", "one", ["\\Seen"])
            until(lambda: "opened one" in story(rig.events))
