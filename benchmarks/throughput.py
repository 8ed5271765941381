"""Clearing a backlog, from the moment that partitions are assigned."""

import signal
import time
from collections import defaultdict

from tests.service.systems import until

from .crowd import Keyed
from .rig import Rig, cpu, moment, show

TURNS = 6
PEAK = 7_000
"""Events a second for a million mailboxes: 150 a day each, and four times the mean."""


def backlog(rig: Rig) -> None:
    _against(rig, rig.records, "idle")


def many_users(rig: Rig) -> None:
    """The users take turns in one partition, so a batch has each once."""
    records = [one for turn in range(TURNS) for one in rig.crowd.turn(rig.users, turn)]
    _against(rig, records, "echo", rig.users)
    print("  With no cache, as among a million:")
    cores = [PEAK / rate for rate in _against(rig, records, "echo", rig.users, "--cache-mb=0")]
    show(f"Cores for {PEAK:,} events a second", cores, form=".1f")


def _against(rig: Rig, records: list[Keyed], kind: str, users: int = 0, *flags: str) -> list[float]:
    """Gives the worker's events for each CPU second."""
    count, results = len(records), defaultdict(list)
    for _ in rig.runs:
        with rig.deployment(1) if users else rig.deployment() as bench:
            if users:
                rig.crowd.copy_into(bench, users)
            bench.fill(records)
            baseline = bench.baseline(kind, count)
            began, used = moment(baseline, "assigned"), cpu(baseline)
            results["baseline"].append(count / (moment(baseline, "finished") - began))
            results["baseline cpu"].append(count / (cpu(baseline) - used))
            baseline.kill()
            worker = bench.launch("worker", "--no-ticks", *flags)
            began, used = moment(worker, "assigned"), cpu(worker)
            results["worker"].append(count / (bench.finish() - began))
            results["worker cpu"].append(count / (cpu(worker) - used))
            results["lists"].append(worker.metric("inboxrank_lists_total") / count)
            results["memory"].append(worker.metric("process_resident_memory_bytes") / 1e6)
            results["cache"].append(worker.metric("inboxrank_cache_bytes") / 1e6)
    for clock, unit in (("", "events/s"), (" cpu", "events/CPU s")):
        ours, theirs = results[f"worker{clock}"], results[f"baseline{clock}"]
        show(f"One worker, {count:,} events", ours, unit)
        show(f"An {kind} Faust agent", theirs, unit)
        show("Ratio", [a / b for a, b in zip(ours, theirs, strict=True)], form=".2f")
    show("Lists for each event", results["lists"], form=".3f")
    show("The worker's memory at the end", results["memory"], "MB")
    show("Its cache, as it estimates it", results["cache"], "MB")
    return results["worker cpu"]


def two_workers(rig: Rig) -> None:
    count, rates, costs, shares = len(rig.records), [], [], []
    for _ in rig.runs:
        with rig.deployment() as bench:
            # They are held while the topic fills, and must not be given up for dead meanwhile.
            pair = [bench.launch("worker", "--no-ticks", "--session-seconds=30") for _ in "ab"]
            until(lambda pair=pair: all(len(worker.partitions) == 6 for worker in pair))
            for worker in pair:
                worker.ready().signal(signal.SIGSTOP)
            bench.fill(rig.records)
            began, used = time.time(), cpu(*pair)
            for worker in pair:
                worker.signal(signal.SIGCONT)
            rates.append(count / (bench.finish() - began))
            costs.append(count / (cpu(*pair) - used))
            shares.append(max(worker.metric("inboxrank_events_total") for worker in pair) / count)
    show("Two workers", rates, "events/s")
    show("Two workers", costs, "events/CPU s")
    show("The busier one's share", shares, form=".0%")
