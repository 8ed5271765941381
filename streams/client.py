"""Publish events and subscribe to lists and verdicts, from any Python program."""

import gc
import sys
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

from kafka import KafkaConsumer
from kafka.errors import KafkaError
from kafka.structs import TopicPartition

from ..models.contract.events import BODY_READ, Event, InvalidEvent, Message, encode
from ..models.contract.ranking import Ranking
from ..models.contract.verdict import Verdict
from ..models.mail.decoding import validate
from ..state.errors import ServiceError
from .connection import Connection
from .kafka.producer import Producer
from .kafka.signin import sync_options
from .kafka.topics import NotAllowed, ensure_topics

__all__ = ["Client", "InvalidEvent", "ServiceError", "Update"]

POLL_MS = 250
LONG_POLL_MS = 60_000


@dataclass(frozen=True)
class Update:
    """A record of `mail.rankings`. `record` and `ranking` are None when the user is erased."""

    user: str
    record: bytes | None
    published: float
    """Wall time, in seconds."""

    @cached_property
    def ranking(self) -> Ranking | None:
        return None if self.record is None else Ranking.model_validate_json(self.record)


class Client:
    """Takes `host:port`, or a `Connection` for a prefix, TLS or SASL. Threads may share one.

    Kafka's failures are raised as `ServiceError`, after `timeout` seconds without an answer.
    """

    def __init__(self, connection: Connection | str, timeout: float = 30) -> None:
        self.connection = Connection(connection) if isinstance(connection, str) else connection
        self._timeout_ms = int(timeout * 1_000)
        self._options = sync_options(self.connection) | {
            "bootstrap_timeout_ms": self._timeout_ms,
            "reconnect_backoff_max_ms": 1_000,
            "metrics_enabled": False,
        }
        self._producer = Producer(self.connection.events_topic, self._options, self._timeout_ms)
        with suppress(NotAllowed):  # whoever only writes events, or only reads, needs no more
            ensure_topics(self.connection)

    def publish(self, event: Event | dict[str, Any]) -> None:
        """Return once Kafka has the event. A dict that is no event raises `InvalidEvent`."""
        self.publish_all([event])

    def publish_all(self, events: Iterable[Event | dict[str, Any]]) -> None:
        """Publish in order, many at a time. After a failure, send them again: repeats are safe."""
        with self._errors("did not confirm every event"):
            self._producer.send(map(_record, events))

    def lists(self, user: str | None = None) -> dict[str, Ranking]:
        """The current list of every user, or of one."""
        with closing(self.batches(user)) as batches:
            updates = next(batches)
        with _no_collections():
            return {update.user: update.ranking for update in updates if update.ranking}

    def subscribe(self, user: str | None = None) -> Iterator[Update]:
        """The current lists, and then each new record, without end."""
        with closing(self.batches(user)) as batches:
            for batch in batches:
                yield from batch

    def batches(self, user: str | None = None) -> Generator[list[Update]]:
        """As `subscribe`, with the current lists as the first batch. Quiet gives empty batches."""
        topic, key = self.connection.rankings_topic, _key(user)
        with self._errors("did not give the lists"), self._consumer() as consumer:
            parts = _partitions(consumer, topic)
            consumer.assign(parts)
            ends = consumer.end_offsets(parts)
            last: dict[str, Update] = {}
            while any((consumer.position(p, POLL_MS) or 0) < end for p, end in ends.items()):
                if not (updates := _poll(consumer, key)):
                    consumer.end_offsets(parts)  # raises if Kafka has gone
                last.update((update.user, update) for update in updates)
            yield [update for update in last.values() if update.record is not None]
            last.clear()
            while True:
                yield _poll(consumer, key)

    def verdicts(self, user: str | None = None, group: str | None = None) -> Generator[Verdict]:
        """The verdicts that Kafka still holds, and then each new one. Any may come twice.

        Readers that name the same `group` share the verdicts, and go on where the group left off.
        A verdict counts as handled once the next is asked for.
        """
        topic, key = self.connection.verdicts_topic, _key(user)
        with suppress(NotAllowed):
            ensure_topics(self.connection, verdicts=True)
        with self._errors("did not give the verdicts"), self._consumer(group) as consumer:
            # kafka-python joins again when it learns of partitions, and is stuck for good if a
            # poll ends in the middle of that. So it learns of them first, and its polls are long.
            partitions = _partitions(consumer, topic)
            if group:
                consumer.subscribe([topic])
            else:
                consumer.assign(partitions)
            while True:
                updates = _poll(consumer, key, LONG_POLL_MS)
                yield from (Verdict.model_validate_json(u.record) for u in updates if u.record)
                if group and updates:
                    consumer.commit_async()

    def close(self) -> None:
        self._producer.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @contextmanager
    def _consumer(self, group: str | None = None) -> Iterator[KafkaConsumer]:
        consumer = KafkaConsumer(
            **self._options,
            group_id=group,
            request_timeout_ms=self._timeout_ms,
            auto_offset_reset="earliest",
            enable_auto_commit=False,
            max_poll_records=500 if group else 5_000,
            check_crcs=False,  # done in Python, it takes most of the time of a read
        )
        try:
            yield consumer
        finally:
            # As Python exits, the consumer's thread is gone, and closing would wait for it.
            if not sys.is_finalizing():
                consumer.close()

    @contextmanager
    def _errors(self, failure: str) -> Iterator[None]:
        try:
            yield
        except KafkaError as error:
            broker, kind = self.connection.broker, type(error).__name__
            raise ServiceError(f"Kafka at {broker} {failure} ({kind})") from None


@contextmanager
def _no_collections() -> Iterator[None]:
    """Parsing makes no garbage, yet would spend two thirds of its time in search of some."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


def _record(given: Event | dict[str, Any]) -> tuple[bytes, bytes]:
    event = validate(given) if isinstance(given, dict) else given
    if isinstance(event, Message) and len(event.body) > BODY_READ:
        event = event.model_copy(update={"body": event.body[:BODY_READ]})
    return event.user.encode(), encode(event)


def _key(user: str | None) -> bytes | None:
    return user.strip().lower().encode() if user else None


def _partitions(consumer: KafkaConsumer, topic: str) -> list[TopicPartition]:
    if numbers := consumer.partitions_for_topic(topic):
        return [TopicPartition(topic, number) for number in numbers]
    raise ServiceError(f"{topic} does not exist, or this Kafka user may not read it")


def _poll(consumer: KafkaConsumer, key: bytes | None, timeout_ms: int = POLL_MS) -> list[Update]:
    return [
        Update(record.key.decode(errors="replace"), record.value, record.timestamp / 1_000)
        for records in consumer.poll(timeout_ms).values()
        for record in records
        if record.key and (not key or record.key == key)
    ]
