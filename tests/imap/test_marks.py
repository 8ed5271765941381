"""Write-back, against real servers."""

import pytest
from imapclient import IMAPClient

from inboxrank.sources import SourceError
from tests.imap.dovecot import ARCHIVE, SENT
from tests.imap.rig import on_both_servers, until
from tests.sources.letters import id_of

MARKED = "KEYWORD $Important"


@pytest.fixture
def rig(rig):
    for hours, name in enumerate(("old", "mid", "new"), -5):
        rig.deliver(name, hours=hours, sender=f"{name}@corp.example")
    return rig


def test_nothing_is_written_unless_asked(rig):
    rig.once()
    rig.once(mark=True, mark_top=1, dry_run=True)
    assert rig.having(MARKED) == set()
    assert rig.said[-1] == f"would set $Important on {id_of('new')}"


@on_both_servers
def test_marks_follow_the_list_and_teach_nothing(rig):
    with rig.following(mark=True, mark_top=2):
        until(lambda: rig.having(MARKED) == {"new", "mid"})
        rig.deliver("yes", SENT, 0, to="new@corp.example", answers="new")
        until(lambda: rig.having(MARKED) == {"mid", "old"})
    assert rig.once(mark=True, mark_top=2) == []
    assert {event.type for event in rig.events} == {"received", "sent", "tick"}


@on_both_servers
def test_a_mark_is_taken_off_mail_that_has_moved(rig):
    rig.once(mark=True, mark_top=1)
    rig.do("move", "new", ARCHIVE)
    rig.once(mark=True, mark_top=1)
    assert (rig.having(MARKED), rig.having(MARKED, ARCHIVE)) == ({"mid"}, set())


@on_both_servers
def test_undo_removes_only_its_own_marks(rig):
    rig.do("add_flags", "mid", ["$Important"])
    rig.once(mark=True)
    rig.once(mark=True, keyword="$label1")
    with rig.server.client(rig.user) as client:
        client.create_folder("Elsewhere")
    rig.do("move", "old", "Elsewhere")
    rig.bridge(dry_run=True).undo()
    assert (rig.said[-1], rig.having(MARKED)) == ("would remove 5 marks", {"new", "mid"})
    rig.bridge().undo()
    either = f"OR {MARKED} KEYWORD $label1"
    assert (rig.having(either), rig.having(either, "Elsewhere")) == ({"mid"}, set())
    assert rig.once() == ["archived old"], "an undo is not the user's feedback"
    assert rig.having("ALL") == {"new", "mid"}


@on_both_servers
def test_a_cleared_mark_is_feedback_and_stays_cleared(rig):
    rig.once(mark=True)
    rig.do("remove_flags", "new", ["$Important"])
    assert rig.once(mark=True) == ["label new"]
    assert rig.once(mark=True) == []
    assert "label new" in rig.once(mark=True, destination=None)
    assert rig.having(MARKED) == {"mid", "old"}


def test_keywords_lost_in_a_rebuild_are_not_feedback(rig):
    rig.once(mark=True)
    rig.do("remove_flags", "new", ["$Important"])
    rig.server.set_validity(rig.user, "INBOX", 7)
    assert rig.once(mark=True) == []
    assert rig.having(MARKED) == {"new", "mid", "old"}


@pytest.mark.parametrize("reaches_server", [True, False])
def test_a_crash_while_marking_leaves_no_orphan_and_no_feedback(rig, monkeypatch, reaches_server):
    real = IMAPClient.add_flags

    def dropped(*args, **kwargs):
        if reaches_server:
            real(*args, **kwargs)
        raise ConnectionResetError

    with monkeypatch.context() as patch, pytest.raises(SourceError):
        patch.setattr(IMAPClient, "add_flags", dropped)
        rig.once(mark=True)
    assert rig.once(mark=True) == []
    assert len(rig.having(MARKED)) == 3
    rig.bridge().undo()
    assert rig.having(MARKED) == set()
