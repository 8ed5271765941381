"""Whether Kafka answers, and whether the workers keep up with it."""

import time
from typing import Any, Literal

from aiokafka.admin import AIOKafkaAdminClient
from aiokafka.errors import GroupAuthorizationFailedError

from ..connection import Connection
from .reader import Reader
from .signin import async_options

BACKLOG_SECONDS = 15.0
"""An event that has waited this long shows that the workers are stuck or far behind."""


class Probe:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._clients: tuple[Reader, Any] | None = None
        self._ends: dict[int, int] = {}
        """Where each partition ended at `_ends_at`. It is taken anew once all that is read."""
        self._ends_at = 0.0
        self._empty_until: dict[int, int] = {}

    async def check(self) -> Literal["worker", "backlog"] | None:
        """Raises, or hangs, if Kafka is at fault. The next check then connects afresh."""
        try:
            reader, admin = self._clients or await self._connect()
            group = self._connection.worker_group
            offsets = await admin.list_consumer_group_offsets(group)
            (answer,) = await admin.describe_consumer_groups([group])
            if not answer.to_object()["groups"][0]["members"]:
                return "worker"
            read = {named.partition: at.offset for named, at in offsets.items()}
            return "backlog" if await self._has_backlog(reader, admin, read) else None
        except GroupAuthorizationFailedError:
            await self.aclose()
            return None  # Kafka has answered, and this user may learn no more
        except BaseException:
            await self.aclose()
            raise

    async def aclose(self) -> None:
        clients, self._clients = self._clients, None
        if clients:
            await clients[1].close()
            await clients[0].stop()

    async def _connect(self) -> tuple[Reader, Any]:
        connection = self._connection
        reader = Reader(connection, connection.events_topic, connection.worker_group)
        admin = AIOKafkaAdminClient(**async_options(connection))
        self._clients = reader, admin
        await admin.start()
        await reader.start()
        return reader, admin

    async def _has_backlog(self, reader: Reader, admin: Any, committed: dict[int, int]) -> bool:
        read = {n: max(committed.get(n, 0), self._empty_until.get(n, 0)) for n in self._ends}
        unread = {number: end - read[number] for number, end in self._ends.items()}
        if all(count <= 0 for count in unread.values()):
            (topic,) = await admin.describe_topics([self._connection.events_topic])
            self._ends = await reader.ends(range(len(topic["partitions"])))
            self._ends_at = time.monotonic()
            return False
        if time.monotonic() - self._ends_at < BACKLOG_SECONDS:
            return False
        # No offset is committed for a transaction's marker, so a lag need not hold any event.
        number = max(unread, key=unread.__getitem__)
        start = max(read[number], await reader.beginning(number))
        records, reached = await reader.read(number, start, self._ends[number], 1)
        if not records:
            self._empty_until[number] = reached
        return bool(records)
