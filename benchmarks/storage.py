"""What is kept of a user: its size, reading it, migrating it, and a very large one in SQLite."""

import statistics
import time
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from itertools import cycle, islice

import redis

from inboxrank.models.contract.events import Event, Message, encode
from inboxrank.models.settings import Settings
from inboxrank.streams.verdicts import verdict_of
from tests.service.mail import ANA
from tests.service.systems import InProcess
from tests.state.format_1 import store_by_release

from .rig import NO_RELEASE, Quiet, Rig, embedded, show

SAMPLES = 20
LARGE = 100_000


def _millis(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return 1_000 * (time.perf_counter() - began)


def _kilobytes(server: redis.Redis, prefix: str, user: str) -> float:
    keys = [f"{prefix}:{{{user}}}:{part}" for part in ("head", "log", "model")]
    return sum(server.memory_usage(key, samples=0) or 0 for key in keys) / 1_000


def memory(rig: Rig) -> None:
    """Each user after all of their mail, with their model. Then the same after a migration."""
    users = [mail[0].user for mail in rig.by_user]
    with redis.Redis.from_url(rig.redis) as server:
        with rig.deployment() as bench, embedded(bench, training=True) as system:
            system.feed(*rig.events)
            sizes = [_kilobytes(server, bench.connection.prefix, user) for user in users]
        show("Redis for each user", sizes, "KB")
        if not rig.release:
            return print(NO_RELEASE)
        with rig.deployment() as bench, embedded(bench) as system:
            prefix = bench.connection.prefix
            store_by_release(rig.release, rig.redis, prefix, [value for _, value in rig.records])
            show("The first release", [_kilobytes(server, prefix, user) for user in users], "KB")
            # A repeat changes nothing, so this is the time to read, migrate, save and list.
            times = [_millis(lambda m=mail: system.feed(m[-1])) for mail in rig.by_user]
            assert not system.dead
            show("Migrating a user from it", times, "ms")


def reading(rig: Rig) -> None:
    for name, mail in (
        ("Median", rig.by_user[len(rig.by_user) // 2]),
        ("Largest", rig.by_user[-1]),
    ):
        with rig.deployment() as bench, embedded(bench, training=True) as system:
            system.feed(*mail[: -5 * SAMPLES])
            _read(system, f"{name} user", mail[-5 * SAMPLES :])


def _read(system: InProcess, name: str, to_come: list[Event]) -> None:
    user, messages = to_come[0].user, [one for one in to_come if one.type == "received"][:SAMPLES]
    verdicts = [verdict_of(system.store, Settings(), message) for message in messages]
    times = {
        "a verdict": [_millis(lambda v=verdict: system.run(v)) for verdict in verdicts],
        "the list": [_millis(lambda: system.load(user).ranking()) for _ in range(SAMPLES)],
        "export": [_millis(lambda: system.load(user).export()) for _ in range(3)],
    }
    for work, millis in times.items():
        show(f"{name}, {work}", [statistics.median(millis)], "ms", ".1f")


def _one_mailbox(rig: Rig, count: int) -> Iterator[Message]:
    """All of the mail as one person's, and again under new ids, a message every five minutes."""
    start = datetime.now(UTC) - timedelta(minutes=5 * count)
    messages = [one for mail in rig.by_user for one in mail if isinstance(one, Message)]
    for number, message in enumerate(islice(cycle(messages), count)):
        mark = f"<{number // len(messages)}."
        data = encode(message).replace(message.user.encode(), ANA.encode())
        moved = Message.model_validate_json(data)
        moved.time, moved.id = start + timedelta(minutes=5 * number), mark + moved.id[1:]
        moved.in_reply_to = moved.in_reply_to and mark + moved.in_reply_to[1:]
        moved.references = [mark + reference[1:] for reference in moved.references]
        yield moved


def sqlite(rig: Rig) -> None:
    folder, mail = rig.folder / "state", list(_one_mailbox(rig, LARGE + 5 * SAMPLES))
    history, to_come = mail[:LARGE], mail[LARGE:]
    with Quiet(training=True, state_dir=folder) as system:
        rates = [
            len(part) / _millis(lambda p=part: system.feed(*p)) * 1_000
            for part in (history[: LARGE // 10], history[LARGE // 10 :])
        ]
    show(f"Loading the first {LARGE // 10:,} messages", rates[:1], "events/s")
    show(f"Loading the rest of {LARGE:,}", rates[1:], "events/s")
    show("The file", [sum(path.stat().st_size for path in folder.iterdir()) / 1e6], "MB", ".1f")
    with Quiet(training=True, state_dir=folder) as system:
        _read(system, "After a restart", to_come)
        times = [_millis(lambda one=one: system.feed(one)) for one in to_come]
        show("One more event, on disk and listed", times, "ms", ".1f")
