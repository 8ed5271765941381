import asyncio
from contextlib import aclosing

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, TopicPartition

from inboxrank.streams.connection import Connection
from inboxrank.streams.kafka import probe
from inboxrank.streams.kafka.topics import ensure_topics


def test_an_unread_event_is_a_backlog_and_a_transactions_marker_is_not(
    services, prefix, monkeypatch
):
    monkeypatch.setattr(probe, "BACKLOG_SECONDS", 0)
    connection = Connection(services.broker, prefix=prefix, partitions=2)
    ensure_topics(connection)
    topic, kafka = connection.events_topic, {"bootstrap_servers": services.broker}
    member = {"group_id": connection.worker_group, "enable_auto_commit": False}

    async def steps():
        async with (
            asyncio.timeout(90),
            aclosing(probe.Probe(connection)) as watching,
            AIOKafkaProducer(**kafka, transactional_id=prefix) as producer,
        ):
            assert await watching.check() == "worker"
            async with producer.transaction():
                await producer.send(topic, b"{}", partition=1)
            async with AIOKafkaConsumer(
                topic, **kafka, **member, auto_offset_reset="earliest"
            ) as worker:
                record = await worker.getone()
                while await watching.check() != "backlog":
                    pass
                await worker.commit({TopicPartition(topic, 1): record.offset + 1})
                assert [await watching.check() for _ in range(4)] == [None] * 4

    asyncio.run(steps())
