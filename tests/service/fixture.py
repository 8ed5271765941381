"""A stored mailbox for each format, which every later release must open.

`python -m tests.service.fixture` writes the one for the current format. Run it when the format
rises, and never again for a format that has been released.
"""

from pathlib import Path

from msgspec import msgpack

from inboxrank.models.mail.decoding import decode
from inboxrank.state.codec import FORMAT

from .mail import ANA, event, office
from .systems import InProcess

FOLDER = Path(__file__).with_name("stored")


def make():
    user = ANA
    events = [one for one in office(users=3, days=25) if decode(one).user == user]
    for number, one in enumerate(map(decode, events[:])):
        if one.type == "received" and number % 2:
            level = 5 if one.sender.endswith("corp.example") else 1
            events.insert(-20, event("label", user, id=one.id, level=level))
    with InProcess(training=True) as system:
        system.feed(*events[:-20], event("rule", user, sender="@far.example", rule="mute"))
        for one in events[-20:]:
            system.feed(one)
        head, log, model = system.store.keys(user)
        status = system.load(user).status()
        return {
            "user": user,
            "head": system.redis("HGETALL", head),
            "log": system.redis("LRANGE", log, 0, -1),
            "model": system.redis("HGETALL", model),
            "facts": {
                name: getattr(status, name)
                for name in ("sequence", "received", "sent", "labels", "rules", "model_version")
            },
            "waiting": sorted(item.id for item in system.load(user).ranking(1_000).items),
        }


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    (FOLDER / f"format-{FORMAT}.msgpack").write_bytes(msgpack.encode(make()))
