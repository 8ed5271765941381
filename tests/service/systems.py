"""The service as its users see it, embedded or deployed, behind one interface."""

import asyncio
import json
import os
import signal
import subprocess
import sys
import threading
import time
import urllib.error
import urllib.request
from contextlib import ExitStack, closing, suppress
from itertools import chain
from operator import attrgetter
from pathlib import Path

from kafka import KafkaConsumer, KafkaProducer, TopicPartition
from prometheus_client.parser import text_string_to_metric_families

from inboxrank.models.settings import Settings
from inboxrank.state.entry import Write
from inboxrank.state.redis.store import RedisStore
from inboxrank.streams.connection import MAX_RECORD_BYTES
from inboxrank.streams.embedded import Embedded
from inboxrank.streams.kafka import topics
from scripts.servers import free_port

ROOT = Path(__file__).parents[2]
INBOXRANK = str(Path(sys.executable).with_name("inboxrank"))
OWN_KEY = object()
PATIENCE = float(os.getenv("INBOXRANK_TEST_PATIENCE", "120"))


def until(condition, seconds=PATIENCE):
    deadline, pause = time.monotonic() + seconds, 0.03
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(pause)
        pause = min(0.25, pause * 1.3)
    return result


class System:
    """`records` are (user, list or None) as published, and `dead` are (value, reason)."""

    def __init__(self):
        self.records, self.dead = [], []
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self._stack = ExitStack()
        self._stack.callback(self._loop.close)
        self._stack.callback(self._thread.join)
        self._stack.callback(self._loop.call_soon_threadsafe, self._loop.stop)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._stack.close()

    def run(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result()

    def feed(self, *events):
        self.publish(events)
        self.settle()

    def lists(self):
        return {user: last for user, last in dict(self.records).items() if last}

    def history(self, user):
        return [ranking for name, ranking in self.records if name == user]

    def users(self):
        return self.run(self.store.users())

    def load(self, user):
        return self.run(self.store.load(user, Settings()))

    def put_page(self, user, name, data):
        """Behind the service's back, and with no new revision."""
        ((revision, _, header, *_),) = self.run(self.store.read([(user, ())], False))
        write = Write(user, revision, "put", revision, header, {name: data})
        assert self.run(self.store.save([write])) == [True]

    def redis(self, *command):
        return self.run(self.store.client.run([command]))[0]

    def stored(self):
        """Every key under the prefix and every member of its sorted sets, or every row."""
        if not isinstance(self.store, RedisStore):
            return list(self.store._db.iterdump())

        async def scan():
            redis = self.store.client.redis
            keys = [key async for key in redis.scan_iter(f"{self.store.prefix}:*", count=1_000)]
            sets = [await redis.zrange(key, 0, -1) for key in keys if b":timers:" in key]
            return [name.decode() for names in (keys, *sets) for name in names]

        return self.run(scan())

    def _note(self, user, value):
        self.records.append((user, value and json.loads(value)))


class InProcess(System):
    def __init__(self, connection=None, settings=None, training=False, **options):
        super().__init__()
        self.service = Embedded(
            settings or Settings(),
            connection,
            self._note,
            lambda *letter: self.dead.append(letter),
            training=training,
            **options,
        )
        self.run(self.service.__aenter__())
        self._stack.callback(lambda: self.run(self.service.__aexit__(None)))
        self.store = self.service.store

    def publish(self, events):
        async def publish():
            for event in events:
                await self.service.publish(event)

        self.run(publish())

    def settle(self):
        self.run(self.service.drain())

    def poll(self):
        return self.lists()


class Process:
    """A worker or a trainer."""

    def __init__(self, program, command, flags, environment, folder):
        self.port = free_port()
        self.log = folder / f"{command}-{self.port}-{time.monotonic_ns()}.log"
        with self.log.open("wb") as log:
            self.child = subprocess.Popen(
                [*program, command, f"--http-port={self.port}", *flags],
                env=environment,
                cwd=ROOT if "-m" in program else folder,
                stdout=log,
                stderr=log,
            )

    def get(self, path):
        try:
            with urllib.request.urlopen(f"http://127.0.0.1:{self.port}{path}", timeout=5) as reply:
                return reply.status, reply.read().decode()
        except urllib.error.HTTPError as error:
            return error.code, error.read().decode()
        except OSError:
            return None, ""

    def ready(self):
        until(lambda: self.get("/readyz")[0] == 200 or not self.running)
        assert self.running, self.log.read_text()
        return self

    def metric(self, name, **labels):
        return sum(
            sample.value
            for family in text_string_to_metric_families(self.get("/metrics")[1])
            for sample in family.samples
            if sample.name == name and labels.items() <= sample.labels.items()
        )

    @property
    def running(self):
        return self.child.poll() is None

    @property
    def paused(self):
        return os.waitid(os.P_PID, self.child.pid, os.WSTOPPED | os.WNOHANG | os.WNOWAIT)

    @property
    def partitions(self):
        lines = [line for line in self.lines() if line["message"] == "assigned"]
        return lines[-1]["partitions"] if lines else []

    def lines(self):
        return [json.loads(line) for line in self.log.read_text().split("\n")[:-1]]

    def said(self, words):
        return words in self.log.read_text()

    def signal(self, number):
        self.child.send_signal(number)

    def wait(self):
        return self.child.wait(PATIENCE)

    def stop(self):
        self.signal(signal.SIGTERM)
        return self.wait()

    def kill(self):
        self.child.kill()
        self.child.wait()


class Deployed(System):
    """Real processes on real servers, used from outside through a plain Kafka client."""

    def __init__(self, connection, folder):
        super().__init__()
        self.connection, self.folder, self.processes = connection, folder, []
        self.environment = os.environ | {
            f"INBOXRANK_{name.upper()}": str(value)
            for name, value in vars(connection).items()
            if value
        }
        topics.ensure_topics(connection)
        self.store = self.run(RedisStore.open(connection.redis, connection.prefix))
        self._stack.callback(lambda: self.run(self.store.close()))
        self.options = connection.kafka_options() | {"reconnect_backoff_max_ms": 300}
        self.producer = KafkaProducer(
            **self.options, max_request_size=MAX_RECORD_BYTES, batch_size=200_000, linger_ms=2
        )
        self._stack.callback(self.producer.close, 1)
        self.consumer = KafkaConsumer(
            **self.options, auto_offset_reset="earliest", fetch_max_wait_ms=50, check_crcs=False
        )
        self._stack.callback(self.consumer.close)
        self._outputs = self._named(connection.rankings_topic)
        self._outputs.append(TopicPartition(connection.dead_topic, 0))
        self.consumer.assign(self._outputs)
        self.dead_records, self.published_at = [], {}
        self._stack.callback(self._end_processes)

    def worker(self, *flags, fault=None):
        return self.start("worker", "--no-ticks", *flags, fault=fault)

    def start(self, command, *flags, fault=None, program=(INBOXRANK,)):
        """`fault` is an argument of `faults.py`."""
        if fault:
            program = (sys.executable, "-m", "tests.service.faults", fault)
        flags = ("--session-seconds=3", *flags)
        self.processes.append(Process(program, command, flags, self.environment, self.folder))
        return self.processes[-1]

    def cli(self, *arguments):
        return subprocess.run(
            [INBOXRANK, *arguments], env=self.environment, capture_output=True, text=True
        )

    def publish(self, events, key=OWN_KEY, partition=None):
        deliveries = [
            self.producer.send(
                self.connection.events_topic,
                event,
                _user(event) if key is OWN_KEY else key,
                partition=partition,
            )
            for event in events
        ]
        for delivery in deliveries:
            delivery.get(120)

    def lag(self, group=None, topic=None):
        """What has not been acknowledged."""
        topic = topic or self.connection.events_topic
        with topics.admin(self.connection) as client:
            spans = topics.unread(client, topic, group or self.connection.worker_group)
        return sum(map(len, spans.values()))

    def settle(self, seconds=PATIENCE):
        until(lambda: self.lag() == 0 or not any(p.running for p in self.processes), seconds)
        assert self.lag() == 0
        self.poll()

    def poll(self):
        """Read the output topics to their ends, and give the current lists."""
        ends = self.consumer.end_offsets(self._outputs)
        while any(self.consumer.position(named) < end for named, end in ends.items()):
            for records in self.consumer.poll(100, max_records=5_000).values():
                for record in records:
                    if record.topic == self.connection.dead_topic:
                        self.dead.append((record.value, dict(record.headers)["reason"].decode()))
                        self.dead_records.append(record)
                    else:
                        self._note(record.key.decode(), record.value)
                        self.published_at[record.key.decode()] = record.timestamp
        return self.lists()

    def events(self):
        """All that the events topic holds, partition by partition."""
        with closing(KafkaConsumer(**self.options, auto_offset_reset="earliest")) as consumer:
            consumer.assign(named := self._named(self.connection.events_topic))
            ends, found = consumer.end_offsets(named), []
            while any(consumer.position(one) < end for one, end in ends.items()):
                found += chain(*consumer.poll(100, max_records=5_000).values())
        return [record.value for record in sorted(found, key=attrgetter("partition", "offset"))]

    def _named(self, topic):
        return [TopicPartition(topic, number) for number in range(self.connection.partitions)]

    def _end_processes(self):
        for process in self.processes:
            process.kill()
            print(f"--- {process.log.name}\n{process.log.read_text()[-3_000:]}")


def _user(event):
    with suppress(ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return json.loads(event)["user"].encode()
    return None
