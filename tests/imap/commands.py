"""`inboxrank` in a process of its own."""

import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

INBOXRANK = Path(sys.executable).with_name("inboxrank")


def run(*arguments):
    pipes = {"stdin": subprocess.DEVNULL, "capture_output": True, "text": True}
    return subprocess.run([INBOXRANK, *arguments], timeout=120, check=False, **pipes)


@contextmanager
def running(*arguments, stdin=subprocess.DEVNULL, **options):
    with subprocess.Popen([INBOXRANK, *arguments], stdin=stdin, **options) as process:
        try:
            yield process
        finally:
            process.kill()
