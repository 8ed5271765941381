"""Confirmed output to a Kafka whose limits on size are learned from its refusals.

Faust's producer is not idempotent and only logs a refused record, so this uses aiokafka's.
"""

import asyncio
import logging
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from aiokafka import AIOKafkaProducer
from aiokafka.errors import (
    KafkaError,
    KafkaTimeoutError,
    MessageSizeTooLargeError,
    RecordListTooLargeError,
)

from ..connection import RECORD_OVERHEAD, REQUEST_BYTES, Connection
from ..runtime import metrics
from .cutting import Outgoing
from .layout import DEAD_RECORD_BYTES
from .signin import async_options

log = logging.getLogger(__name__)

DELIVERY_SECONDS = 30
LONE_SECONDS = 10.0
"""For a record that is sent alone, with a second more for each megabyte."""
REMEMBER_SECONDS = 600.0
"""After this long a refused size is tried again, since a topic's limit can be raised."""
TOO_LARGE = (MessageSizeTooLargeError, RecordListTooLargeError)


class Delivery:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._producer: AIOKafkaProducer | None = None
        self._sending = asyncio.Lock()
        self._refused: dict[str, tuple[int, float]] = {}
        """For each topic, the least size that it has refused, and until when that is believed."""

    async def send(self, records: Iterable[Outgoing]) -> None:
        """Return once Kafka has every record, cut if need be, or raise `KafkaError`."""
        for request in _requests(map(self._fitted, records)):
            async with self._sending:
                if request[0].size <= REQUEST_BYTES:
                    with suppress(*TOO_LARGE):
                        await self._together(request)
                        continue
                await self._together([])  # what an earlier call left behind goes first
                await self._singly(request)

    async def close(self) -> None:
        producer, self._producer = self._producer, None
        if producer:
            with suppress(KafkaError):
                await producer.stop()

    def _fitted(self, record: Outgoing) -> Outgoing:
        size, until = self._refused.get(record.topic, (0, 0))
        fitted = record
        while size and fitted.size >= size and time.monotonic() < until:
            if not (smaller := fitted.smaller()):
                break
            fitted = smaller
        if fitted is not record:
            metrics.CUT.inc()
        return fitted

    async def _together(self, records: list[Outgoing]) -> None:
        deliveries: list[asyncio.Future] = []
        try:
            async with asyncio.timeout(DELIVERY_SECONDS):
                self._producer = self._producer or await self._start(enable_idempotence=True)
                await self._producer.flush()  # or they would share a request with these
                for record in records:
                    deliveries.append(await _queue(self._producer, record))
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

    async def _singly(self, records: list[Outgoing]) -> None:
        """With a producer that is not idempotent, since only that kind gives a record up."""
        seconds = LONE_SECONDS + min(records[0].size, DEAD_RECORD_BYTES) / 1e6
        producer = await self._start(acks="all", request_timeout_ms=int(seconds * 1_000))
        try:
            for record in records:
                await self._alone(producer, self._fitted(record))
        finally:
            await producer.stop()

    async def _alone(self, producer: AIOKafkaProducer, record: Outgoing) -> None:
        refused = None
        while True:
            try:
                await (await _queue(producer, record))
                break
            except KafkaError as error:
                # Past its limit on a request, a broker hangs up instead of answering.
                hung_up = error.retriable and record.size > REQUEST_BYTES
                smaller = record.smaller() if hung_up or isinstance(error, TOO_LARGE) else None
                while hung_up and smaller and smaller.size > REQUEST_BYTES:
                    smaller = smaller.smaller()
                if smaller is None:
                    raise
                refused, record = REQUEST_BYTES + 1 if hung_up else record.size, smaller
        if refused:
            self._refused[record.topic] = refused, time.monotonic() + REMEMBER_SECONDS
            metrics.CUT.inc()
            log.warning("cut a record to fit", extra={"topic": record.topic, "refused": refused})

    async def _start(self, **options: Any) -> AIOKafkaProducer:
        producer = AIOKafkaProducer(
            **async_options(self._connection),
            **options,
            max_request_size=DEAD_RECORD_BYTES,
            max_batch_size=512_000,
        )
        try:
            await producer.start()
        except BaseException:
            await producer.stop()
            raise
        return producer


async def _queue(producer: AIOKafkaProducer, record: Outgoing) -> asyncio.Future:
    return await producer.send(
        record.topic, record.value, record.key, record.partition, headers=record.headers
    )


def _requests(records: Iterable[Outgoing]) -> Iterator[list[Outgoing]]:
    """Runs that fit one request. A record that fits none is a run by itself."""
    run: list[Outgoing] = []
    total = 0
    for record in records:
        size = record.size + RECORD_OVERHEAD + sum(len(value) for _, value in record.headers)
        if run and total + size > REQUEST_BYTES:
            yield run
            run, total = [], 0
        run.append(record)
        total += size
    if run:
        yield run
