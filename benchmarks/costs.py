"""What one more event costs the worker's agent, on real Redis and with no Kafka.

Times are the agent's CPU time. Bytes are what Redis counts on its connections.
"""

import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from inboxrank.streams.runtime import metrics
from tests.service.mail import event, received
from tests.service.systems import InProcess

from .rig import NO_RELEASE, Rig, embedded, show

USERS, FEW_USERS, TURNS = 50, 20, 30
SAMPLE, CHUNK = 200, 20
OPEN = (10, 100, 1_000)
NETWORK = ("total_net_output_bytes", "total_net_input_bytes")


class Cost(NamedTuple):
    micros: float
    read: float
    written: float


def _cost(system: InProcess, batches: Sequence[Sequence[bytes]]) -> Cost:
    async def feed() -> float:
        began = time.thread_time()
        for batch in batches:
            for one in batch:
                await system.service.publish(one)
            await system.service.drain()
        return time.thread_time() - began

    before, seconds, after = system.redis("INFO"), system.run(feed()), system.redis("INFO")
    assert not system.dead
    moved = [after[name] - before[name] for name in NETWORK]
    return Cost(*(total / sum(map(len, batches)) for total in (1e6 * seconds, *moved)))


def uncached(rig: Rig) -> None:
    """Each batch has one event for each user. The cached ones have been read whole."""
    turns = [[value for _, value in rig.crowd.turn(USERS, turn)] for turn in range(TURNS + 2)]
    with (
        rig.deployment() as one,
        rig.deployment() as other,
        embedded(one, cache_mb=10_000) as hot,
        embedded(other, cache_mb=0) as cold,
    ):
        for system in (hot, cold):
            rig.crowd.copy_into(system, USERS)
            system.feed(*turns[0] * 13)  # so many events for one user fetch every page
            system.feed(*turns[1])
        misses = metrics.PAGE_MISSES._value.get()
        # They take turns, so that a change in the machine's speed falls on both.
        costs = [[_cost(system, [turn]) for system in (hot, cold)] for turn in turns[2:]]
        misses = metrics.PAGE_MISSES._value.get() - misses
    cached, fetched = (
        Cost(*map(fmean, zip(*side, strict=True))) for side in zip(*costs, strict=True)
    )
    show("An event for a cached user", [cached.micros], "CPU µs")
    show("An event for an uncached user", [fetched.micros], "CPU µs")
    show("Ratio", [fetched.micros / cached.micros], form=".2f")
    show("Read from Redis for it", [fetched.read / 1_000], "KB")
    show("Written to Redis for it", [fetched.written / 1_000], "KB")
    show("Events that missed a page", [misses / USERS / TURNS], form=".1%")


def cached(rig: Rig) -> None:
    """Against the first release, in turns. Each takes the users' whole history first."""
    if not rig.release:
        return print(NO_RELEASE)
    history, batches = rig.file("history", rig.crowd.histories(FEW_USERS)), rig.folder / "batches"
    turns = [[value for _, value in rig.crowd.turn(FEW_USERS, turn)] for turn in range(2 * TURNS)]
    batches.write_bytes(b"\n\n".join(map(b"\n".join, turns)))

    def micros(python: object) -> float:
        with rig.deployment() as bench:
            script, prefix = Path(__file__).with_name("cached.py"), bench.connection.prefix
            command = [python, "-P", script, rig.redis, prefix, history, batches]
            return float(subprocess.check_output([*map(str, command)]))

    pairs = [(micros(sys.executable), micros(rig.release.with_name("python"))) for _ in rig.runs]
    show("An event for a cached user", [ours for ours, _ in pairs], "CPU µs")
    show("The first release", [theirs for _, theirs in pairs], "CPU µs")
    show("Ratio", [ours / theirs for ours, theirs in pairs], form=".2f")


def open_items(rig: Rig) -> None:
    """Each event is a batch. As a request comes an old one is done, so the number open holds."""
    with ExitStack() as stack:
        systems = [
            stack.enter_context(embedded(stack.enter_context(rig.deployment()))) for _ in OPEN
        ]
        for system, size in zip(systems, OPEN, strict=True):
            system.feed(*map(_request, range(size - 1)))
        rounds = [
            [
                _cost(system, _churn(size, start)).micros
                for system, size in zip(systems, OPEN, strict=True)
            ]
            for start in range(0, SAMPLE, CHUNK)
        ]
    costs = [fmean(each) for each in zip(*rounds[1:], strict=True)]
    for size, micros in zip(OPEN, costs, strict=True):
        show(f"An event with {size:,} items open", [micros], "CPU µs")
    show(f"Ratio of {OPEN[-1]:,} to {OPEN[0]}", [costs[-1] / costs[0]], form=".2f")


def _request(number: int) -> bytes:
    return received(number, minute=number / 10, sender=f"sender{number % 50}@corp.example")


def _churn(size: int, start: int) -> list[list[bytes]]:
    batches = []
    for old in range(start, start + CHUNK):
        done = event("action", minute=(size + old) / 10, id=f"<{old}@x>", action="done")
        batches += [_request(size - 1 + old)], [done]
    return batches
