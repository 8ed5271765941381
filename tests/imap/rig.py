"""A new account, bridges on it, and the core in place of the service."""

import threading
import time
import uuid
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

import pytest

from inboxrank.models.mailbox import Mailbox
from inboxrank.models.settings import Settings
from inboxrank.sources.imap.account import Account
from inboxrank.sources.imap.bridge import Bridge, Reporter
from inboxrank.sources.imap.feed import Feed
from tests.sources.letters import id_of, letter, story

on_both_servers = pytest.mark.parametrize("server", ["dovecot", "cyrus"], indirect=True)


def until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.01)
    return result


class Rig:
    def __init__(self, server, folder):
        self.server, self.folder = server, folder
        self.user = f"ana{uuid.uuid4().hex[:8]}@corp.example"
        self.events, self.said = [], []
        self.box = Mailbox(self.user, Settings(ranker="newest"))
        self.failure = self.feed = None

    def mail(self, name, hours=-1, answers=None, **fields):
        """A message, and the time of its delivery."""
        now = datetime.now(UTC)
        if answers:
            reply = {"In_Reply_To": id_of(answers), "Subject": f"Re: About {answers}"}
            fields = reply | {"sender": self.user, "body": "Yes, that is right."} | fields
        raw = letter(name, **{"to": self.user, **fields}, start=now, hours=hours)
        return raw, now + timedelta(hours=hours)

    def now(self, kind, **fields):
        """An event of the user's, as JSON has it."""
        return {"type": kind, "user": self.user, "time": datetime.now(UTC).isoformat(), **fields}

    def deliver(self, name, folder="INBOX", hours=-1, flags=(), raw=None, **fields):
        composed, delivered = self.mail(name, hours, **fields)
        with self.server.client(self.user) as client:
            client.append(folder, raw or composed, flags, delivered)

    def add(self, name, *places, hours=-1, flags=(), **fields):
        """Deliver to a double."""
        self.server.add(name, *self.mail(name, hours, **fields), *places, flags=flags)

    def create(self, *folders):
        with self.server.client(self.user) as client:
            for folder in folders:
                client.create_folder(folder)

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

    def flags(self):
        """Those of `inboxrank imap` for this account."""
        settings = {"user": self.user, **self.server.account, "state_dir": self.folder}
        pairs = ((f"--{name.replace('_', '-')}", str(value)) for name, value in settings.items())
        return ["imap", *(word for pair in pairs for word in pair)]

    def bridge(self, dry_run=False, destination="service", **settings):
        account = Account(user=self.user, **(self.server.account | settings))
        self.feed = Feed(self.user, self.folder, self._publish)
        bridge = Bridge(account, self.folder, self.feed, Reporter(self.said.append), dry_run)
        bridge.resume(destination, None)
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
        self.said.clear()
        thread.start()
        try:
            until(lambda: self.lines("up to date"))
            yield
        finally:
            bridge.stop()
            thread.join(30)

    def lines(self, words):
        return [line for line in self.said if words in line]

    def story(self):
        return story(self.events)

    def event(self, name):
        return next(event for event in self.events if getattr(event, "id", "") == id_of(name))

    def listed(self):
        items = self.box.ranking().items if self.box.sequence else []
        return [item.id[1:].split("@")[0] for item in items if item.kind == "reply"]

    def _publish(self, events):
        for event in events:
            self.events.append(event)
            if event.type != "forget":
                self.box.apply(event, time.time())
            if self.failure and self.failure[0] == event.type:
                self.failure, fail = None, self.failure[1]
                fail()
        if self.box.sequence:
            self.feed.take(self.box.ranking())
