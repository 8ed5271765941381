import tempfile
import threading
import time
import uuid
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from inboxrank.models.mailbox import Mailbox
from inboxrank.models.settings import Settings
from inboxrank.sources.imap.account import PASSWORD_VARIABLE, Account
from inboxrank.sources.imap.bridge import Bridge, Outlet
from tests.sources.dovecot import HOST, PASSWORD, Dovecot
from tests.sources.letters import id_of, letter, story


def until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.01)


@pytest.fixture(scope="session")
def dovecot(need):
    need("dovecot")
    with tempfile.TemporaryDirectory() as folder, Dovecot(Path(folder)) as server:
        yield server


class Rig:
    """A new account, bridges on it, and the core in place of the service."""

    def __init__(self, server, folder):
        self.server, self.folder = server, folder
        self.user = f"ana{uuid.uuid4().hex[:8]}@corp.example"
        self.events, self.said = [], []
        self.box = Mailbox(self.user, Settings(ranker="newest"))
        self.failure = None

    def deliver(self, name, folder="INBOX", hours=-1, flags=(), raw=None, **fields):
        now = datetime.now(UTC)
        raw = raw or letter(name, **{"to": self.user, **fields}, start=now, hours=hours)
        with self.server.client(self.user) as client:
            client.append(folder, raw, flags, now + timedelta(hours=hours))

    def do(self, method, name, *args, folder="INBOX"):
        """Act on one message as the user would."""
        with self.server.client(self.user) as client:
            client.select_folder(folder)
            getattr(client, method)(client.search(["HEADER", "Message-ID", id_of(name)]), *args)

    def having(self, criteria, folder="INBOX"):
        """The names of the messages that match a search."""
        with self.server.client(self.user) as client:
            client.select_folder(folder)
            found = client.fetch(client.search(criteria), ["ENVELOPE"]).values()
            return {data[b"ENVELOPE"].message_id.decode()[1:].split("@")[0] for data in found}

    def bridge(self, dry_run=False, destination="service", **settings):
        usual = {"host": HOST, "port": self.server.port("tls"), "ca_file": self.server.ca_file}
        account = Account(user=self.user, **(usual | settings))

        def publish(events):
            for event in events:
                self.events.append(event)
                self.box.apply(event, time.time())
                if self.failure and self.failure[0] == event.type:
                    self.failure, error = None, self.failure[1]
                    raise error
            if self.box.sequence:
                bridge.offer(self.box.ranking())

        bridge = Bridge(
            account, self.folder, Outlet(publish, destination, self.said.append), dry_run
        )
        return bridge

    def once(self, **settings):
        """Catch up, and tell what that published."""
        before = len(self.events)
        self.bridge(**settings).run(once=True)
        return story(self.events[before:])

    @contextmanager
    def following(self, **settings):
        bridge = self.bridge(**settings)
        thread = threading.Thread(target=bridge.run, daemon=True)
        thread.start()
        try:
            until(lambda: any("up to date" in line for line in self.said))
            yield
        finally:
            bridge.stop()
            thread.join(30)

    def listed(self):
        items = self.box.ranking().items if self.box.sequence else []
        return [item.id[1:].split("@")[0] for item in items if item.kind == "reply"]


@pytest.fixture
def rig(dovecot, tmp_path, monkeypatch):
    monkeypatch.setenv(PASSWORD_VARIABLE, PASSWORD)
    return Rig(dovecot, tmp_path / "state")
