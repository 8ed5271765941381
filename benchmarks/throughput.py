"""Clearing a backlog, from the moment that partitions are assigned."""

import signal
import time
from collections import defaultdict
from itertools import zip_longest

from tests.service.systems import until

from .rig import Keyed, Rig, cpu, moment, renamed, show

USERS = 10_000


def backlog(rig: Rig) -> None:
    _against(rig, rig.records, "idle")


def many_users(rig: Rig) -> None:
    """Each mailbox is cut into short ones, and these take turns, so that no batch has one twice."""
    length = max(1, min(3, len(rig.events) // USERS))
    pieces = [mail[at : at + length] for mail in rig.by_user for at in range(0, len(mail), length)]
    mailboxes = [
        [renamed(event, f"{number}.{event.user}") for event in piece]
        for number, piece in enumerate(pieces[:USERS])
    ]
    print(f"  {len(mailboxes):,} users")
    _against(rig, [one for turn in zip_longest(*mailboxes) for one in turn if one], "echo")


def _against(rig: Rig, records: list[Keyed], kind: str) -> None:
    count, results = len(records), defaultdict(list)
    for _ in rig.runs:
        with rig.deployment() as bench:
            bench.fill(records)
            baseline = bench.baseline(kind, count)
            began, used = moment(baseline, "assigned"), cpu(baseline)
            results["baseline"].append(count / (moment(baseline, "finished") - began))
            results["baseline cpu"].append(count / (cpu(baseline) - used))
            baseline.kill()
            worker = bench.launch("worker", "--no-ticks")
            began, used = moment(worker, "assigned"), cpu(worker)
            results["worker"].append(count / (bench.finish() - began))
            results["worker cpu"].append(count / (cpu(worker) - used))
            results["lists"].append(worker.metric("inboxrank_lists_total") / count)
    for clock, unit in (("", "events/s"), (" cpu", "events/CPU s")):
        ours, theirs = results[f"worker{clock}"], results[f"baseline{clock}"]
        show(f"One worker, {count:,} events", ours, unit)
        show(f"An {kind} Faust agent", theirs, unit)
        show("Ratio", [a / b for a, b in zip(ours, theirs, strict=True)], form=".2f")
    show("Lists for each event", results["lists"], form=".3f")


def two_workers(rig: Rig) -> None:
    count, rates, costs, shares = len(rig.records), [], [], []
    for _ in rig.runs[:2]:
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
