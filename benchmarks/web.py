"""How fast lists and verdicts come, and whether pages slow ranking: `python -m benchmarks.web`.

A run posts invented mail to `inboxrank serve` and ends when every user's last list can be read.
Runs with and without pages alternate. A page is an open event stream that is read as it comes.
The load, the server and any worker, Kafka and Redis share this machine.
"""

import asyncio
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from statistics import median, quantiles

import aiohttp

from inboxrank.models.contract.events import encode
from inboxrank.sources.company.story import END, company
from scripts.servers import HOST, Kafka, Redis, free_port

USERS, DAYS, PAGES, RUNS, REQUESTS, CHUNK = 50, 21, 200, 3, 1_000, 500
TOKEN = "a-token-for-the-benchmark"
LAST = "<last@corp.example>"
ARRIVING = {
    "type": "received",
    "time": END.isoformat(),
    "from": "raj@corp.example",
    "subject": "Venue for the offsite",
    "body": "Hi,\n\nThe hotel has two dates left. Could you confirm one by Friday?\n\nRaj",
}


@asynccontextmanager
async def command(*arguments: str) -> AsyncIterator[None]:
    """Runs the block once the command answers on the port that its arguments end with."""
    program = Path(sys.executable).with_name("inboxrank")
    path = "healthz" if arguments[0] == "serve" else "readyz"
    with (
        tempfile.NamedTemporaryFile() as log,
        subprocess.Popen([program, *arguments], stdout=log, stderr=log) as process,
    ):
        try:
            async with aiohttp.ClientSession() as http:
                while not await answers(http, f"http://{HOST}:{arguments[-1]}/{path}"):
                    if process.poll() is not None:
                        raise RuntimeError(Path(log.name).read_text())
                    await asyncio.sleep(0.1)
            yield
        finally:
            process.kill()


async def answers(http: aiohttp.ClientSession, url: str) -> bool:
    try:
        async with http.get(url) as response:
            return response.ok
    except aiohttp.ClientError:
        return False


async def read_on(response: aiohttp.ClientResponse) -> None:
    async for _ in response.content.iter_any():
        pass


async def run(flags: list[str], users: list[str], events: list[bytes], pages: int) -> list[float]:
    """Events a second, and then the milliseconds of the table's other columns."""
    port = str(free_port())
    async with AsyncExitStack() as stack, asyncio.timeout(300):
        if flags[flags.index("--broker") + 1]:
            await stack.enter_async_context(
                command("worker", *flags, "--http-port", str(free_port()))
            )
        own = ["--state-dir", stack.enter_context(tempfile.TemporaryDirectory()), "--token", TOKEN]
        await stack.enter_async_context(command("serve", *flags, *own, "--port", port))
        session = aiohttp.ClientSession(
            f"http://{HOST}:{port}",
            headers={"Authorization": f"Bearer {TOKEN}"},
            connector=aiohttp.TCPConnector(limit=0),
        )
        http = await stack.enter_async_context(session)

        async def ranking(user: str) -> bytes:
            async with http.get(f"/api/users/{user}/ranking") as response:
                return await response.read()

        async def timed(request: int) -> float:
            start = time.perf_counter()
            await ranking(users[request % USERS])
            return 1_000 * (time.perf_counter() - start)

        async def judged(request: int) -> float:
            event = ARRIVING | {"user": users[request % USERS], "id": f"<{request}@new.example>"}
            start = time.perf_counter()
            await (await http.post("/api/verdict", json=event, raise_for_status=True)).read()
            return 1_000 * (time.perf_counter() - start)

        async def probe(times: list[float]) -> None:
            while True:
                times.append(await timed(len(times)))
                await asyncio.sleep(0.1)

        for page in range(pages):
            stream = await http.get(
                f"/api/users/{users[page % USERS]}/stream", raise_for_status=True
            )
            stack.callback(asyncio.create_task(read_on(stream)).cancel)

        busy: list[float] = []
        probing, start = asyncio.create_task(probe(busy)), time.perf_counter()
        for first in range(0, len(events), CHUNK):
            body = b"[%s]" % b",".join(events[first : first + CHUNK])
            await (await http.post("/api/events", data=body, raise_for_status=True)).read()
        for user in users:
            while json.loads(await ranking(user)).get("last_event_id") != LAST:
                await asyncio.sleep(0.02)
        rate = len(events) / (time.perf_counter() - start)
        probing.cancel()

        idle = [await timed(request) for request in range(REQUESTS)]
        verdicts = [await judged(request) for request in range(REQUESTS)]
        return [rate, median(busy), *_spread(idle), *_spread(verdicts)]


def _spread(times: list[float]) -> tuple[float, float]:
    return median(times), quantiles(times, n=100)[-1]


def measure(name: str, flags: list[str]) -> None:
    mail = list(company(users=USERS, days=DAYS))
    users = sorted({event.user for event in mail})
    last = {"type": "received", "time": END.isoformat(), "id": LAST, "from": "raj@corp.example"}
    events = [*map(encode, mail), *(json.dumps(last | {"user": user}).encode() for user in users)]
    results: dict[int, list[list[float]]] = {0: [], PAGES: []}
    for number in range(RUNS):
        for pages, runs in results.items():
            prefix = ["--prefix", f"web-{number}-{pages}"]
            runs.append(asyncio.run(run([*flags, *prefix], users, events, pages)))
    for pages, runs in results.items():
        rates, *times = zip(*runs, strict=True)
        print(
            f"| {name} | {pages} | {median(rates):,.0f} ({min(rates):,.0f} to {max(rates):,.0f}) "
            f"| {' | '.join(f'{median(column):.2f}' for column in times)} |",
            flush=True,
        )


def main() -> None:
    print(f"{USERS} users and {DAYS} days of invented mail. The median of {RUNS} runs.\n")
    print(
        "| Mode | Open pages | Events/s ranked | List meanwhile, ms | List after, ms | p99 "
        "| Verdict, ms | p99 |"
    )
    print(f"{'| --- ' * 8}|")
    with (
        tempfile.TemporaryDirectory() as folder,
        Redis(Path(folder, "redis")) as redis,
        Kafka(Path(folder, "kafka")) as kafka,
    ):
        measure("Kafka", ["--broker", kafka.broker, "--redis", redis.url])
    measure("Embedded", ["--broker", "", "--redis", ""])


if __name__ == "__main__":
    main()
