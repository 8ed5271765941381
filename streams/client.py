"""Publish events and subscribe to lists, from any Python program."""

import threading
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

from kafka import KafkaConsumer, KafkaProducer
from kafka.errors import KafkaError
from kafka.structs import TopicPartition

from ..models.contract.events import BODY_READ, Event, Message, encode
from ..models.contract.ranking import Ranking
from ..models.mail.decoding import validate
from ..state.errors import ServiceError
from .connection import MAX_RECORD_BYTES, Connection
from .kafka.topics import ensure_topics

UNCONFIRMED = 2_000
"""How many events may be on their way before `publish_all` waits."""
POLL_MS = 250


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
        self._options = self.connection.kafka_options() | {
            "bootstrap_timeout_ms": self._timeout_ms,
            "reconnect_backoff_max_ms": 1_000,
            "metrics_enabled": False,
        }
        self._producer: KafkaProducer | None = None
        self._lock = threading.Lock()
        ensure_topics(self.connection)

    def publish(self, event: Event | dict[str, Any]) -> None:
        """Return once Kafka has the event. A dict that is no event raises `InvalidEvent`."""
        self.publish_all([event])

    def publish_all(self, events: Iterable[Event | dict[str, Any]]) -> None:
        """Publish in order, many at a time. After a failure, send them again: repeats are safe."""
        pending: deque[Any] = deque()
        with self._errors("did not confirm every event"):
            producer = self._connected_producer()
            for given in events:
                event = validate(given) if isinstance(given, dict) else given
                if isinstance(event, Message) and len(event.body) > BODY_READ:
                    event = event.model_copy(update={"body": event.body[:BODY_READ]})
                topic, key = self.connection.events_topic, event.user.encode()
                pending.append(producer.send(topic, encode(event), key))
                while pending and (pending[0].is_done or len(pending) > UNCONFIRMED):
                    pending.popleft().get()
            for delivery in pending:
                delivery.get()

    def lists(self, user: str | None = None) -> dict[str, Ranking]:
        """The current list of every user, or of one."""
        with closing(self.batches(user)) as batches:
            return {update.user: update.ranking for update in next(batches) if update.ranking}

    def subscribe(self, user: str | None = None) -> Iterator[Update]:
        """The current lists, and then each new record, without end."""
        with closing(self.batches(user)) as batches:
            for batch in batches:
                yield from batch

    def batches(self, user: str | None = None) -> Generator[list[Update]]:
        """As `subscribe`, with the current lists as the first batch. Quiet gives empty batches."""
        topic, key = self.connection.rankings_topic, user and user.strip().lower().encode()
        with self._errors("did not give the lists"), closing(self._consumer()) as consumer:
            parts = [TopicPartition(topic, n) for n in consumer.partitions_for_topic(topic) or ()]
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

    def close(self) -> None:
        if self._producer:
            self._producer.close(timeout=self._timeout_ms / 1_000)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _connected_producer(self) -> KafkaProducer:
        with self._lock:
            self._producer = self._producer or KafkaProducer(
                **self._options,
                max_request_size=MAX_RECORD_BYTES,
                batch_size=256 * 1024,
                linger_ms=2,
                max_block_ms=self._timeout_ms,
                request_timeout_ms=self._timeout_ms // 2,
                delivery_timeout_ms=self._timeout_ms,
            )
            return self._producer

    def _consumer(self) -> KafkaConsumer:
        return KafkaConsumer(
            **self._options,
            request_timeout_ms=self._timeout_ms,
            auto_offset_reset="earliest",
            enable_auto_commit=False,
            max_poll_records=5_000,
        )

    @contextmanager
    def _errors(self, failure: str) -> Iterator[None]:
        try:
            yield
        except KafkaError as error:
            broker, kind = self.connection.broker, type(error).__name__
            raise ServiceError(f"Kafka at {broker} {failure} ({kind})") from None


def _poll(consumer: KafkaConsumer, key: bytes | str | None) -> list[Update]:
    return [
        Update(record.key.decode(errors="replace"), record.value, record.timestamp / 1_000)
        for records in consumer.poll(POLL_MS).values()
        for record in records
        if record.key and (not key or record.key == key)
    ]
