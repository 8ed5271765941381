"""Mailboxes as the first release stored them in Redis.

`python -m tests.state.format_1 PROGRAM REDIS_URL` writes the fixture `triage` again, where PROGRAM
is that release's `inboxrank`.
"""

import json
import subprocess
import sys
import uuid
from itertools import chain
from pathlib import Path

import redis
from msgspec import msgpack

from tests.service.mail import at, event, received, sent

FOLDER = Path(__file__).with_name("stored")
USER = "ana.lima@gmail.com"
DAY = 24 * 60
NOW = 30 * DAY
BOSS, EAGER, DULL = "boss@corp.example", "eager@corp.example", "dull@far.example"
DOTTED, UNDOTTED = "jo.ann@gmail.com", "joann@gmail.com"
OLD_ADDRESS, NEW_ADDRESS = "kim@old.example", "kim@new.example"
WANTED, UNWANTED = "Zanzibar contract signature draft.", "Lottery webinar discount voucher."


def mail(name, minute, sender, **fields):
    return received(name, USER, minute, sender, **fields)


def answer(name, minute, to):
    fields = {"in_reply_to": f"<{name}@x>", "subject": f"Re: Topic {name}", "body": "Here it is."}
    return sent(f"re-{name}", USER, to, minute, **fields)


def action(name, minute, action, **fields):
    return event("action", USER, minute, id=f"<{name}@x>", action=action, **fields)


def history():
    """Four weeks in which one sender is always answered, and another never."""
    yield event(
        "profile", USER, 0, aliases=["ana@corp.example"], domains=["corp.example"],
        timezone="Europe/Lisbon", job_levels={BOSS: 0}, same_person={"b@home.example": BOSS},
    )  # fmt: skip
    for day in range(28):
        yield mail(f"eager{day}", day * DAY, EAGER, body=WANTED, cc=[BOSS])
        yield mail(f"dull{day}", day * DAY + 1, DULL, body=UNWANTED)
        yield answer(f"eager{day}", day * DAY + 30, EAGER)
    for number, level in enumerate([5, 1] * 3):
        name = f"{'eager' if level == 5 else 'dull'}{number}"
        yield event("label", USER, 27 * DAY + 40, id=f"<{name}@x>", level=level)
    for number, address in enumerate([DOTTED, UNDOTTED, DOTTED]):
        yield mail(f"jo{number}", 27 * DAY + 50 + number, address)
        yield answer(f"jo{number}", 27 * DAY + 60 + number, address)
    yield mail("kim", 27 * DAY + 70, OLD_ADDRESS, from_name="Kim Vale")
    yield answer("kim", 27 * DAY + 71, OLD_ADDRESS)
    moved = {"from_name": "Kim Vale", "in_reply_to": "<re-kim@x>", "subject": "Re: Topic kim"}
    yield mail("moved", 27 * DAY + 72, NEW_ADDRESS, **moved)


def triage():
    for sender, rule in [(BOSS, "vip"), ("@junk.example", "mute"), (DOTTED, "vip")]:
        yield event("rule", USER, 28 * DAY, sender=sender, rule=rule)
    yield sent("asked", USER, "raj@corp.example", 28 * DAY, subject="Quote", body="Is it ready?")
    for name in ("plain", "starred", "snoozed", "rated", "middling", "done"):
        yield mail(name, 29 * DAY, f"{name}@corp.example")
    yield mail("vip", 29 * DAY + 1, "b@home.example")
    yield mail("muted", 29 * DAY + 1, "seller@junk.example")
    yield mail("dotted", 29 * DAY + 1, DOTTED)
    yield mail("first", 29 * DAY + 2, "twice@corp.example")
    yield action("first", 29 * DAY + 3, "starred")
    again = {"in_reply_to": "<first@x>", "subject": "Re: Topic first"}
    yield mail("second", 29 * DAY + 4, "twice@corp.example", **again)
    yield action("starred", 29 * DAY + 5, "starred")
    yield action("snoozed", 29 * DAY + 5, "snoozed", until=at(NOW + 2 * DAY))
    yield action("done", 29 * DAY + 5, "done")
    for name, level in (("rated", 5), ("middling", 3)):
        yield event("label", USER, 29 * DAY + 6, id=f"<{name}@x>", level=level)
    yield action("late-starred", 29 * DAY + 7, "starred")
    yield action("late-done", 29 * DAY + 7, "done")
    yield answer("late-answered", 29 * DAY + 8, "late@corp.example")
    yield sent("not-due", USER, "eve@corp.example", NOW - 60, subject="Room", body="Is it free?")
    yield event("tick", USER, NOW)


def store_by_release(program, url, prefix, events):
    """Replay the events into Redis, and give the last lists."""
    where = ("--redis", url, "--prefix", prefix, "--top", "1000", "--rankings", "-")
    ran = subprocess.run(
        [program, "replay", "-", *where], input=b"\n".join(events), capture_output=True, check=True
    )
    return {one["user"]: one for one in map(json.loads, ran.stdout.splitlines())}


def dump(server, prefix, user):
    base = f"{prefix}:{{{user}}}"
    return {
        "user": user,
        "head": server.hgetall(f"{base}:head"),
        "log": server.lrange(f"{base}:log", 0, -1),
        "model": server.hgetall(f"{base}:model"),
    }


def restore(server, prefix, stored):
    base = f"{prefix}:{{{stored['user']}}}"
    server.rpush(f"{base}:log", *stored["log"])
    for part in ("head", "model"):
        if stored[part]:
            server.execute_command("HSET", f"{base}:{part}", *chain(*stored[part].items()))


def fixture(name):
    return msgpack.decode((FOLDER / f"format-1-{name}.msgpack").read_bytes())


def _write_triage(program, url):
    prefix, events = f"fixture-{uuid.uuid4().hex[:12]}", [*history(), *triage()]
    store_by_release(program, url, prefix, events[:-4])
    ranking = store_by_release(program, url, prefix, events[-4:])[USER]  # so that it has a patch
    asking = [program, "status", USER, "--json", "--redis", url, "--prefix", prefix]
    status = json.loads(subprocess.run(asking, capture_output=True, check=True).stdout)
    with redis.Redis.from_url(url) as server:
        stored = dump(server, prefix, USER) | {"ranking": ranking, "status": status}
        server.delete(*server.scan_iter(f"{prefix}:*"))
    (FOLDER / "format-1-triage.msgpack").write_bytes(msgpack.encode(stored))


if __name__ == "__main__":
    _write_triage(*sys.argv[1:])
