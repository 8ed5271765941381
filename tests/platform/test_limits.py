"""A broker that takes a megabyte, refuses topic settings, and hangs up on a larger request."""

import asyncio
import json
from dataclasses import replace

import pytest
from kafka import KafkaProducer
from kafka.admin import ConfigResource

from inboxrank.models.contract.ranking import Item, Ranking
from inboxrank.streams.client import Client, InvalidEvent, ServiceError
from inboxrank.streams.connection import MAX_RECORD_BYTES, Connection
from inboxrank.streams.kafka import dead_letters, delivery, layout, topics
from inboxrank.streams.kafka.publisher import KafkaPublisher
from inboxrank.streams.kafka.records import Output
from tests.service.mail import ANA, BEN, MONDAY, assert_as_a_clean_run, received

from .conftest import MEGABYTE, status


def long_list(user, items):
    """Of about 2 KB an item. Its eight follow-ups come last."""
    common = {"contact": BEN, "subject": "s" * 1_700, "time": MONDAY, "probability": 0, "level": 1}
    kinds = ["reply"] * (items - 8) + ["follow_up"] * 8
    listed = [Item(id=str(n), kind=kind, reasons=[], **common) for n, kind in enumerate(kinds)]
    heading = {"sequence": 1, "as_of": MONDAY, "last_event_id": None, "ranker": "adaptive"}
    ranking = Ranking(user=user, waiting=items, items=listed, **heading)
    return Output(user, ranking.model_dump_json().encode())


def publish(connection, *batches):
    async def main():
        publisher = KafkaPublisher(connection)
        for outputs in batches:
            await publisher.publish(outputs, [])
        await publisher.close()

    asyncio.run(main())


def settings_of(connection):
    topics.ensure_topics(connection)
    with topics.admin(connection) as client:
        return topics.settings(client, layout.wanted(connection))


def test_a_worker_starts_with_no_flags_and_a_large_dead_letter_blocks_nothing(system):
    worker = system.worker()
    # The first fits the events topic, but not with a dead letter's headers.
    edge, packed = b"?" * (MEGABYTE - 100), b"!" * (52 * MEGABYTE)
    system.publish([edge], key=ANA.encode())
    options = {"compression_type": "gzip", "max_request_size": 2 * len(packed)}
    producer = KafkaProducer(**system.options, **options)
    producer.send(system.connection.events_topic, packed, ANA.encode()).get()
    producer.close()
    system.feed(received(1))

    assert_as_a_clean_run(system, [received(1)])
    letters = list(dead_letters.read(system.connection))
    assert [(one.truncated, one.value[:1]) for one in letters] == [(True, b"?"), (True, b"!")]
    assert worker.metric("inboxrank_cut_records_total") == 2
    said = status(system.connection)
    assert ".rankings takes records of up to 1,000,000 bytes" in said
    assert ".rankings lacks segment.ms and max.compaction.lag.ms" in said


def test_only_what_the_broker_refuses_is_given_up(hosted, services, prefix):
    roomy = replace(hosted.operator, prefix=f"roomy-{prefix}")
    actual = settings_of(roomy)
    lists = actual[roomy.rankings_topic]
    assert (lists["max.message.bytes"], lists["segment.ms"]) == ("8388608", "86400000")
    assert lists["cleanup.policy"] == "compact"
    assert actual[roomy.events_topic]["message.timestamp.type"] == "LogAppendTime"
    assert "lacks max.compaction.lag.ms of" in "".join(layout.shortfalls(roomy, actual))

    ordinary = Connection(services.broker, prefix=prefix, partitions=1)
    actual = settings_of(ordinary)
    assert actual[ordinary.events_topic]["max.message.bytes"] == str(MAX_RECORD_BYTES)
    assert list(layout.shortfalls(ordinary, actual)) == []

    with pytest.raises(ServiceError, match=r"refuses to create closed\.events"):
        topics.ensure_topics(replace(hosted.operator, prefix="closed"))


def test_a_large_list_is_cut_to_its_best_items_of_each_kind(hosted, monkeypatch):
    monkeypatch.setattr(delivery, "LONE_SECONDS", 0)
    with Client(hosted.operator) as client:
        publish(hosted.operator, [long_list(ANA, 800), long_list(BEN, 10)], [long_list("c@x", 800)])
        lists = client.lists()
    assert len(lists[BEN].items) == 10
    for ranking in lists[ANA], lists["c@x"]:
        assert ranking.waiting == 800
        assert [int(item.id) for item in ranking.items] == [*range(396), *range(792, 796)]


@pytest.mark.parametrize("limit", [MEGABYTE, 50_000])
def test_lists_that_fit_alone_but_not_together_arrive_whole(hosted, limit):
    outputs = [long_list(f"user{n}@corp.example", 20) for n in range(80)]
    with Client(hosted.operator) as client:
        with topics.admin(hosted.operator) as admin:
            change = {"max.message.bytes": str(limit)}
            admin.alter_configs([ConfigResource("TOPIC", hosted.operator.rankings_topic, change)])
        publish(hosted.operator, outputs)
        arrived = {update.user: update.record for update in next(client.batches())}
    assert arrived == {output.user: output.value for output in outputs}


def test_a_list_up_to_the_limit_of_an_ordinary_broker_arrives_whole(services, prefix):
    with Client(Connection(services.broker, prefix=prefix, partitions=1)) as client:
        publish(client.connection, [long_list(ANA, 1_500)])
        assert len(client.lists()[ANA].items) == 1_500


def test_the_client_keeps_its_requests_small_and_names_an_event_that_is_too_large(hosted):
    many = [json.loads(received(n, f"user{n}@corp.example", body="b" * 20_000)) for n in range(150)]
    huge = json.loads(received(1, headers={f"X-{n}": "h" * 19_900 for n in range(51)}))
    with Client(replace(hosted.operator, partitions=12), timeout=10) as client:
        client.publish_all(many)
        with pytest.raises(InvalidEvent, match=r"larger than .*\.events takes"):
            client.publish(huge)
        client.publish(many[0])
    with topics.admin(hosted.operator) as admin:
        ends = topics.bounds(admin, hosted.operator.events_topic).values()
    assert sum(end for _, end in ends) == 151
