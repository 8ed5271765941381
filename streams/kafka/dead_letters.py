"""Reading rejected events, and sending them again."""

from collections.abc import Collection, Iterator
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from kafka import KafkaConsumer, KafkaProducer
from kafka.structs import OffsetAndMetadata, TopicPartition
from xxhash import xxh3_64_intdigest

from ..connection import MAX_RECORD_BYTES, Connection
from . import topics
from .signin import sync_options


@dataclass(frozen=True)
class DeadLetter:
    partition: int | None
    offset: int | None
    """Where it was in the events topic."""
    time: datetime
    reason: str
    key: bytes | None
    value: bytes | None
    truncated: bool

    @property
    def source(self) -> str:
        return f"{self.partition}:{self.offset}"


def read(connection: Connection, everything: bool = False) -> Iterator[DeadLetter]:
    """Oldest first. Those that were sent again are left out, unless `everything` is asked for."""
    topics.ensure_topics(connection)
    with topics.admin(connection) as client:
        if everything:
            spans = {p: range(*b) for p, b in topics.bounds(client, connection.dead_topic).items()}
        else:
            spans = topics.unread(client, connection.dead_topic, connection.resend_group)
        yield from _letters(connection, spans)


def resend(connection: Connection, only: Collection[str] = ()) -> tuple[int, int]:
    """Send dead letters back as they came. Returns how many went, and how many were cut short."""
    partitions = topics.ensure_topics(connection)
    sent = truncated = 0
    with topics.admin(connection) as client:
        spans = topics.unread(client, connection.dead_topic, connection.resend_group)
        letters = read(connection, everything=True) if only else _letters(connection, spans)
        options: dict[str, Any] = {"max_request_size": MAX_RECORD_BYTES}
        with closing(KafkaProducer(**sync_options(connection), **options)) as producer:
            for letter in letters:
                if only and letter.source not in only:
                    continue
                if letter.truncated:
                    truncated += 1
                    continue
                partition = letter.partition if letter.partition in range(partitions) else None
                topic = connection.events_topic
                producer.send(topic, letter.value or b"", letter.key, partition=partition).get()
                sent += 1
        if not only:
            marks = {partition: OffsetAndMetadata(s.stop, "", -1) for partition, s in spans.items()}
            client.alter_group_offsets(connection.resend_group, marks)
    return sent, truncated


def _letters(connection: Connection, spans: dict[TopicPartition, range]) -> Iterator[DeadLetter]:
    """Each once, though a worker that crashed may have rejected it twice."""
    seen: set[tuple[str, int]] = set()
    with closing(KafkaConsumer(**sync_options(connection), enable_auto_commit=False)) as consumer:
        for partition, span in spans.items():
            consumer.assign([partition])
            consumer.seek(partition, span.start)
            while (consumer.position(partition) or 0) < span.stop:
                records = consumer.poll(1_000).get(partition, [])
                if not records:
                    consumer.end_offsets([partition])  # raises if Kafka has gone
                for letter in (_letter(record) for record in records if record.offset in span):
                    if (
                        name := (letter.source, xxh3_64_intdigest(letter.value or b""))
                    ) not in seen:
                        seen.add(name)
                        yield letter


def _letter(record: Any) -> DeadLetter:
    headers = {name: (value or b"").decode(errors="replace") for name, value in record.headers}
    partition, offset = (headers.get(name, "") for name in ("partition", "offset"))
    return DeadLetter(
        partition=int(partition) if partition.isdecimal() else None,
        offset=int(offset) if offset.isdecimal() else None,
        time=datetime.fromtimestamp(record.timestamp / 1_000, UTC),
        reason=headers.get("reason", ""),
        key=record.key,
        value=record.value,
        truncated="truncated" in headers,
    )
