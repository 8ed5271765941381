"""The cost of one more event as the history, the waiting mail or the users grow.

Each event is a batch of its own, so it pays for a write and a list. Times are the CPU time of the
embedded service on real Redis, and bytes are those of the writes, snapshots included.
"""

import time
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from inboxrank.models.contract.events import Event
from inboxrank.state.redis.store import SAVE
from tests.service.mail import event, received

from .rig import Rig
from .storage import embedded, history

SAMPLE = 300
Input = Event | bytes


def _cost(rig: Rig, name: str, before: Sequence[Input], sample: Sequence[Input]) -> None:
    with rig.deployment() as bench, embedded(bench, training=False) as system:
        system.feed(*before)
        client, written = system.store.client, []
        run = client.run

        async def counting(commands: Sequence[Any]) -> list[Any]:
            saves = [command for command in commands if command[1] == SAVE]
            written.extend(
                len(part) for one in saves for part in one[3:] if isinstance(part, bytes)
            )
            return await run(commands)

        async def one_by_one() -> float:
            began = time.thread_time()
            for one in sample:
                await system.service.publish(one)
                await system.service.drain()
            return time.thread_time() - began

        client.run = counting
        micros = 1e6 * system.run(one_by_one()) / len(sample)
    print(f"  {name:<32}{micros:>8,.0f} µs {sum(written) / len(sample):>8,.0f} bytes", flush=True)


def _unanswered(users: int = 1) -> Iterator[bytes]:
    for n in range(10**9):
        user, sender = f"user{n % users}@corp.example", f"sender{n // users % 50}@corp.example"
        yield received(n, user, n / 10, sender, subject=f"Matter {n:x}")


def growth(rig: Rig) -> None:
    events = history(rig, 20_000 + SAMPLE)
    for size in (200, 2_000, 20_000):
        _cost(rig, f"History of {size:,} events", events[:size], events[size:][:SAMPLE])
    for size in (10, 100, 1_000):
        # As each new message comes, an old one is dealt with, so the number waiting holds.
        mail = list(islice(_unanswered(), size + SAMPLE // 2))
        done = [_done(number, (size + number) / 10) for number in range(SAMPLE // 2)]
        sample = [one for pair in zip(mail[size:], done, strict=True) for one in pair]
        _cost(rig, f"{size:,} messages waiting", mail[:size], sample)
    for size in (100, 1_000, 10_000):
        mail = list(islice(_unanswered(size), size + SAMPLE))
        _cost(rig, f"{size:,} users", mail[:size], mail[size:])


def _done(number: int, minute: float) -> bytes:
    return event("action", "user0@corp.example", minute, id=f"<{number}@x>", action="done")
