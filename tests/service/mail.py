"""Invented events, and what a mailbox with no service around it makes of them."""

import json
import time
from datetime import UTC, datetime, timedelta
from functools import cache

from inboxrank.models.contract.events import Forget, encode
from inboxrank.models.mail.decoding import decode
from inboxrank.models.mailbox import Mailbox
from inboxrank.models.settings import Settings
from inboxrank.sources.company.story import company
from inboxrank.state import codec

ANA = "ana@corp.example"
BEN = "ben@corp.example"
RAJ = "raj@corp.example"
MONDAY = datetime(2025, 3, 3, 9, tzinfo=UTC)


def at(minute):
    return (MONDAY + timedelta(minutes=minute)).isoformat()


def event(type, user=ANA, minute=0, **fields):
    return json.dumps({"type": type, "user": user, "time": at(minute), **fields}).encode()


def received(number, user=ANA, minute=None, sender=RAJ, **fields):
    fields = {"subject": f"Topic {number}", "body": "Can you confirm?", "to": [user]} | fields
    minute = number if minute is None else minute
    return event("received", user, minute, id=f"<{number}@x>", **{"from": sender}, **fields)


def sent(number, user=ANA, to=RAJ, **fields):
    return event("sent", user, number, id=f"<{number}@x>", to=[to], **{"from": user}, **fields)


def ids(ranking):
    return {item["id"] for item in ranking["items"]}


@cache
def office(users=6, days=12, seed=0):
    return tuple(encode(one) for one in company(seed, users, days))


def contents(box):
    return codec.encode(box.memory.snapshot())


def clean_run(events):
    """Each user's mailbox after the valid events, applied once and in order."""
    boxes = {}
    for one in map(decode, events):
        box = boxes.pop(one.user, None) or Mailbox(one.user, Settings())
        if not isinstance(one, Forget) and (box.apply(one, time.time()) or box.sequence):
            boxes[one.user] = box
    return boxes


def assert_as_a_clean_run(system, events):
    boxes = clean_run(events)
    expected = {user: json.loads(box.ranking().model_dump_json()) for user, box in boxes.items()}
    assert system.lists() == expected
    assert system.users() == sorted(boxes)
    assert [u for u, box in boxes.items() if contents(system.load(u)) != contents(box)] == []
