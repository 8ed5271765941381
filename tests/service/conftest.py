"""Deployments on the shared servers, on a Redis Cluster, and on servers that a test may break."""

from contextlib import ExitStack

import pytest
import redis

from inboxrank.streams.connection import Connection
from scripts.servers import HOST, Redis
from tests.conftest import need

from .systems import Deployed, until

pytest.register_assert_rewrite("tests.service.mail")

SLOTS = [(0, 5_460), (5_461, 10_922), (10_923, 16_383)]


@pytest.fixture
def deploy(services, prefix, tmp_path):
    """Makes a deployment with no process running yet."""
    with ExitStack() as stack:

        def make(**fields):
            shared = {"broker": services.broker, "redis": services.redis, "partitions": 4}
            connection = Connection(prefix=prefix, **shared | fields)
            return stack.enter_context(Deployed(connection, tmp_path))

        yield make


@pytest.fixture
def own_redis(tmp_path):
    need(*Redis.programs)
    with Redis(tmp_path / "redis", {"appendfsync": "always"}) as server:
        yield server


@pytest.fixture(scope="session")
def cluster(tmp_path_factory):
    """Three primaries."""
    need(*Redis.programs)
    with ExitStack() as stack:
        nodes = [Redis(tmp_path_factory.mktemp("node"), {"cluster-enabled": "yes"}) for _ in SLOTS]
        clients = []
        for node, slots in zip(nodes, SLOTS, strict=True):
            node.config["cluster-port"] = node.port("bus")
            stack.enter_context(node)
            client = stack.enter_context(redis.Redis.from_url(node.url))
            client.execute_command("CLUSTER", "ADDSLOTSRANGE", *slots)
            client.execute_command("CLUSTER", "MEET", HOST, nodes[0].port(), nodes[0].port("bus"))
            clients.append(client)
        until(lambda: all(client.cluster("info")["cluster_state"] == "ok" for client in clients))
        yield nodes
