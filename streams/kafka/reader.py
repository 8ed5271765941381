"""Reading a topic by offset, beside the consumer group and without joining it."""

import asyncio
from collections.abc import Collection

from aiokafka import AIOKafkaConsumer, TopicPartition

from ..connection import Connection
from .records import Record
from .signin import async_options


class Reader:
    def __init__(self, connection: Connection, topic: str, group: str) -> None:
        self._topic = topic
        self._reading = asyncio.Lock()
        self._consumer = AIOKafkaConsumer(
            **async_options(connection),
            group_id=group,
            enable_auto_commit=False,
            auto_offset_reset="none",
            isolation_level="read_committed",
            max_partition_fetch_bytes=4_000_000,
            fetch_max_wait_ms=100,
            request_timeout_ms=10_000,
            retry_backoff_ms=200,
        )

    async def start(self) -> None:
        await self._consumer.start()

    async def stop(self) -> None:
        await self._consumer.stop()

    async def ends(self, partitions: Collection[int]) -> dict[int, int]:
        """With no partitions, this still shows whether Kafka answers."""
        ends = await self._consumer.end_offsets([self._named(p) for p in partitions or [0]])
        return {number: ends[self._named(number)] for number in partitions}

    async def beginning(self, partition: int) -> int:
        (offset,) = (await self._consumer.beginning_offsets([self._named(partition)])).values()
        return offset

    async def committed(self, partition: int) -> int | None:
        return await self._consumer.committed(self._named(partition))

    async def pending(self) -> dict[int, int]:
        """The group's offset in each partition that it has not read to the end."""
        ends = await self.ends(self._consumer.partitions_for_topic(self._topic) or ())
        read = {p: await self.committed(p) or await self.beginning(p) for p in ends}
        return {number: offset for number, offset in read.items() if offset < ends[number]}

    async def read(
        self, partition: int, start: int, end: int, limit: int
    ) -> tuple[list[Record], int]:
        """Some records from `start` and before `end`, and the offset to go on from.

        Offsets may hold no record: a transaction's end takes one, and an aborted one keeps all.
        """
        consumer, named = self._consumer, self._named(partition)
        async with self._reading:
            if consumer.assignment() != {named}:
                consumer.assign([named])
                consumer.seek(named, start)
            elif await consumer.position(named) != start:
                consumer.seek(named, start)
            consumer.resume(named)
            fetched = await consumer.getmany(named, timeout_ms=300, max_records=limit)
            reached = min(end, await consumer.position(named))
            if reached == end:
                consumer.pause(named)
        records = []
        for one in fetched.get(named, []):
            if one.offset < end:
                gap, start = one.offset - start, one.offset + 1
                records.append(
                    Record(partition, one.offset, one.timestamp, one.key, one.value, gap)
                )
        return records, reached

    def _named(self, partition: int) -> TopicPartition:
        return TopicPartition(self._topic, partition)
