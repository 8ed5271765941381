"""After a `forget`, the bridge keeps nothing of the user and does not bring them back."""

import subprocess

from inboxrank.streams.client import Client
from inboxrank.streams.connection import Connection
from tests.front.conftest import running
from tests.imap.commands import run
from tests.imap.rig import until

MARKED = "KEYWORD $Important"


def kept(folder):
    return b"".join(file.read_bytes() + file.name.encode() for file in folder.glob("imap-*"))


def test_the_record_and_the_marks_go_and_nothing_more_is_published(rig):
    rig.deliver("secret")
    with rig.following(mark=True):
        until(lambda: rig.having(MARKED))
        assert b"secret@" in kept(rig.folder)
        rig.feed.take(None)
        until(lambda: rig.lines("was forgotten"))
    assert b"@" not in kept(rig.folder)
    assert rig.having(MARKED) == set()
    rig.deliver("later")
    assert rig.once() == []
    assert b"@" not in kept(rig.folder)
    assert "forget" not in [event.type for event in rig.events]


def test_mail_that_was_on_its_way_is_forgotten_too(rig):
    rig.deliver("one", flags=["\\Seen"])
    rig.deliver("two")
    rig.failure = ("received", lambda: rig.feed.take(None))
    rig.once()
    assert [event.type for event in rig.events] == ["received", "received", "forget"]


def test_on_kafka_whether_the_bridge_is_running_or_not(rig, services, prefix):
    service = ["--broker", services.broker, "--prefix", prefix, "--partitions", "1"]
    bridge = [*rig.flags(), *service]
    rig.deliver("first")
    with (
        running("worker", *service, "--redis", services.redis),
        Client(Connection(services.broker, prefix=prefix, partitions=1)) as client,
    ):

        def forget():
            client.publish(rig.now("forget"))
            until(lambda: not client.lists())

        with running(*bridge, stderr=subprocess.PIPE, text=True) as process:
            until(client.lists, 90)
            forget()
            assert process.wait(30) == 0
            assert "was forgotten" in process.stderr.read()

        assert run(*bridge, "--once", "--start-over").returncode == 0
        assert until(client.lists)[rig.user].waiting == 1
        forget()
        rig.deliver("second")
        done = run(*bridge, "--once")
        assert (done.returncode, client.lists()) == (1, {})
        assert "--start-over" in done.stderr
    assert b"@" not in kept(rig.folder)
