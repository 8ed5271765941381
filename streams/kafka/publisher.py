"""Confirmed output to Kafka.

Faust's producer is not idempotent and only logs a refused record, so this uses aiokafka's.
"""

import asyncio
from collections.abc import Iterable, Sequence
from contextlib import suppress

from aiokafka import AIOKafkaProducer
from aiokafka.errors import KafkaError, KafkaTimeoutError

from ...models.contract.events import Event, encode
from ..connection import MAX_RECORD_BYTES, Connection
from .records import Output, Record
from .topics import DEAD_RECORD_BYTES

DELIVERY_SECONDS = 30
Headers = list[tuple[str, bytes]]
Outgoing = tuple[str, bytes | None, bytes | None, int | None, Headers | None]
"""Topic, key, value, partition and headers."""


class KafkaPublisher:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._producer: AIOKafkaProducer | None = None
        self._starting = asyncio.Lock()

    async def reject(self, records: Sequence[Record]) -> None:
        await self.send(map(self._dead_letter, records))

    async def publish(self, outputs: Sequence[Output], to_train: Sequence[str]) -> None:
        lists, windows = self._connection.rankings_topic, self._connection.windows_topic
        await self.send(
            [
                *((lists, out.user.encode(), out.value, None, None) for out in outputs),
                *((windows, user.encode(), b"{}", None, None) for user in to_train),
                *((windows, o.user.encode(), None, None, None) for o in outputs if o.value is None),
            ]
        )

    async def announce(self, verdicts: Sequence[Output]) -> None:
        topic = self._connection.verdicts_topic
        await self.send((topic, out.user.encode(), out.value, None, None) for out in verdicts)

    async def inject(self, events: Sequence[tuple[Event, int | None]]) -> None:
        topic = self._connection.events_topic
        await self.send((topic, e.user.encode(), encode(e), number, None) for e, number in events)

    async def send(self, records: Iterable[Outgoing]) -> None:
        """Return once Kafka has every record, or raise `KafkaError`."""
        deliveries: list[asyncio.Future] = []
        try:
            async with asyncio.timeout(DELIVERY_SECONDS):
                producer = self._producer or await self._start()
                for topic, key, value, partition, headers in records:
                    deliveries.append(
                        await producer.send(topic, value, key, partition, headers=headers)
                    )
                for delivery in deliveries:
                    await delivery
        except (KafkaError, TimeoutError) as error:
            for delivery in deliveries:
                if not delivery.cancel() and not delivery.cancelled():
                    delivery.exception()  # or asyncio would report each one again
            if isinstance(error, TimeoutError | KafkaTimeoutError):
                # The producer is kept: it still holds these records, and later ones must follow.
                raise KafkaTimeoutError from None
            await self.close()  # after some refusals an idempotent producer fails for good
            raise

    async def close(self) -> None:
        producer, self._producer = self._producer, None
        if producer:
            with suppress(KafkaError):
                await producer.stop()

    async def _start(self) -> AIOKafkaProducer:
        async with self._starting:
            if self._producer is None:
                producer = AIOKafkaProducer(
                    **self._connection.kafka_options(),
                    enable_idempotence=True,
                    max_request_size=DEAD_RECORD_BYTES,
                    max_batch_size=512_000,
                )
                try:
                    await producer.start()
                except BaseException:
                    await producer.stop()
                    raise
                self._producer = producer
            return self._producer

    def _dead_letter(self, record: Record) -> Outgoing:
        key, value = record.key, record.data
        headers = [
            ("reason", (record.reason or "")[:1_000].encode(errors="replace")),
            ("partition", b"%d" % record.partition),
            ("offset", b"%d" % record.offset),
        ]
        # Only compression gets such a record past the broker, and whole it would block for ever.
        if len(key or b"") + len(value or b"") > MAX_RECORD_BYTES:
            key, value = key and key[:1_000], value and value[:100_000]
            headers.append(("truncated", b"true"))
        if key is None and value is None:
            value = b""  # aiokafka refuses a record with neither
        return self._connection.dead_topic, key, value, None, headers
