"""Whether Kafka answers, and whether the workers keep up with it."""

import time
from contextlib import suppress
from typing import Any, Literal

from aiokafka import AIOKafkaConsumer, TopicPartition
from aiokafka.admin import AIOKafkaAdminClient
from aiokafka.errors import GroupAuthorizationFailedError

from ..connection import Connection
from .signin import async_options

BACKLOG_SECONDS = 15.0
"""An event that has waited this long shows that the workers are stuck or far behind."""


class Probe:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._clients: tuple[AIOKafkaConsumer, AIOKafkaAdminClient] | None = None
        self._ends: dict[TopicPartition, int] = {}
        self._ends_at = 0.0

    async def check(self) -> Literal["worker", "backlog"] | None:
        """Raises, or hangs, if Kafka is at fault. The next check then connects afresh."""
        try:
            consumer, admin = self._clients or await self._connect()
            topic = self._connection.events_topic
            named = [TopicPartition(topic, n) for n in consumer.partitions_for_topic(topic) or [0]]
            ends = await consumer.end_offsets(named)
            # An account that may not describe the group cannot tell, and that is no fault.
            with suppress(GroupAuthorizationFailedError):
                return await self._workers(consumer, admin, ends)
        except BaseException:
            await self.aclose()
            raise

    async def aclose(self) -> None:
        clients, self._clients = self._clients, None
        if clients:
            await clients[1].close()
            await clients[0].stop()

    async def _connect(self) -> tuple[AIOKafkaConsumer, AIOKafkaAdminClient]:
        options = async_options(self._connection)
        self._clients = consumer, admin = (
            AIOKafkaConsumer(**options),
            AIOKafkaAdminClient(**options),
        )
        await consumer.start()
        await admin.start()
        return consumer, admin

    async def _workers(
        self, consumer: AIOKafkaConsumer, admin: Any, ends: dict[TopicPartition, int]
    ) -> Literal["worker", "backlog"] | None:
        group = self._connection.worker_group
        committed = await admin.list_consumer_group_offsets(group)
        (answer,) = await admin.describe_consumer_groups([group])
        if not answer.to_object()["groups"][0]["members"]:
            return "worker"
        first = await consumer.beginning_offsets(list(ends))
        read = first | {named: at.offset for named, at in committed.items() if at.offset >= 0}
        if all(read.get(named, end) >= end for named, end in self._ends.items()):
            self._ends, self._ends_at = ends, time.monotonic()
        return "backlog" if time.monotonic() - self._ends_at > BACKLOG_SECONDS else None
