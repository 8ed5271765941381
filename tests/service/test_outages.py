"""Kafka and Redis that stop, refuse, or come back with less."""

import os
import shutil
import signal

import pytest
import redis
from kafka.admin import ConfigResource

from inboxrank.streams.kafka import topics

from .mail import ANA, BEN, assert_as_a_clean_run, event, ids, office, received
from .systems import until


def limit_records(system, topic, size):
    with topics.admin(system.connection) as client:
        client.alter_configs([ConfigResource("TOPIC", topic, {"max.message.bytes": str(size)})])


def test_while_redis_is_down_stalled_or_full_nothing_is_acknowledged(deploy, own_redis):
    system = deploy(redis=own_redis.url)
    worker = system.worker()
    system.feed(received(0))
    server = redis.Redis.from_url(own_redis.url)
    outages = {
        "ConnectionError": (own_redis.kill, own_redis.start),
        "TimeoutError": (
            lambda: os.kill(own_redis.pid, signal.SIGSTOP),
            lambda: os.kill(own_redis.pid, signal.SIGCONT),
        ),
        "Redis is full": (
            lambda: server.config_set("maxmemory", 1),
            lambda: server.config_set("maxmemory", 0),
        ),
    }
    for number, (words, (begin, end)) in enumerate(outages.items(), 1):
        begin()
        system.publish([received(number)])
        until(lambda words=words: worker.said(words) and worker.get("/readyz")[0] == 503)
        assert (system.lag(), system.poll()[ANA]["sequence"]) == (1, number)
        assert worker.get("/healthz")[0] == 200
        end()
        system.settle()
        worker.ready()
    assert_as_a_clean_run(system, [received(number) for number in range(4)])


def test_a_worker_that_makes_no_progress_exits(deploy, own_redis):
    system = deploy(redis=own_redis.url)
    worker = system.worker("--stall-seconds=12").ready()
    own_redis.kill()
    system.publish([received(1)])
    until(lambda: worker.get("/healthz")[0] != 200)
    assert worker.wait() == 1
    assert "progress" in worker.lines()[-1]["message"]
    assert system.lag() == 1


def test_redis_that_comes_back_old_or_empty_is_rebuilt_from_kafka(deploy, own_redis, tmp_path):
    system = deploy(redis=own_redis.url)
    events = [received(1), received(1, BEN), *office(), event("forget", BEN), received(2)]
    worker = system.worker()
    system.feed(*events[:200])
    data = own_redis.folder / "appendonlydir"
    shutil.copytree(data, tmp_path / "backup")
    system.feed(*events[200:-1])

    own_redis.kill()
    shutil.rmtree(data)
    shutil.copytree(tmp_path / "backup", data)
    system.publish(events[-1:])
    own_redis.start()
    system.settle()
    until(lambda: "lacks" not in system.cli("status").stdout)
    system.poll()
    assert_as_a_clean_run(system, events)
    assert worker.said("Redis is behind Kafka")

    # With no event to show it, and with a worker that starts only afterwards.
    assert worker.stop() == 0
    system.redis("FLUSHALL")
    assert f"Redis lacks {len(events):,} events" in system.cli("status").stdout
    worker = system.worker()
    until(lambda: worker.metric("inboxrank_reread_events_total") == len(events))
    system.poll()
    assert_as_a_clean_run(system, events)
    for user in system.lists():
        sequences = [ranking["sequence"] for ranking in system.history(user)]
        assert sequences == sorted(sequences)


def test_one_cluster_node_that_comes_back_empty_is_rebuilt(deploy, cluster):
    system = deploy(redis=cluster[0].url)
    worker = system.worker()
    events = [received(n, f"user{n % 20}@corp.example") for n in range(60)]
    system.feed(*events)
    with redis.Redis.from_url(cluster[1].url) as node:
        assert node.keys(f"{system.connection.prefix}:*:head")
        node.flushall()
    until(lambda: worker.metric("inboxrank_reread_events_total") == len(events))
    system.poll()
    assert_as_a_clean_run(system, events)


def test_events_that_neither_server_has_stop_the_worker_until_the_loss_is_accepted(
    deploy, own_redis
):
    system = deploy(redis=own_redis.url, partitions=1)
    worker = system.worker()
    system.feed(received(1), received(2), received(3))
    with topics.admin(system.connection) as client:
        (partition,) = topics.partitions(client, system.connection.events_topic)
        client.delete_records({partition: 2})
    system.redis("FLUSHALL")
    assert worker.wait() == 1
    assert "offsets 0 to 1 of partition 0" in worker.lines()[-1]["message"]
    system.worker("--accept-loss")
    system.feed(received(4))
    assert ids(system.lists()[ANA]) == {"<3@x>", "<4@x>"}


def test_a_new_service_begins_wherever_the_topic_does(deploy):
    system = deploy(partitions=1)
    system.publish([received(1), received(2)])
    with topics.admin(system.connection) as client:
        (partition,) = topics.partitions(client, system.connection.events_topic)
        client.delete_records({partition: 1})
    system.worker()
    system.settle()
    assert_as_a_clean_run(system, [received(2)])


def test_offsets_that_kafka_uses_again_are_not_taken_for_repeats(deploy):
    system = deploy(partitions=1)
    worker = system.worker()
    system.feed(received(1), received(2))
    assert worker.stop() == 0
    with topics.admin(system.connection) as client:
        client.delete_groups([system.connection.worker_group])
        client.delete_topics([system.connection.events_topic])
        until(lambda: system.connection.events_topic not in client.list_topics())
    system = deploy(partitions=1)
    system.worker()
    system.feed(received(3))
    assert_as_a_clean_run(system, [received(1), received(2), received(3)])


@pytest.mark.parametrize("topic", ["rankings_topic", "dead_topic"])
def test_a_refused_list_or_dead_letter_is_never_skipped(deploy, topic):
    system = deploy(partitions=1)
    limit_records(system, getattr(system.connection, topic), 100)
    worker = system.worker()
    system.publish([b"bad" * 100, received(1)])
    until(lambda: worker.metric("inboxrank_retries_total", server="kafka") >= 6)
    assert system.lag() > 0
    assert worker.said("MessageSizeTooLarge")
    limit_records(system, getattr(system.connection, topic), 1_000_000)
    system.settle()
    assert_as_a_clean_run(system, [received(1)])
    assert {value for value, _ in system.dead} == {b"bad" * 100}
