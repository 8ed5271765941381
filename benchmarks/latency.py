"""From publishing an event to receiving the list that shows it."""

import asyncio
import gc
import re
import time
from collections import defaultdict

import numpy as np
from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, TopicPartition

from inboxrank.streams.connection import MAX_RECORD_BYTES
from tests.service.mail import received
from tests.service.systems import until

from .crowd import Keyed
from .rig import Bench, Rig, cpu, moment, show

RATES, EVENTS = (250, 500), 3_000
IDLE_SECONDS, IDLE_EVENTS = 1.1, 5
ID = re.compile(rb'"(?:last_event_)?id": ?"(.*?)"')


async def _delays(bench: Bench, records: list[Keyed], pause: float) -> list[float]:
    """Milliseconds from when each was due to be sent. A list answers for all events up to its."""
    connection, delays = bench.connection, []
    waiting: dict[bytes, dict[bytes, float]] = defaultdict(dict)
    options = connection.kafka_options()
    async with (
        AIOKafkaProducer(**options, max_request_size=MAX_RECORD_BYTES) as producer,
        AIOKafkaConsumer(**options, fetch_max_wait_ms=100) as consumer,
    ):
        named = [TopicPartition(connection.rankings_topic, n) for n in range(connection.partitions)]
        consumer.assign(named)
        await consumer.seek_to_end()
        await producer.partitions_for(connection.events_topic)

        async def receive() -> None:
            async for record in consumer:
                now, sent, found = time.monotonic(), waiting[record.key], ID.search(record.value)
                while found and found[1] in sent:
                    delays.append(1_000 * (now - sent.pop(next(iter(sent)))))
                if len(delays) == len(records):
                    return

        receiving, began = asyncio.create_task(receive()), time.monotonic() + 0.2
        for number, (key, value) in enumerate(records, 1):
            due = began + number * pause
            await asyncio.sleep(due - time.monotonic())
            waiting[key][ID.findall(value)[0]] = due
            await producer.send(connection.events_topic, value, key)
        await asyncio.wait_for(receiving, 120)
    return delays


def latency(rig: Rig) -> None:
    """Over the many users, with the trainer at work on those whose windows close."""
    parts = len(RATES) * len(rig.runs) + 1
    turns = range(-(-(parts * EVENTS) // rig.users))
    records = [one for turn in turns for one in rig.crowd.turn(rig.users, turn)]
    warming, *loads = [records[part * EVENTS :][:EVENTS] for part in range(parts)]
    gc.freeze()
    with rig.deployment() as bench:
        moment(bench.baseline("echo"), "assigned")
        rate = RATES[-1]
        bench.run(_delays(bench, warming[:rate], 1 / rate))
        _show(f"An echo at {rate} a second", [bench.run(_delays(bench, loads[0], 1 / rate))])
    with rig.deployment() as bench:
        rig.crowd.copy_into(bench, rig.users)
        bench.fill(warming[:-IDLE_EVENTS])
        bench.launch("worker", "--no-ticks")
        bench.finish()
        idle = bench.run(_delays(bench, warming[-IDLE_EVENTS:], IDLE_SECONDS))
        show("After idling", idle, "ms", ".1f")
        trainer = bench.launch("trainer")
        moment(trainer, "assigned")
        began, used = time.monotonic(), cpu(trainer)
        for rate in RATES:
            runs = [bench.run(_delays(bench, loads.pop(0), 1 / rate)) for _ in rig.runs]
            _show(f"At {rate} a second", runs)
        share = (cpu(trainer) - used) / (time.monotonic() - began)
        show("The trainer's use of a core", [share], form=".0%")


def _show(name: str, runs: list[list[float]]) -> None:
    for percentile in (50, 99):
        values = [float(np.percentile(delays, percentile)) for delays in runs]
        show(f"{name}, p{percentile}", values, "ms", ".1f")


def failover(rig: Rig) -> None:
    """From killing one of two workers until every partition has given a list again."""
    with rig.deployment() as bench:
        pair = [bench.launch("worker") for _ in "ab"]
        until(lambda: all(len(worker.partitions) == 6 for worker in pair))
        began = time.time()
        pair[0].kill()
        for partition in range(bench.connection.partitions):
            bench.publish([received(1, f"{partition}@corp.example")], partition=partition)
        show("A dead worker's users are served again after", [bench.finish() - began], "s", ".1f")
