"""The service's topics, and the admin client that makes and inspects them."""

import logging
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from logging.handlers import BufferingHandler
from typing import Any

from kafka import KafkaAdminClient
from kafka.errors import GroupIdNotFoundError, KafkaError, TopicAlreadyExistsError
from kafka.structs import TopicPartition

from ...state.errors import ServiceError
from ..connection import MAX_RECORD_BYTES, Connection

Admin = Any
"""A `KafkaAdminClient`. The published type stubs are those of an older kafka-python."""
DAY_MS = 86_400_000
CONNECT_MS = 5_000
EARLIEST, LATEST = -2, -1
DEAD_RECORD_BYTES = MAX_RECORD_BYTES + 100_000
"""A dead letter is an event plus headers."""


def _configs(connection: Connection) -> dict[str, dict[str, Any]]:
    # Kafka compacts closed segments only, so these two bound how long a forgotten list lingers.
    compacted = {"cleanup.policy": "compact", "segment.ms": DAY_MS, "max.compaction.lag.ms": DAY_MS}
    return {
        connection.events_topic: {
            "max.message.bytes": MAX_RECORD_BYTES,
            # The worker takes a record's timestamp for wall time, so no producer may choose it.
            "message.timestamp.type": "LogAppendTime",
        },
        connection.rankings_topic: compacted | {"max.message.bytes": MAX_RECORD_BYTES},
        connection.dead_topic: {"max.message.bytes": DEAD_RECORD_BYTES},
        connection.windows_topic: compacted,
        connection.revocations_topic: {"cleanup.policy": "compact"},
    }


@contextmanager
def admin(connection: Connection) -> Iterator[Admin]:
    """An admin client. Any Kafka error inside the block becomes a one-line `ServiceError`."""
    client = _connect(connection)
    try:
        with closing(client):
            yield client
    except KafkaError as error:
        raise ServiceError(f"Kafka at {connection.broker}: {type(error).__name__}") from None


def _connect(connection: Connection) -> Admin:
    options: dict[str, Any] = connection.kafka_options() | {"bootstrap_timeout_ms": CONNECT_MS}
    # Whatever stops a first connection, kafka-python raises a timeout and only logs the cause.
    causes = BufferingHandler(1_000)
    library = logging.getLogger("kafka")
    level, propagate = library.level, library.propagate
    library.setLevel(logging.WARNING)
    library.propagate = False
    library.addHandler(causes)
    try:
        return KafkaAdminClient(**options)
    except (KafkaError, OSError):
        if any("Sasl" in record.getMessage() for record in causes.buffer):
            raise ServiceError(
                f"Kafka at {connection.broker} refused the user name, password or mechanism"
            ) from None
        raise ServiceError(
            f"Cannot connect to Kafka at {connection.broker}: "
            "check the address, the TLS settings, and any user name and password"
        ) from None
    finally:
        library.removeHandler(causes)
        library.setLevel(level)
        library.propagate = propagate


def ensure_topics(connection: Connection) -> int:
    """Create the topics that are missing, and return the number of event partitions.

    A topic that exists is left as it is. Replication and retention are the broker's defaults.
    """
    with admin(connection) as client:
        existing = set(client.list_topics())
        configs = _configs(connection)
        single = connection.dead_topic, connection.revocations_topic
        for name in configs.keys() - existing:
            shape = {
                "num_partitions": 1 if name in single else connection.partitions,
                "configs": {key: str(value) for key, value in configs[name].items()},
            }
            try:
                client.create_topics({name: shape})
            except TopicAlreadyExistsError:
                continue
        client.wait_for_topics(list(configs), timeout_ms=30_000)
        return len(partitions(client, connection.events_topic))


def partitions(client: Admin, topic: str) -> list[TopicPartition]:
    (description,) = client.describe_topics([topic])
    return [TopicPartition(topic, number) for number in range(len(description["partitions"]))]


def committed(client: Admin, group: str) -> dict[TopicPartition, int]:
    """The next offset that a group will read, for each partition that it has committed."""
    deadline = time.monotonic() + 30
    while True:
        try:
            offsets = client.list_group_offsets(group)[group]
            return {partition: at.offset for partition, at in offsets.items() if at.offset >= 0}
        except KafkaError as error:
            # A broker that has just started has no group coordinator yet.
            if not error.retriable or time.monotonic() > deadline:
                raise
            time.sleep(0.2)


def bounds(client: Admin, topic: str) -> dict[TopicPartition, tuple[int, int]]:
    """Each partition's first offset, and the one after its last."""
    named = partitions(client, topic)
    first, end = (
        client.list_partition_offsets(dict.fromkeys(named, at)) for at in (EARLIEST, LATEST)
    )
    return {partition: (first[partition].offset, end[partition].offset) for partition in named}


def unread(client: Admin, topic: str, group: str) -> dict[TopicPartition, range]:
    """The offsets that a group has yet to commit."""
    done = committed(client, group)
    return {
        partition: range(max(first, done.get(partition, 0)), end)
        for partition, (first, end) in bounds(client, topic).items()
    }


def members(client: Admin, group: str) -> int:
    """How many processes a consumer group has."""
    try:
        return len(client.describe_groups([group])[group]["members"])
    except GroupIdNotFoundError:
        return 0
