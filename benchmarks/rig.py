"""The mail, the deployments and the printing that the rows share."""

import asyncio
import statistics
import sys
import time
import uuid
from argparse import Namespace
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from datetime import datetime
from functools import cached_property
from io import StringIO
from pathlib import Path

import psutil
from aiokafka import AIOKafkaProducer

from inboxrank.models.contract.events import Event, encode
from inboxrank.sources import read
from inboxrank.sources.company.story import company
from inboxrank.state.redis.checkpoints import Checkpoints
from inboxrank.streams.connection import MAX_RECORD_BYTES, Connection
from inboxrank.streams.kafka import topics
from tests.service.systems import Deployed, InProcess, Process, until

from .crowd import Crowd, Keyed

NO_RELEASE = "  Give --release to compare with the first release."


def keyed(events: Iterable[Event]) -> list[Keyed]:
    return [(event.user.encode(), encode(event)) for event in events]


def spread(values: Sequence[float], form: str = ",.0f") -> str:
    middle = f"{statistics.median(values):{form}}"
    return f"{middle} [{min(values):{form}} to {max(values):{form}}]" if values[1:] else middle


def show(name: str, values: Sequence[float], unit: str = "", form: str = ",.0f") -> None:
    print(f"  {name:<52}{spread(values, form)} {unit}".rstrip(), flush=True)


def cpu(*processes: Process) -> float:
    return sum(sum(psutil.Process(one.child.pid).cpu_times()[:2]) for one in processes)


class Bench(Deployed):
    """A deployment with the default settings, whose output nobody reads unless a row does."""

    def launch(self, command: str, *flags: str) -> Process:
        return self.start(command, "--session-seconds=8", *flags)

    def baseline(self, kind: str, count: int = 0) -> Process:
        program = [sys.executable, "-m", "benchmarks.baseline"]
        return self.start(kind, str(count), program=program)

    def fill(self, records: Iterable[Keyed]) -> None:
        async def send() -> None:
            options = {"max_request_size": MAX_RECORD_BYTES, "max_batch_size": 64_000}
            async with AIOKafkaProducer(**self.connection.kafka_options(), **options) as producer:
                topic = self.connection.events_topic
                sent = [await producer.send(topic, value, key) for key, value in records]
                await asyncio.gather(*sent)

        self.run(send())

    def finish(self) -> float:
        """The wall time at which all that is now in the topic was saved and published."""
        with topics.admin(self.connection) as client:
            bounds = topics.bounds(client, self.connection.events_topic)
        ends = {named.partition: end for named, (_, end) in bounds.items()}
        checkpoints = Checkpoints(self.store.client, self.store.prefix)
        while True:
            saved = self.run(checkpoints.read(list(ends)))
            if all(saved[number].offset >= end for number, end in ends.items()):
                return time.time()
            if not any(process.running for process in self.processes):
                raise SystemExit(self.processes[-1].log.read_text())
            time.sleep(0.03)

    def erase(self) -> None:
        connection = self.connection
        for process in self.processes:
            process.kill()
        keys = [name for name in self.stored() if name.startswith(f"{connection.prefix}:")]
        self.run(self.store.client.run([("UNLINK", key) for key in keys]))
        with topics.admin(connection) as client:
            client.delete_topics(
                [t for t in client.list_topics() if t.startswith(connection.prefix)]
            )


def moment(process: Process, message: str) -> float:
    """When the process first logged this."""
    (line, *_) = until(lambda: [one for one in process.lines() if one["message"] == message])
    return datetime.fromisoformat(line["time"]).timestamp()


class Rig:
    def __init__(self, broker: str, redis: str, folder: Path, given: Namespace) -> None:
        self.broker, self.redis, self.folder = broker, redis, folder
        self.runs, self.users = range(max(1, given.runs)), given.users
        self.release: Path | None = given.release
        self._mail: Path | None = given.events

    @cached_property
    def events(self) -> list[Event]:
        return list(read([self._mail]) if self._mail else company(users=26, days=45))

    @cached_property
    def records(self) -> list[Keyed]:
        return keyed(self.events)

    @cached_property
    def by_user(self) -> list[list[Event]]:
        """The smallest mailbox first."""
        mailboxes: dict[str, list[Event]] = defaultdict(list)
        for event in self.events:
            mailboxes[event.user].append(event)
        return sorted(mailboxes.values(), key=len)

    @cached_property
    def crowd(self) -> Crowd:
        return Crowd(self.by_user)

    def file(self, name: str, records: Iterable[Keyed]) -> str:
        path = self.folder / f"{name}.jsonl"
        path.write_bytes(b"".join(value + b"\n" for _, value in records))
        return str(path)

    @contextmanager
    def deployment(self, partitions: int = Connection.partitions) -> Iterator[Bench]:
        prefix = f"bench-{uuid.uuid4().hex[:12]}"
        connection = Connection(self.broker, self.redis, prefix, partitions=partitions)
        bench = Bench(connection, self.folder)
        try:
            yield bench
        finally:
            bench.erase()
            with redirect_stdout(StringIO()):  # it prints the logs, for a failing test
                bench.__exit__()


class Quiet(InProcess):
    """It leaves the lists unread, which would take as long as making them."""

    def _note(self, user: str, value: bytes | None) -> None:
        pass


def embedded(bench: Bench, **options: object) -> InProcess:
    return Quiet(
        Connection(redis=bench.connection.redis, prefix=bench.connection.prefix), **options
    )
