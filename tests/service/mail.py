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
from tests.core.inbox import stored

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


def sent(number, user=ANA, to=RAJ, minute=None, **fields):
    minute = number if minute is None else minute
    return event("sent", user, minute, id=f"<{number}@x>", to=[to], **{"from": user}, **fields)


def labelled(user, start=0):
    """Enough for a model: two senders, of whom one is rated 1 and the other 5."""
    for n in range(start, start + 12):
        yield received(n, user, sender=f"sender{n % 2}@corp.example")
        yield event("label", user, n, id=f"<{n}@x>", level=1 + 4 * (n % 2))


def ids(ranking):
    return {item["id"] for item in ranking["items"]}


@cache
def office(users=6, days=12, seed=0):
    return tuple(encode(one) for one in company(seed, users, days))


def listed(box, top=None):
    return json.loads(box.ranking(top).model_dump_json())


def clean_run(events, settings=None, before=lambda box, event: None):
    """Each user's mailbox after the valid events, applied once and in order."""
    boxes, forgets = {}, set()
    for one in map(decode, events):
        box = boxes.pop(one.user, None) or Mailbox(one.user, settings or Settings())
        if not isinstance(one, Forget):
            before(box, one)
            box.apply(one, time.time())
        elif (one.user, one.time) not in forgets:
            forgets.add((one.user, one.time))
            continue
        if box.sequence:
            boxes[one.user] = box
    return boxes


def assert_as_a_clean_run(system, events, settings=None):
    boxes = clean_run(events, settings)
    assert system.lists() == {user: listed(box) for user, box in boxes.items()}
    assert system.users() == sorted(boxes)
    for user, box in boxes.items():
        assert differing(stored(system.load(user)), stored(box)) == [], user


def differing(ours, theirs):
    return sorted(name for name in ours | theirs if ours.get(name) != theirs.get(name))
