"""The client's producer: it blocks, threads may share it, and it outlives a refusal."""

import threading
from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from kafka import KafkaProducer
from kafka.errors import KafkaError, MessageSizeTooLargeError

from ...models.contract.events import InvalidEvent
from ...state.errors import ServiceError
from ..connection import MAX_RECORD_BYTES, RECORD_OVERHEAD, REQUEST_BYTES

BATCH_BYTES = 240_000
Confirmation = Any
"""kafka-python's future."""


class TooLarge(InvalidEvent, ServiceError):
    """An event keeps the contract, but this broker will never take it."""


class Producer:
    def __init__(self, topic: str, options: dict[str, Any], timeout_ms: int) -> None:
        self._topic, self._timeout_ms = topic, timeout_ms
        self._options: dict[str, Any] = options | {
            "max_request_size": MAX_RECORD_BYTES,
            "batch_size": BATCH_BYTES,
            "linger_ms": 2,
            "max_block_ms": timeout_ms,
            "request_timeout_ms": timeout_ms * 3 // 4,  # Event Hubs wants over 20 s
            "delivery_timeout_ms": timeout_ms,
        }
        self._producer: KafkaProducer | None = None
        self._lock = threading.Lock()
        self._unconfirmed: deque[tuple[Confirmation, int]] = deque()
        self._unconfirmed_bytes = 0

    def send(self, records: Iterable[tuple[bytes, bytes]]) -> None:
        """Return once Kafka has each key and value, or raise `KafkaError` or `TooLarge`."""
        pending: deque[Confirmation] = deque()
        producer, largest = self._connected(), 0
        try:
            for key, value in records:
                largest = max(largest, len(value))
                pending.append(self._queue(producer, key, value))
                while pending and pending[0].is_done:
                    pending.popleft().get()
            for confirmation in pending:
                confirmation.get()
        except KafkaError as error:
            if not error.retriable:
                self._discard(producer)  # after a refusal an idempotent producer fails for good
            # That refusal is also given to other threads' records, which are not at fault.
            if isinstance(error, MessageSizeTooLargeError) and largest > BATCH_BYTES:
                raise TooLarge(f"event: larger than {self._topic} takes") from None
            raise

    def close(self) -> None:
        if self._producer:
            self._discard(self._producer)

    def _connected(self) -> KafkaProducer:
        with self._lock:
            self._producer = self._producer or KafkaProducer(**self._options)
            return self._producer

    def _discard(self, producer: KafkaProducer) -> None:
        with self._lock:
            if self._producer is not producer:
                return
            self._producer = None
        producer.close(timeout=self._timeout_ms / 1_000)

    def _queue(self, producer: KafkaProducer, key: bytes, value: bytes) -> Confirmation:
        """Waits until all that is on its way, from any thread, would fit in one request."""
        size = len(key) + len(value) + RECORD_OVERHEAD
        with self._lock:
            while self._unconfirmed and self._unconfirmed_bytes + size > REQUEST_BYTES:
                oldest, freed = self._unconfirmed.popleft()
                self._unconfirmed_bytes -= freed
                with suppress(KafkaError):  # it is raised to the call that sent it
                    oldest.get(self._timeout_ms / 1_000)
            confirmation = producer.send(self._topic, value, key)
            self._unconfirmed.append((confirmation, size))
            self._unconfirmed_bytes += size
            return confirmation
