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

from . import commands, growth, latency, storage, throughput
from .rig import Rig

ROWS: dict[str, Callable[[Rig], None]] = {
    "backlog": throughput.backlog,
    "users": throughput.many_users,
    "workers": throughput.two_workers,
    "latency": latency.latency,
    "failover": latency.failover,
    "load": storage.load,
    "memory": storage.memory,
    "growth": growth.growth,
    "embedded": commands.embedded,
    "start": commands.start,
    "client": commands.client,
}
MODULES = ("mail", "training", "web")


def main() -> None:
    names = [*ROWS, *MODULES]
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"{', '.join(names)}; default all")
    parser.add_argument("--events", type=Path, help="mail to use, in place of invented mail")
    parser.add_argument("--enron", type=Path, help="an Enron archive, for the mail row")
    parser.add_argument("--reference", type=Path, help="another converter, for the mail row")
    parser.add_argument("--runs", type=int, default=3, help="runs of each timing (3)")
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
        rig = Rig(broker, redis, folder, given.events, max(1, given.runs))
        print(f"{os.cpu_count()} cores, {given.events.name if given.events else 'invented mail'}")
        for name in given.rows or names:
            print(f"\n{name}", flush=True)
            began = time.monotonic()
            if name in ROWS:
                ROWS[name](rig)
            else:
                paths = filter(None, (given.enron, given.reference)) if name == "mail" else ()
                subprocess.run([sys.executable, "-m", f"benchmarks.{name}", *paths], check=True)
            print(f"  ({time.monotonic() - began:.0f} s)", flush=True)


main()
