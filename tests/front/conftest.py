import json
import re
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import NamedTemporaryFile

import httpx
import pytest

INBOXRANK = str(Path(sys.executable).with_name("inboxrank"))
TOKEN = "an-operators-token"


def mail(user, number, sender="raj@corp.example", **fields):
    return {
        "type": "received",
        "user": user,
        "time": f"2021-03-01T09:{number:02}:00Z",
        "id": f"<{number}@corp.example>",
        "from": sender,
        "to": [user],
        "subject": f"Matter {number}",
    } | fields


def events_file(folder, events):
    path = folder / "mail.jsonl"
    path.write_text("".join(json.dumps(event) + "\n" for event in events))
    return str(path)


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.02)
    return result


@contextmanager
def running(*arguments, **options):
    with subprocess.Popen([INBOXRANK, *arguments], **options) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def worker(services, prefix):
    flags = ["--broker", services.broker, "--redis", services.redis, "--prefix", prefix]
    with running("worker", *flags, "--partitions", "2", "--log-level", "warning"):
        yield [*flags, "--partitions", "2"]


@dataclass
class Served:
    process: subprocess.Popen
    url: str
    link: str
    http: httpx.Client

    def post(self, *events):
        assert self.http.post("/api/events", json=events).status_code == 202

    def items(self, user, **query):
        return self.http.get(f"/api/users/{user}/ranking", params=query).json().get("items", [])

    def token_of(self, user, **query):
        return self.http.post(f"/api/users/{user}/token", params=query).json()["token"]


@contextmanager
def served(*arguments, port=0):
    """A command that serves the page. Its client is signed in as the operator."""
    with (
        NamedTemporaryFile() as output,
        running(*arguments, "--port", str(port), stdout=output, stderr=output) as process,
    ):
        printed = Path(output.name).read_text
        until(lambda: "Ctrl-C" in printed() or process.poll() is not None)
        assert process.poll() is None, printed()
        link = re.search(r"^Open (.*)", printed(), re.MULTILINE)[1]
        url, token = re.fullmatch(r"(.*?)(?:#token=(.*))?", link).groups()
        headers = {"Authorization": f"Bearer {token or TOKEN}"}
        with httpx.Client(base_url=url, headers=headers, timeout=30, trust_env=False) as http:
            yield Served(process, url, link, http)
        assert "Traceback" not in printed(), printed()


@pytest.fixture(scope="package")
def embedded():
    with served("serve") as server:
        yield server


@pytest.fixture
def user(prefix):
    return f"{prefix}@corp.example"
