"""Time `convert` and the IMAP bridge: python -m benchmarks.mail [ENRON].

ENRON is an archive of the corpus. Everything else uses invented mail.
Times are of whole commands, start-up included.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from itertools import islice
from pathlib import Path

import httpx

from inboxrank.models.contract.events import Message
from inboxrank.sources.company.story import company
from inboxrank.sources.imap.credentials import PASSWORD_VARIABLE
from scripts.servers import HOST, missing
from tests.imap.dovecot import Dovecot
from tests.imap.server import PASSWORD
from tests.sources.letters import ANA, letter, mbox

INBOXRANK = str(Path(sys.executable).with_name("inboxrank"))
ROUNDS = 3
DELIVERIES = 20
LARGE = 100_000
MINUTES_APART = 1
"""So that the largest mailbox is within the 90 days that the bridge loads."""
PADDING = "An ordinary line of quoted text, to give a message a usual size.\n" * 40
ATTACHMENT = ("QUJD" * 19 + "\n") * 13_000
STANDARD_LIBRARY = """
import mailbox, sys
from email.utils import getaddresses, parsedate_to_datetime
for message in mailbox.mbox(sys.argv[1]):
    getaddresses([message["From"], message["To"]]), parsedate_to_datetime(message["Date"])
    [p.get_payload(decode=True) for p in message.walk() if p.get_content_type() == "text/plain"]
"""


def run(*command: object) -> tuple[float, float, float]:
    """Wall seconds, CPU seconds and peak megabytes."""
    start = time.perf_counter()
    quiet = subprocess.DEVNULL
    process = subprocess.Popen(list(map(str, command)), stdout=quiet, stderr=quiet)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = status
    if status:
        raise SystemExit(f"{command} failed")
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def compare(name: str, path: Path, *baseline: object) -> None:
    rounds = [
        (run(INBOXRANK, "convert", path), run(*baseline) if baseline else None)
        for _ in range(ROUNDS)
    ]
    wall, cpu, peak = map(statistics.median, zip(*(ours for ours, _ in rounds), strict=True))
    line = f"{name:44} {wall:6.2f} s, {cpu:6.2f} CPU s, {peak:4.0f} MB"
    if ratios := [theirs[0] / ours[0] for ours, theirs in rounds if theirs]:
        spread = f"{min(ratios):.1f} to {max(ratios):.1f}"
        line += f", {statistics.median(ratios):.1f} times the baseline's speed ({spread})"
    print(line, flush=True)


def invented(count: int, attachment_every: int = 0) -> Iterator[bytes]:
    """One mailbox, a message every minute until now."""
    events = (event for event in company(users=600, days=365) if isinstance(event, Message))
    start = datetime.now(UTC) - timedelta(minutes=MINUTES_APART * count)
    for number, event in enumerate(islice(events, count)):
        text = (
            f"Delivered-To: {ANA}\nMessage-ID: <{number}@corp.example>\nTo: {ANA}\n"
            f"From: {event.from_name} <{event.sender}>\nSubject: {event.subject}\n"
            f"Date: {format_datetime(start + timedelta(minutes=MINUTES_APART * number))}\n"
            f"Content-Type: multipart/mixed; boundary=part\n\n--part\n\n{event.body}{PADDING}"
        )
        if attachment_every and number % attachment_every == 0:
            text += "--part\nContent-Type: application/pdf\nContent-Transfer-Encoding: base64\n\n"
            text += ATTACHMENT
        yield f"{text}--part--\n".encode()


def mbox_files(folder: Path) -> None:
    print("Baseline: the standard library's mailbox and email, which write no events")
    for count, attachment_every in ((200, 0), (50_000, 0), (5_000, 20)):
        path = folder / "Inbox"
        with path.open("wb") as file:
            file.writelines(map(mbox, invented(count, attachment_every)))
        name = f"convert, mbox of {count:,} messages, {path.stat().st_size / 1e6:,.0f} MB"
        compare(name, path, sys.executable, "-c", STANDARD_LIBRARY, path)


def seconds_to_page(command: list[object]) -> float:
    """From starting the command until its API gives the list."""
    began = time.perf_counter()
    with subprocess.Popen(list(map(str, command)), stderr=subprocess.PIPE, text=True) as process:
        try:
            link = next(line for line in process.stderr if line.startswith("Open "))
            url, token = link.split()[1].split("#token=")
            headers = {"Authorization": f"Bearer {token}"}
            answer = httpx.get(f"{url}api/users/{ANA}/ranking", headers=headers, trust_env=False)
            answer.raise_for_status()
            return time.perf_counter() - began
        finally:
            process.kill()


def _deliver(server: Dovecot, count: int) -> None:
    """Straight into the Maildir, which takes a fraction of the time that appending does."""
    with server.client(ANA) as client:
        client.select_folder("INBOX")
    folder, now = server.folder / "mail" / ANA / "Maildir" / "cur", time.time()
    for number, raw in enumerate(invented(count, 100 if count < LARGE else 0)):
        arrived = now - MINUTES_APART * 60 * (count - number)
        path = folder / f"{arrived:.0f}.{number}.bench:2,"
        path.write_bytes(raw)
        os.utime(path, (arrived, arrived))


def imap(folder: Path, count: int) -> None:
    with Dovecot(folder) as server, server.client(ANA) as client:
        _deliver(server, count)
        command = [INBOXRANK, "imap", "--user", ANA, "--host", HOST]
        command += ["--port", server.port("tls"), "--ca-file", server.ca_file]
        command += ["--state-dir", folder / "bridge"]
        os.environ[PASSWORD_VARIABLE] = PASSWORD
        wall, _, peak = run(*command, "--once")
        print(f"imap, load and rank {count:,} messages: {wall:.2f} s, {peak:.0f} MB")
        web = [*command, "--web", "--web-port", 0, "--state-dir", folder / "web"]
        first, again = seconds_to_page(web), seconds_to_page(web)
        print(f"imap --web, to the list: first start {first:.2f} s, restart {again:.2f} s")
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
        command += ["--ranker", "newest"]  # so that each delivery is printed
        with subprocess.Popen(list(map(str, command)), **pipes) as bridge:
            try:
                next(bridge.stdout)
                waits = []
                for number in range(DELIVERIES):
                    began = time.perf_counter()
                    client.append("INBOX", letter(f"live{number}x", start=datetime.now(UTC)))
                    next(line for line in bridge.stdout if f"live{number}x" in line)
                    waits.append(time.perf_counter() - began)
            finally:
                bridge.terminate()
        median, worst = statistics.median(waits), max(waits)
        print(f"imap, delivery to printed list: median {median:.2f} s, worst {worst:.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("enron", nargs="?", type=Path)
    given = parser.parse_args()
    if given.enron:
        compare("convert, Enron", given.enron)
    with tempfile.TemporaryDirectory() as folder:
        mbox_files(Path(folder))
    if advice := missing("dovecot"):
        raise SystemExit(advice)
    for count in (100, 5_000, LARGE):
        with tempfile.TemporaryDirectory() as folder:
            imap(Path(folder), count)


if __name__ == "__main__":
    main()
