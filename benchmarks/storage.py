"""What a user costs: time to load, memory in Redis, and memory in a worker."""

import time

import psutil

from inboxrank.models.contract.events import Event, Message
from inboxrank.models.settings import Settings
from inboxrank.sources.company.story import company
from inboxrank.state.redis.store import RedisStore
from inboxrank.streams.connection import Connection
from tests.service.systems import InProcess

from .rig import Bench, Rig, renamed, show

HISTORY = 5_000
USERS = 10_000
COPIED_EVENTS = 500


def history(rig: Rig, messages: int) -> list[Event]:
    """The largest mailbox's first messages, or an invented one's if it has too few."""
    events = rig.by_user[-1]
    if sum(isinstance(event, Message) for event in events) < messages:
        events = [e for e in company(users=1, days=messages // 9) if e.user == "ana@corp.example"]
    places = [place for place, event in enumerate(events) if isinstance(event, Message)]
    return events[: places[messages - 1] + 1]


def embedded(bench: Bench, training: bool = True) -> InProcess:
    connection = Connection(redis=bench.connection.redis, prefix=bench.connection.prefix)
    return InProcess(connection, training=training)


def load(rig: Rig) -> None:
    """Timed after each of the last events, so with the log of patches at every length."""
    events, times, costs, bare = history(rig, HISTORY), [], [], []
    user = events[0].user

    async def measure(store: RedisStore) -> None:
        began, used = time.perf_counter(), time.thread_time()
        box = await store.load(user, Settings())
        loaded = time.perf_counter()
        costs.append(1_000 * (time.thread_time() - used))
        await store.client.redis.lrange(store.keys(user)[1], 0, -1)
        times.append(1_000 * (loaded - began))
        bare.append(1_000 * (time.perf_counter() - loaded))
        del box

    with rig.deployment() as bench, embedded(bench) as system:
        system.feed(*events[:-300])
        for event in events[-300:]:
            system.feed(event)
            system.run(measure(system.store))
    show(f"Loading a user with {HISTORY:,} messages", times, "ms", ".1f")
    show("The same", costs, "CPU ms", ".1f")
    show("Fetching the bytes alone", bare, "ms", ".1f")


def _kilobytes(system: InProcess, user: str) -> float:
    usage = [("MEMORY USAGE", key, "SAMPLES", 0) for key in system.store.keys(user)]
    return sum(size or 0 for size in system.run(system.store.client.run(usage))) / 1_000


def memory(rig: Rig) -> None:
    with rig.deployment() as bench, embedded(bench) as system:
        system.publish(rig.events[: -len(rig.events) // 20])
        # Small batches leave the logs of patches as long as live mail does.
        for start in range(-len(rig.events) // 20, 0, 10):
            system.feed(*rig.events[start:][:10])
        show("Redis, for each user", [_kilobytes(system, u) for u in system.users()], "KB")
    *events, last = rig.by_user[len(rig.by_user) // 2][:COPIED_EVENTS]
    with rig.deployment() as bench, embedded(bench) as system:
        system.feed(*events)
        users, keys = [f"{number}.{last.user}" for number in range(USERS)], system.store.keys
        for user in users:
            pairs = zip(keys(last.user), keys(user), strict=True)
            system.run(system.store.client.run([("COPY", *pair) for pair in pairs]))
        bench.fill(renamed(last, user) for user in users)
        worker = bench.launch("worker", "--no-ticks")
        process, peak = psutil.Process(worker.child.pid), 0
        while worker.metric("inboxrank_events_total") < USERS:
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.1)
        peak = max(peak, process.memory_info().rss)
        show(f"A worker, {USERS:,} users of {len(events)} events each", [peak / 1e6], "MB at most")
