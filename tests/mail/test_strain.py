"""No one message may stop the service."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

from inboxrank.sources import read
from tests.mail import strain
from tests.mail.messages import multipart, parsed, reading
from tests.sources.letters import ANA, letter, mbox, write

SECONDS = 3


def run(*arguments):
    command = [sys.executable, "-m", strain.__name__, *arguments]
    done = subprocess.run(command, capture_output=True, text=True, cwd=Path(__file__).parents[2])
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.mark.parametrize("name", strain.HARD)
def test_a_hard_message_is_read_or_refused_within_caps(name):
    outcomes, seconds = run(name)
    assert outcomes == ["raw: not an RFC 5322 message" if "spaces" in name else "Kept"]
    assert seconds < SECONDS


def test_a_seeded_fuzz_run_finds_no_crash():
    count = int(os.getenv("FUZZ_EXAMPLES", "5000"))
    outcomes, _ = run("fuzz", "1", str(count))
    refused = sum(outcome.startswith(("raw: ", "from: ")) for outcome in outcomes)
    assert len(outcomes) == count
    assert refused < count / 3


def test_a_deep_message_costs_its_file_nothing(tmp_path):
    deep = strain.nested("multipart/mixed").encode()
    events = read(write(tmp_path, {"Inbox": mbox(deep, letter("next"))}), user=ANA)
    assert {event.subject for event in events if event.type == "received"} == {"Kept", "About next"}


@pytest.mark.parametrize(
    "unit",
    [
        *("-", "-----a", "\n", "\n>", " ", "(", "[", "<", '"', "a", "1", "@", "a@b ", " @ 1", " -"),
        *(
            "To:\n",
            "To: a,\n",
            "this\n",
            "a:\n",
            "R: ",
            "[a]",
            "when\n",
            "\n--- ",
            "--\n",
            "\n>>> ",
        ),
    ],
)
def test_repetition_takes_no_long_search(unit):
    long = unit * (20_000 // len(unit))
    start = time.process_time()
    for sender in ("mailer-daemon@x", f"x{long[:990]}"):
        for label in ("", "Accepted: "):
            headers = dict.fromkeys(strain.NAMES, long)
            reading(label + long[:9_000], f"x\n{long}", sender, headers=headers, to=[long[:999]])
    kinds = ("text/calendar", "message/delivery-status", "message/rfc822", "text/html")
    parsed(multipart(*((kind, long * 5) for kind in kinds), kind="report"))
    assert time.process_time() - start < 0.5
