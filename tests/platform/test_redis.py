"""Failovers, Sentinel, a narrow ACL, and a cluster of many primaries."""

import asyncio
import os
import signal
from contextlib import ExitStack
from dataclasses import replace

import pytest
import redis
from redis.exceptions import ReadOnlyError

from inboxrank.state.codec import Position
from inboxrank.state.errors import ServiceError
from inboxrank.state.redis.checkpoints import Checkpoints
from inboxrank.state.redis.client import Client
from scripts.servers import HOST, Redis, Sentinel
from tests.conftest import need
from tests.service.mail import assert_as_a_clean_run, received
from tests.service.systems import Deployed, until

from .conftest import status

NARROW = "ranker on >secret ~test-*:* +@all -@dangerous"


def ask(server, *command):
    with redis.Redis.from_url(server.url, protocol=2) as client:
        return client.execute_command(*command)


@pytest.fixture
def pair(tmp_path):
    """A primary and its replica, each with a user who may not send INFO."""
    need(*Redis.programs)
    config = {"repl-diskless-sync-delay": 0, "user": NARROW}
    with Redis(tmp_path / "a", config) as first:
        follows = {"replicaof": f"{HOST} {first.port()}"}
        with Redis(tmp_path / "b", config | follows) as second:
            until(lambda: ask(second, "ROLE")[3] == b"connected")
            yield first, second


def test_after_readonly_the_name_is_looked_up_again(pair, tmp_path):
    """A link to a socket stands for the host name that a managed service moves."""
    for server in pair:
        server.config["unixsocket"] = "s"
        server.restart()
    old, new = pair
    name = tmp_path / "name"
    name.symlink_to(old.folder / "s")

    async def main():
        client = await Client.open(f"unix://{name}")
        write = [("EVAL", "return redis.call('INCR', KEYS[1])", 1, "count")]
        await asyncio.gather(*(client.run([("BLPOP", "none", 0.05)]) for _ in range(4)))
        ask(new, "REPLICAOF", "NO", "ONE")
        ask(old, "REPLICAOF", HOST, new.port())
        name.unlink()
        name.symlink_to(new.folder / "s")
        with pytest.raises(ReadOnlyError):
            await client.run(write)
        counts = await asyncio.gather(*(client.run(write) for _ in range(4)))
        await client.close()
        return sorted(counts)

    assert asyncio.run(main()) == [[1], [2], [3], [4]]


def test_a_worker_follows_sentinel_and_rereads_what_the_replica_missed(pair, hosted, tmp_path):
    old, new = pair
    watching = {
        "requirepass": "watch",
        "sentinel monitor": f"mail {HOST} {old.port()} 1",
        "sentinel down-after-milliseconds": "mail 1000",
    }
    absent = Redis(tmp_path / "absent")
    with Sentinel(tmp_path / "sentinel", watching) as sentinel:
        hosts = f"{HOST}:{absent.port()},{HOST}:{sentinel.port()}"
        url = f"redis+sentinel://ranker:secret@{hosts}/mail/0?sentinel_password=watch"
        with Deployed(replace(hosted.operator, redis=url), tmp_path) as system:
            worker, events = system.worker(), [received(number) for number in range(4)]
            system.feed(events[0])
            assert ask(old, "WAIT", 1, 10_000) == 1
            ask(new, "CONFIG", "SET", "masterauth", "wrong")
            ask(old, "CLIENT", "KILL", "TYPE", "replica")
            system.feed(events[1])
            os.kill(old.pid, signal.SIGKILL)
            system.feed(*events[2:])
            assert_as_a_clean_run(system, events)
            assert worker.metric("inboxrank_reread_events_total") == 1

            said = status(system.connection)
            assert "Redis denies INFO" in said
            assert f"{hosts}/mail" in said and "secret" not in said

        mistakes = {
            url.replace("/mail/", "/other/"): "No Sentinel",
            url.replace("secret", "wrong"): "refused the user name or password",
            f"redis+sentinel://{hosts}": "takes a URL",
            f"redis://:watch@{HOST}:{sentinel.port()}": "is a Sentinel",
        }
        for mistake, words in mistakes.items():
            with pytest.raises(ServiceError, match=words):
                asyncio.run(Client.open(mistake))


@pytest.fixture
def wide_cluster(tmp_path):
    """Eighteen primaries, the last of them with a single slot."""
    need(*Redis.programs)
    config = {"cluster-enabled": "yes", "cluster-node-timeout": 4_000, "user": NARROW}
    starts = [*range(0, 16_383, 964), 16_383, 16_384]
    nodes = [Redis(tmp_path / str(start), config) for start in starts[:-1]]
    with ExitStack() as stack:
        for epoch, node in enumerate(nodes, 1):
            node.config["cluster-port"] = node.port("bus")
            stack.enter_context(node)
            ask(node, "CLUSTER", "SET-CONFIG-EPOCH", epoch)
            ask(node, "CLUSTER", "ADDSLOTSRANGE", starts[epoch - 1], starts[epoch] - 1)
            for other in nodes[: epoch - 1]:
                ask(node, "CLUSTER", "MEET", HOST, other.port(), other.port("bus"))
        for node in nodes:
            until(lambda node=node: b"cluster_state:ok" in ask(node, "CLUSTER", "INFO"))
        yield nodes


def test_the_loss_of_any_primary_is_noticed(wide_cluster, prefix):
    async def main():
        client = await Client.open(f"redis://ranker:secret@{HOST}:{wide_cluster[0].port()}")
        here, there = Position(5, 50), Position(9, 90)

        def process():
            return Checkpoints(client, prefix)

        # What a release that kept only sixteen copies left behind is no loss.
        await client.run([("HSET", key, 0, "5 50", 1, "5 50") for key in process()._keys()])
        assert await process().advance({0: (5, there)})
        assert await process().read([0, 1]) == {0: there, 1: here}

        worker = process()
        for node in wide_cluster:
            ask(node, "FLUSHALL")
            assert not await worker.advance({0: (9, there)})
            assert await process().read([0]) == {0: Position()}
            assert await worker.advance({0: (0, there)})
            assert await process().read([0]) == {0: there}
        await client.close()

    asyncio.run(main())
