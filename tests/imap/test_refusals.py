"""A server that refuses commands, or asks the bridge to slow down."""

import time
from types import SimpleNamespace

import pytest

from inboxrank.sources import SourceError
from inboxrank.sources.imap import refusals, session, sync
from tests.imap.double import Double
from tests.imap.rig import until

BACK_OFF = "BAD Request is throttled. Suggested Backoff Time: {} milliseconds"


@pytest.fixture
def server():
    with Double({"INBOX": "", "Sent": "", "Lists": ""}) as double:
        yield double


@pytest.fixture
def pauses(monkeypatch):
    """The session's waits, which take no time."""
    asked = []
    monkeypatch.setattr(session, "time", SimpleNamespace(sleep=lambda s: s and asked.append(s)))
    return asked


def first(words, reply):
    """Interferes with the first command that has these words."""
    replies = [reply]
    return lambda command: words in command and replies and replies.pop()


@pytest.mark.parametrize("gives_the_rest", [True, False])
def test_a_refused_message_is_skipped_and_comes_later(rig, server, gives_the_rest):
    names = [f"m{number}" for number in range(9)]
    for name in names:
        rig.add(name, "INBOX")
    server.unfetchable, server.partial_fetches = {"m4"}, gives_the_rest
    assert rig.once() == [f"received {name}" for name in names if name != "m4"]
    (line,) = rig.lines("skipped")
    assert "message 5 of INBOX" in line
    assert "could not be FETCHed" in line
    server.unfetchable = set()
    assert rig.once() == ["received m4"]
    assert len(server.downloads) == len(set(server.downloads))


def test_a_refused_message_is_asked_for_again_and_told_of_once(
    rig, server, monkeypatch, quick_polls
):
    monkeypatch.setattr(sync, "RETRY_SECONDS", (0.01, 0.01))
    rig.add("shy", "INBOX")
    server.unfetchable = {"shy"}
    with rig.following():
        until(lambda: sum("BODY" in command for command in server.commands) > 3)
        server.unfetchable = set()
        until(lambda: rig.listed() == ["shy"])
    assert len(rig.lines("skipped")) == 1


def test_a_server_that_refuses_every_message_is_not_asked_for_each(rig, server):
    for number in range(200):
        rig.add(f"m{number}", "INBOX")
    server.unfetchable = set(server.messages)
    assert rig.once() == []
    assert len(server.commands) < 80
    assert len(rig.lines("skipped")) == 1


@pytest.mark.parametrize("status", ["NO", "BAD"])
@pytest.mark.parametrize("refused", ['EXAMINE "Lists"', "Lists: UID SEARCH", "Lists: UID FETCH"])
def test_a_refused_folder_is_skipped_and_its_mail_not_taken_for_deleted(
    rig, server, refused, status
):
    rig.add("post", "Lists")
    rig.once()
    rig.add("ask", "INBOX")
    rig.add("later", "Lists")
    server.interfere = lambda command: refused in command and f"{status} Not today"
    assert rig.once() == ["received ask"]
    (line,) = rig.lines("skipped")
    assert "Lists" in line
    assert "Not today" in line
    server.interfere = lambda command: None
    assert rig.once() == ["received later"]


@pytest.mark.parametrize("command", ["LIST", "EXAMINE", "SEARCH", "BODY.PEEK[1]"])
def test_a_named_backoff_is_waited_out(rig, server, pauses, command):
    rig.add("ask", "INBOX")
    server.interfere = first(command, BACK_OFF.format(92_415))
    assert rig.once() == ["received ask"]
    assert pauses == [92.415]


def test_replies_marked_as_throttled_slow_the_bridge_down(rig, server, pauses):
    rig.add("ask", "INBOX")
    server.ok = "OK Success [THROTTLED]"
    assert rig.once() == ["received ask"]
    assert pauses == sorted(pauses)
    assert (pauses[0], pauses[-1]) == session.PAUSE_SECONDS


def test_over_its_quota_the_bridge_stays_away_and_skips_nothing(rig, server):
    rig.add("ask", "INBOX")
    server.interfere = first("BODY", "NO [OVERQUOTA] Account exceeded command or bandwidth limits.")
    with pytest.raises(SourceError, match=r"asks for a pause.*OVERQUOTA"):
        rig.once()
    assert "BODY" in server.commands[-1]
    assert rig.once() == ["received ask"]


def test_too_many_connections_is_no_wrong_password(rig, server, monkeypatch):
    monkeypatch.setitem(refusals.WAITS, "too many simultaneous connections", 0.6)
    server.interfere = first("AUTH", "NO [ALERT] Too many simultaneous connections. (Failure)")
    began = time.monotonic()
    with rig.following():
        assert time.monotonic() - began > 0.6
    assert "Too many simultaneous" in rig.said[0]
    assert "password" not in rig.said[0]


def test_with_no_second_connection_the_folders_are_polled(rig, server, quick_polls):
    def only_one(command):
        return "AUTH" in command and len(server.connections) > 1 and "NO [LIMIT] Only one"

    server.interfere = only_one
    with rig.following():
        until(lambda: len(rig.lines("from time to time")) == 2)
        rig.add("ask", "INBOX")
        until(lambda: rig.listed() == ["ask"])
    assert sum("AUTH" in command for command in server.commands) == 3


def test_a_server_that_repeats_the_password_does_not_get_it_printed(rig, server):
    server.interfere = first("AUTH", "NO hush-hush is not right")
    with pytest.raises(SourceError, match=r'saying "\.\.\. is not right"'):
        rig.once(password_command="echo hush-hush")
