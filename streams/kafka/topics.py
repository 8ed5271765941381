"""The service's topics, and the admin client that makes and inspects them."""

import logging
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from logging.handlers import BufferingHandler
from typing import Any

from kafka import KafkaAdminClient, errors
from kafka.admin import ConfigResource, ConfigResourceType
from kafka.errors import GroupIdNotFoundError, KafkaError
from kafka.structs import TopicPartition

from ...state.errors import ServiceError
from ..connection import Connection
from . import layout
from .signin import sync_options

log = logging.getLogger(__name__)

Admin = Any
"""A `KafkaAdminClient`. The published type stubs are those of an older kafka-python."""
CONNECT_MS = 5_000
EARLIEST, LATEST = -2, -1
REFUSED = (
    errors.PolicyViolationError,
    errors.InvalidConfigurationError,
    errors.InvalidRequestError,
)
DENIED = (errors.TopicAuthorizationFailedError, errors.ClusterAuthorizationFailedError)


class NotAllowed(ServiceError):
    """A topic is missing or hidden, and this Kafka user may not create it."""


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
    options: dict[str, Any] = sync_options(connection) | {"bootstrap_timeout_ms": CONNECT_MS}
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
            what = "token" if connection.uses_tokens else "user name, password"
            raise ServiceError(
                f"Kafka at {connection.broker} refused the {what} or mechanism"
            ) from None
        # A broker that refuses a token may hang up before its reason has been read.
        secret = "the token" if connection.uses_tokens else "any user name and password"
        raise ServiceError(
            f"Cannot connect to Kafka at {connection.broker}: "
            f"check the address, the TLS settings, and {secret}"
        ) from None
    finally:
        library.removeHandler(causes)
        library.setLevel(level)
        library.propagate = propagate


def ensure_topics(connection: Connection, verdicts: bool = False) -> int:
    """Create the topics that are missing, and return the number of event partitions.

    A topic that exists is left as it is. Replication and retention are the broker's defaults.
    """
    needed = layout.wanted(connection) | ({connection.verdicts_topic: {}} if verdicts else {})
    single = connection.dead_topic, connection.revocations_topic
    with admin(connection) as client:
        existing = set(client.list_topics())

        def ensure(configs: dict[str, layout.Config]) -> None:
            for name, config in configs.items():
                if name not in existing:
                    _create(client, name, 1 if name in single else connection.partitions, config)
            client.wait_for_topics(list(configs), timeout_ms=30_000)

        ensure(needed)
        with suppress(NotAllowed):  # a worker or a trainer can do without it
            ensure({connection.revocations_topic: {layout.POLICY: "compact"}})
        return len(partitions(client, connection.events_topic))


def _create(client: Admin, name: str, count: int, wanted: layout.Config) -> None:
    """Brokers word their refusals in many ways, so lesser settings are simply tried in turn."""
    for config in layout.fallbacks(wanted):
        try:
            client.create_topics({name: {"num_partitions": count, "configs": config}})
        except errors.TopicAlreadyExistsError:
            return
        except REFUSED:
            continue
        except DENIED:
            raise NotAllowed(f"This Kafka user may neither see nor create {name}") from None
        if refused := [setting for setting in wanted if config.get(setting) != wanted[setting]]:
            log.info("Kafka refused some settings", extra={"topic": name, "settings": refused})
        return
    raise ServiceError(
        f"Kafka refuses to create {name} with {count} partitions: create it yourself"
    )


def settings(client: Admin, names: Iterable[str]) -> dict[str, layout.Config]:
    """Each topic's settings. It has none where this user may not see them."""
    resources = [ConfigResource(ConfigResourceType.TOPIC, name) for name in names]
    described = client.describe_configs(resources, config_filter="all").get("topic", {})
    return {
        topic: {name: one["value"] for name, one in config.items() if one["value"] is not None}
        for topic, config in described.items()
    }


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
