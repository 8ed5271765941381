"""`mail.revocations`: the time at which a user's tokens were ended, under a key for the user."""

import asyncio
from collections.abc import AsyncGenerator, Iterable
from contextlib import suppress

from aiokafka import AIOKafkaConsumer, ConsumerRecord, TopicPartition
from aiokafka.errors import KafkaError

from ...state.errors import ServiceError
from ..connection import Connection
from .cutting import Outgoing
from .delivery import Delivery
from .signin import async_options


async def publish(connection: Connection, key: str, time: float, seconds: float) -> None:
    delivery = Delivery(connection)
    record = Outgoing(connection.revocations_topic, key.encode(), b"%r" % time, 0)
    try:
        async with asyncio.timeout(seconds):
            try:
                await delivery.send([record])
            finally:
                await delivery.close()
    except (KafkaError, TimeoutError) as error:
        raise _failure(connection, "did not confirm the revocation", error) from None


async def batches(connection: Connection) -> AsyncGenerator[dict[str, float]]:
    """All that the topic holds, and then what is added to it, without end."""
    partition = TopicPartition(connection.revocations_topic, 0)
    consumer = AIOKafkaConsumer(
        **async_options(connection), auto_offset_reset="earliest", request_timeout_ms=10_000
    )
    try:
        await consumer.start()
        consumer.assign([partition])
        end, times = (await consumer.end_offsets([partition]))[partition], {}
        while await consumer.position(partition) < end:
            times |= _times((await consumer.getmany(timeout_ms=200)).get(partition, []))
        yield times
        async for record in consumer:
            yield _times([record])
    except KafkaError as error:
        raise _failure(connection, "did not give the revocations", error) from None
    finally:
        await consumer.stop()


def _times(records: Iterable[ConsumerRecord]) -> dict[str, float]:
    times = {}
    for record in records:
        with suppress(ValueError):
            times[(record.key or b"").decode()] = float(record.value or b"")
    return times


def _failure(connection: Connection, what: str, error: Exception) -> ServiceError:
    return ServiceError(f"Kafka at {connection.broker} {what} ({type(error).__name__})")
