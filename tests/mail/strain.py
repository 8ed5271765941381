"""Hard inputs for the reading stage. They run in a process of their own, which a crash may end.

python -m tests.mail.strain NAME, where NAME is one of `HARD`, or `fuzz SEED COUNT`.
"""

import base64
import json
import random
import resource
import sys
import time

from inboxrank.models.contract.events import InvalidEvent, encode
from inboxrank.models.mail.decoding import decode
from inboxrank.models.mail.languages import LANGUAGES
from inboxrank.models.mail.mime import KEPT_HEADERS
from inboxrank.models.mail.reading import read
from tests.mail.messages import multipart
from tests.sources.letters import ANA, RAJ, START

MEMORY = 500_000_000
"""It includes Python's own, and that of making an event of 48 MB and of sending it on."""
HEAD = f"From: {RAJ}\nSubject: Kept\n"
KEPT = {"id": "<1@x>", "from": RAJ, "subject": "Kept"}


def event(**fields):
    return json.dumps({"type": "received", "user": ANA, "time": str(START), **fields}).encode()


def raw(message):
    return event(raw=base64.b64encode(message.encode(errors="surrogatepass")).decode())


def nested(kind):
    level = 'Content-Type: {kind}; boundary="b{n}."\n\n--b{n}.\n'
    return HEAD + "".join(level.format(kind=kind, n=n) for n in range(12_000)) + "\nDeep"


def delivered():
    people = [f"{n}@corp.example" for n in range(20_000)]
    aliases = ",".join(people)[:20_000]
    headers = {"Delivered-To": aliases, "X-Original-To": aliases, "Reply-To": aliases}
    return event(**KEPT, to=people[:10_000], cc=people[10_000:], headers=headers)


HARD = {
    "nested parts": lambda: raw(nested("multipart/mixed")),
    "nested parts in disguise": lambda: raw(nested("=?utf-8?q?multi=70art/mixed?=")),
    "nested messages": lambda: raw(HEAD + "Content-Type: message/rfc822\n\n" * 100_000),
    "many parts": lambda: raw(
        HEAD + "Content-Type: multipart/mixed; boundary=x\n\n" + "--x\n\n" * 700_000
    ),
    "many headers": lambda: raw(HEAD + "".join(f"{n:x}:\n" for n in range(500_000))),
    "delivery headers": delivered,
    "spaces": lambda: event(raw=" " * 48_000_000),
    "letters and spaces": lambda: event(raw="QQ " * 16_000_000),
    "half a character": lambda: event(**KEPT, body="x" * 48_000_000 + "\ud83d"),
}
PIECES = [
    *(phrase for row in LANGUAGES.values() for phrases in row.values() for phrase in phrases[:1]),
    *("\n", "\n\n", "\r\n", "\n>", "\n\t", " ", ": ", ":\n", "：", "<", ">", "@", ",", '"') * 25,
    *("[", "]", "(", ")", "*", "-- ", "--", "-----", "____", "?", "<>", "\0", "İ", "😀", "\ud83d")
    * 9,
    *(ANA, RAJ, "mailer-daemon@x", "noreply@corp.example", "<mailto:a@b>", " via ", " @ ") * 9,
    *("From:", "To:", "Subject:", "03/03/2025 02:10 PM", "31 Feb 2025 99:99", "550 5.1.1") * 9,
    *("=?utf-8?q?", "?=", "dmarc=fail", "failed", "REQUEST", "0001-01-01T00:00+23:59", "9" * 30)
    * 5,
]
CALENDAR = [
    *("METHOD:REQUEST", "BEGIN:VEVENT", "BEGIN:VEVENT", "TZID:Z", "BEGIN:STANDARD", "TZOFFSETTO:"),
    *("TZOFFSETTO:+9900", "DTSTART;TZID=Z:20250311T130000", "DTSTART:00010101", "DTSTART;TZID=:"),
    *("RRULE:BYDAY=4SU;BYMONTH=13", "RRULE:FREQ=DAILY;COUNT=-9;INTERVAL=1e9", "RRULE:UNTIL=9"),
]
NAMES = [*KEPT_HEADERS.values(), "Content-Type", "X-Calendar-Method", "X-Calendar-Start"]


def invented(chance):
    def soup(most=8):
        return "".join(chance.choices(PIECES, k=chance.randint(0, most)))

    headers = {name: soup(3) for name in chance.sample(NAMES, chance.randint(0, 4))}
    sender = chance.choice([RAJ, ANA, "mailer-daemon@x", "noreply@corp.example", soup(3)])
    fields = {"from": sender, "subject": soup(), "in_reply_to": soup(1)}
    if chance.random() < 0.6:
        kind = chance.choice(["received", "sent"])
        return event(id="1", type=kind, to=[soup(3)], body=soup(80), headers=headers, **fields)
    kinds = ["text/plain", "text/html", "message/delivery-status", "message/rfc822", soup(2)]
    parts = [(kind, soup(40)) for kind in chance.sample(kinds, 2)]
    parts.append(("text/calendar", "\n".join(chance.sample(CALENDAR, 9))))
    head = "\n".join(f"{name}: {value}" for name, value in (fields | headers).items())
    return raw(multipart(*parts, kind=chance.choice(["alternative", "report"]), headers=head))


def outcome(value):
    try:
        message = decode(value)
    except InvalidEvent as error:
        return str(error)
    assert decode(encode(message)) == message
    return read(message).subject


def main(name, seed=0, count=0):
    resource.setrlimit(resource.RLIMIT_CPU, (60 + int(count) // 100,) * 2)
    if sys.platform == "linux":  # macOS does not enforce it
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    chance = random.Random(int(seed))
    values = (invented(chance) for _ in range(int(count))) if name == "fuzz" else [HARD[name]()]
    start = time.process_time()
    outcomes = [outcome(value) for value in values]
    print(json.dumps([outcomes, time.process_time() - start]))


if __name__ == "__main__":
    main(*sys.argv[1:])
