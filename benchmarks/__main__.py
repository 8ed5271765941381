"""Time the service on real Kafka and Redis, with each baseline in the same run.

Figures are medians, with the least and the most in brackets. The servers are those of
INBOXRANK_TEST_BROKER and INBOXRANK_TEST_REDIS, or else a pair started for the run.
"""

import argparse
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from inboxrank.streams.runtime.process import tune
from scripts.servers import Kafka, Redis

from . import commands, costs, latency, storage, throughput
from .rig import Rig

ROWS: dict[str, Callable[[Rig], None]] = {
    "users": throughput.many_users,
    "backlog": throughput.backlog,
    "latency": latency.latency,
    "uncached": costs.uncached,
    "cached": costs.cached,
    "items": costs.open_items,
    "replay": commands.replay,
    "memory": storage.memory,
    "reading": storage.reading,
    "sqlite": storage.sqlite,
}
FURTHER: dict[str, Callable[[Rig], None]] = {
    "workers": throughput.two_workers,
    "failover": latency.failover,
    "start": commands.start,
    "client": commands.client,
}
MODULES = ("mail", "training", "web", "page")


def main() -> None:
    further = [*FURTHER, *MODULES]
    names, about = [*ROWS, *further], f"{', '.join(ROWS)}; or, if named, {', '.join(further)}"
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=about)
    parser.add_argument("--events", type=Path, help="mail to use, in place of invented mail")
    parser.add_argument("--release", type=Path, help="the first release's `inboxrank` program")
    parser.add_argument("--enron", type=Path, help="an Enron archive, for the mail row")
    parser.add_argument("--users", type=int, default=2_000, help="how many are many (2,000)")
    parser.add_argument("--runs", type=int, default=1, help="runs of each timing (1)")
    given = parser.parse_args()
    if unknown := set(given.rows) - set(names):
        parser.error(f"no such row: {', '.join(unknown)}")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that workers are ended too
    tune()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        broker, redis = os.getenv("INBOXRANK_TEST_BROKER"), os.getenv("INBOXRANK_TEST_REDIS")
        if not (broker and redis):
            broker = stack.enter_context(Kafka(folder / "kafka")).broker
            redis = stack.enter_context(Redis(folder / "redis")).url
        rig = Rig(broker, redis, folder, given)
        print(f"{os.cpu_count()} cores, {given.events.name if given.events else 'invented mail'}")
        for name in given.rows or ROWS:
            print(f"\n{name}", flush=True)
            began = time.monotonic()
            if row := (ROWS | FURTHER).get(name):
                row(rig)
            else:
                paths = [given.enron] if given.enron and name == "mail" else []
                subprocess.run([sys.executable, "-m", f"benchmarks.{name}", *paths], check=True)
            print(f"  ({time.monotonic() - began:.0f} s)", flush=True)


main()
