"""A mailbox to write short stories against."""

from datetime import UTC, datetime, timedelta
from itertools import count

from inboxrank.models.learning.pep.training import train
from inboxrank.models.mail.decoding import validate
from inboxrank.models.mailbox import Mailbox
from inboxrank.models.settings import Settings
from inboxrank.models.tables.pages import unpack

ANA, RAJ, LEE, KIM = (f"{name}@corp.example" for name in ("ana", "raj", "lee", "kim"))
START = datetime(2025, 3, 3, 9, tzinfo=UTC)
NOW = datetime(2026, 1, 1, tzinfo=UTC).timestamp()
ASKS = "Could you send me the figures for March?"
PROMISES = "I will send you the figures on Friday."
THANKS = "Great, thanks!"
NEWS = "The office was very quiet this week."
RANKERS = ["adaptive", "mosr", "svm", "newest"]


def stored(box):
    """Each page that a store would hold, byte for byte."""
    box.pages.changes()
    return {name: data for name, data in box.pages.stored.items() if data}


def stored_text(box):
    return b"".join(map(unpack, stored(box).values()))


class Inbox:
    def __init__(self, ranker="adaptive", user=ANA, **settings):
        self.box = Mailbox(user, Settings(ranker=ranker, **{"top": 200, **settings}))
        self.time = START
        self.ids = count(1)
        self.subjects = {}

    def event(self, type_, **fields):
        self.time += timedelta(minutes=1)
        event = validate({"type": type_, "user": self.box.user, "time": self.time, **fields})
        return self.box.apply(event, NOW)

    def mail(self, type_, sender, subject, **fields):
        id_ = fields.pop("id", None) or f"<{next(self.ids)}@corp.example>"
        subject = f"Matter {id_[1:].partition('@')[0]}" if subject is None else subject
        self.subjects[id_] = (subject, sender)
        self.event(type_, id=id_, subject=subject, **{"from": sender}, **fields)
        return id_

    def receive(self, sender=RAJ, subject=None, **fields):
        return self.mail("received", sender, subject, **{"to": [self.box.user], **fields})

    def send(self, to=RAJ, subject=None, **fields):
        return self.mail("sent", self.box.user, subject, to=[to], **fields)

    def reply(self, id_, **fields):
        subject, sender = self.subjects[id_]
        return self.send(sender, f"Re: {subject}", in_reply_to=id_, **fields)

    def answer(self, id_, sender=RAJ, **fields):
        """Somebody else's reply."""
        return self.receive(sender, f"Re: {self.subjects[id_][0]}", in_reply_to=id_, **fields)

    def act(self, id_, action, **fields):
        self.event("action", id=id_, action=action, **fields)

    def wait(self, **span):
        self.time += timedelta(**span)
        self.event("tick")

    def train(self):
        box = self.box
        box.adopt(train(box.network(), box.examples(), box.model, box.clock))

    def items(self, kind="reply"):
        return [item for item in self.box.ranking().items if item.kind == kind]

    def listed(self, kind="reply"):
        return [item.id for item in self.items(kind)]

    def needs(self, kind="reply"):
        return {item.id: item.need for item in self.items(kind) if item.need}

    def item(self, id_):
        return next(item for item in self.box.ranking().items if item.id == id_)

    def chance(self, sender, **fields):
        """The probability of a new message."""
        return self.item(self.receive(sender, **fields)).probability

    def work(self, days, answers=(), ignores=(), **fields):
        """Each day one message from each sender, and answers to some of them."""
        for _ in range(days):
            wanted = [self.receive(sender, **fields) for sender in answers]
            for sender in ignores:
                self.receive(sender, **fields)
            for id_ in wanted:
                self.reply(id_)
            self.wait(days=1)
