"""Whole commands, start-up included, and the client."""

import os
import subprocess
import sys
import time
from functools import partial

from inboxrank.sources.company.story import company
from inboxrank.streams.client import Client
from tests.service.systems import INBOXRANK

from .rig import NO_RELEASE, Rig, cpu, keyed, show

IDLE_SECONDS = 5
PLAIN = {name: value for name, value in os.environ.items() if not name.startswith("INBOXRANK_")}


def _seconds(*command: str, environment: dict[str, str] = PLAIN) -> float:
    began = time.monotonic()
    result = subprocess.run(command, env=environment, capture_output=True, text=True)
    if result.returncode:
        raise SystemExit(result.stderr)
    return time.monotonic() - began


def replay(rig: Rig) -> None:
    """`inboxrank replay`, embedded and with training, from its start to its end."""
    path, count = rig.file("all", rig.records), len(rig.records)
    # However each program was installed, a short replay first compiles all that it imports.
    compiled = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(rig.folder / "bytecode")}
    seconds = partial(_seconds, environment=PLAIN | compiled)
    short = rig.file("short", keyed(company(users=2, days=10)))
    ours, theirs = [], []
    for program, rates in ((INBOXRANK, ours), (rig.release, theirs)):
        if program:
            seconds(str(program), "replay", short)
            rates += [count / seconds(str(program), "replay", path) for _ in rig.runs]
    show(f"A replay of {count:,} events", ours, "events/s")
    if not rig.release:
        return print(NO_RELEASE)
    show("The first release", theirs, "events/s")
    show("Ratio", [a / b for a, b in zip(ours, theirs, strict=True)], form=".2f")


def start(rig: Rig) -> None:
    one, some = rig.file("one", rig.records[:1]), rig.file("some", keyed(company()))
    for name, command in {
        "Python doing nothing": (sys.executable, "-c", "pass"),
        "--help": (INBOXRANK, "--help"),
        "worker --help": (INBOXRANK, "worker", "--help"),
        "replay of one event": (INBOXRANK, "replay", one),
    }.items():
        show(name, [_seconds(*command) for _ in rig.runs], "s", ".2f")
    report = ("--quick", "--output", str(rig.folder / "report"))
    show(
        "evaluate --quick, six invented mailboxes",
        [_seconds(INBOXRANK, "evaluate", some, *report)],
        "s",
        ".1f",
    )
    with rig.deployment() as bench:
        bench.fill(rig.records[:1])
        began, worker = time.time(), bench.launch("worker")
        show("A worker, from its start to its first list", [bench.finish() - began], "s", ".1f")
        status = _seconds(INBOXRANK, "status", environment=bench.environment)
        show("status", [status], "s", ".2f")
        idle = {"worker": worker.ready(), "trainer": bench.launch("trainer").ready()}
        used = {name: cpu(process) for name, process in idle.items()}
        time.sleep(IDLE_SECONDS)
        for name, process in idle.items():
            share = (cpu(process) - used[name]) / IDLE_SECONDS
            show(f"An idle {name}'s use of a core", [share], form=".1%")


def client(rig: Rig) -> None:
    events = rig.events[:5_000]
    with rig.deployment() as bench, Client(bench.connection) as kafka:
        began = time.monotonic()
        kafka.publish_all(events)
        show("Client.publish_all", [len(events) / (time.monotonic() - began)], "events/s")
        times = []
        for event in events[:50]:
            began = time.monotonic()
            kafka.publish(event)
            times.append(1_000 * (time.monotonic() - began))
        show("Client.publish, confirmed", times, "ms", ".1f")
        worker = bench.launch("worker", "--no-ticks")
        bench.finish()
        worker.kill()
        lists = [ranking.model_dump_json().encode() for ranking in kafka.lists().values()]
        for users in (len(lists), 10_000):
            for number in range(len(lists), users):
                value, key = lists[number % len(lists)], b"%d@corp.example" % number
                bench.producer.send(bench.connection.rankings_topic, value, key)
            bench.producer.flush()
            began = time.monotonic()
            kafka.lists()
            show(f"Client.lists, {users:,} users", [time.monotonic() - began], "s", ".2f")
            watch = _seconds(INBOXRANK, "watch", "--once", "--json", environment=bench.environment)
            show(f"watch --once --json, {users:,} users", [watch], "s", ".2f")
