import json
import os
import re
import subprocess
import sys
import time
import uuid
from collections.abc import Callable
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import NamedTemporaryFile, TemporaryDirectory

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


def asking(user, number, **fields):
    """A request from a person of its own. The producer's reading makes it one for certain."""
    person = {"from": f"p{number}@corp.example", "from_name": f"Person {number}"}
    return mail(user, number, **{"need": "answer", "category": "person"} | person | fields)


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def streamed(response, name="ranking"):
    lines = response.iter_lines()
    return (json.loads(next(lines)[6:]) for line in lines if line == f"event: {name}")


def run(*arguments):
    command = [INBOXRANK, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL)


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
    flags: tuple[str, ...]
    """What another command needs in order to find the same service."""
    printed: Callable[[], str]

    def post(self, *events):
        assert self.http.post("/api/events", json=events).status_code == 202

    def items(self, user, **query):
        return self.http.get(f"/api/users/{user}/ranking", params=query).json().get("items", [])

    def subjects(self, user):
        return {item["subject"] for item in self.items(user, top=1_000)}

    def rules(self, user):
        return self.http.get(f"/api/users/{user}/status").json()["rules"]

    def accepts(self, token):
        return self.http.get("/api/users", headers=bearer(token)).status_code == 200

    def token_of(self, user, **query):
        return self.http.post(f"/api/users/{user}/token", params=query).json()["token"]


@contextmanager
def served(*arguments, port=0, state_dir=None):
    """A command that serves the page. Its client is signed in as the operator."""
    with ExitStack() as stack:
        state_dir = str(state_dir or stack.enter_context(TemporaryDirectory()))
        output = stack.enter_context(NamedTemporaryFile())
        options = {"env": os.environ | {"INBOXRANK_STATE_DIR": state_dir}}
        options |= {"stdout": output, "stderr": output}
        process = stack.enter_context(running(*arguments, "--port", str(port), **options))
        printed = Path(output.name).read_text
        until(lambda: "Ctrl-C" in printed() or process.poll() is not None)
        assert process.poll() is None, printed()
        link = re.search(r"^Open (.*)", printed(), re.MULTILINE)[1]
        url, token = re.fullmatch(r"(.*?)(?:#token=(.*))?", link).groups()
        headers, flags = bearer(token or TOKEN), ("--state-dir", state_dir, *arguments[1:])
        with httpx.Client(base_url=url, headers=headers, timeout=30, trust_env=False) as http:
            yield Served(process, url, link, http, flags, printed)
        assert "Traceback" not in printed(), printed()


@pytest.fixture(scope="package")
def embedded():
    with served("serve", "--excerpts") as server:
        yield replace(server, flags=server.flags[:2])


@pytest.fixture(scope="package")
def brokered(services):
    with (
        worker(services, f"test-{uuid.uuid4().hex[:12]}") as flags,
        served("serve", *flags) as server,
    ):
        yield server


@pytest.fixture(params=["embedded", "brokered"])
def server(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def user(prefix):
    return f"{prefix}@corp.example"
