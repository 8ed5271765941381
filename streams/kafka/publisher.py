"""What the worker and the trainer publish, as records of each topic."""

from collections.abc import Sequence

from ...models.contract.events import Event, encode
from ..connection import Connection
from .cutting import Outgoing, cut_dead_letter, cut_list
from .delivery import Delivery
from .records import Output, Record


class KafkaPublisher:
    """Each method returns once Kafka has all that it was given, or raises `KafkaError`."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._delivery = Delivery(connection)

    async def reject(self, records: Sequence[Record]) -> None:
        await self._delivery.send(map(self._dead_letter, records))

    async def publish(self, outputs: Sequence[Output], to_train: Sequence[str]) -> None:
        lists, windows = self._connection.rankings_topic, self._connection.windows_topic
        await self._delivery.send(
            [
                *(Outgoing(lists, out.user.encode(), out.value, cut=cut_list) for out in outputs),
                *(Outgoing(windows, user.encode(), b"{}") for user in to_train),
                *(Outgoing(windows, o.user.encode(), None) for o in outputs if o.value is None),
            ]
        )

    async def announce(self, verdicts: Sequence[Output]) -> None:
        topic = self._connection.verdicts_topic
        await self._delivery.send(Outgoing(topic, out.user.encode(), out.value) for out in verdicts)

    async def inject(self, events: Sequence[tuple[Event, int | None]]) -> None:
        topic = self._connection.events_topic
        await self._delivery.send(
            Outgoing(topic, event.user.encode(), encode(event), number) for event, number in events
        )

    async def close(self) -> None:
        await self._delivery.close()

    def _dead_letter(self, record: Record) -> Outgoing:
        key, value = record.key, record.data
        headers = [
            ("reason", (record.reason or "")[:1_000].encode(errors="replace")),
            ("partition", b"%d" % record.partition),
            ("offset", b"%d" % record.offset),
        ]
        if key is None and value is None:
            value = b""  # aiokafka refuses a record with neither
        return Outgoing(self._connection.dead_topic, key, value, None, headers, cut_dead_letter)
