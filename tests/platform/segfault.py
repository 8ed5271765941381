"""Runs `inboxrank` with a decoder that crashes on any event that holds POISON, and restarts it."""

import ctypes
import os
import resource
import signal

from inboxrank.cli.main import main
from inboxrank.streams.kafka import records
from inboxrank.streams.worker import service  # noqa: F401 (imported once, for every start)

POISON = "Poison"
DEATHS = 4

if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    decode = records.decode
    records.decode = lambda data: ctypes.string_at(1) if POISON.encode() in data else decode(data)
    for _ in range(DEATHS):
        if not os.fork():
            signal.alarm(60)  # the test knows only the parent, and so could not end this
            break
        print(f"ended with {os.waitstatus_to_exitcode(os.wait()[1])}", flush=True)
    main()
