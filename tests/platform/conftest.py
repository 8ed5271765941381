"""One Apache Kafka with the limits, ACLs and tokens of a managed service."""

import json
import subprocess
import time
from base64 import urlsafe_b64encode
from dataclasses import dataclass
from pathlib import Path

import pytest
from click.testing import CliRunner
from kafka.admin import (
    ACL,
    ACLOperation,
    ACLPermissionType,
    ACLResourcePatternType,
    ResourcePattern,
    ResourceType,
)

from inboxrank.cli.main import main
from inboxrank.streams.connection import Connection
from inboxrank.streams.kafka import topics
from scripts.servers import Kafka, Redis, kafka_jars
from tests.conftest import need
from tests.service.systems import Deployed

MEGABYTE = 1_000_000
SESSION_SECONDS = 4
"""The broker closes a connection that has not signed in again for so long."""
OAUTH = "org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule"


def token(subject, seconds=3_600):
    """Unsigned, which is the kind that Kafka checks with no identity provider behind it."""
    claims = {"sub": subject, "iat": time.time() - 7_200, "exp": time.time() + seconds}
    parts = (json.dumps(part).encode() for part in ({"alg": "none"}, claims))
    return "".join(urlsafe_b64encode(part).decode().rstrip("=") + "." for part in parts)


def flags(connection):
    return [f"--{name.replace('_', '-')}={v}" for name, v in vars(connection).items() if v]


def status(connection):
    """What `inboxrank status` prints, without the start of a process."""
    result = CliRunner().invoke(main, ["status", *flags(connection)], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


@dataclass
class Hosted:
    kafka: Kafka
    redis: str
    prefix: str

    @property
    def operator(self):
        """With every right, and no token."""
        return Connection(self.kafka.broker, self.redis, self.prefix, partitions=2)

    def user(self, name, listener="TOKENS", **fields):
        fields = fields or {"kafka_token_command": f"echo {token(f'{self.prefix}-{name}')}"}
        return Connection(self.kafka.address(listener), self.redis, self.prefix, 2, **fields)

    def allow(self, name, kind, resource, *operations):
        """`resource` follows the prefix. With none, the grant is for all that bears the prefix."""
        match = ACLResourcePatternType["LITERAL" if resource else "PREFIXED"]
        pattern = ResourcePattern(ResourceType[kind], f"{self.prefix}.{resource}", match)
        principal, allowed = f"User:{self.prefix}-{name}", ACLPermissionType.ALLOW
        grants = [ACL(principal, "*", ACLOperation[one], allowed, pattern) for one in operations]
        with topics.admin(self.operator) as client:
            assert not client.create_acls(grants)["failed"]


@pytest.fixture(scope="session")
def hosted_servers(tmp_path_factory):
    need("javac", *Kafka.programs, *Redis.programs)
    folder = tmp_path_factory.mktemp("hosted")
    kafka = Kafka(
        folder / "kafka",
        {
            "message.max.bytes": MEGABYTE,
            "socket.request.max.bytes": 1_046_528,  # past this, Event Hubs hangs up as well
            "create.topic.policy.class.name": "HostedPolicy",
            "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
            "super.users": "User:ANONYMOUS",
            "sasl.enabled.mechanisms": "OAUTHBEARER",
            "listener.name.brief.oauthbearer.connections.max.reauth.ms": SESSION_SECONDS * 1_000,
            "transaction.state.log.num.partitions": 1,
            **{
                f"listener.name.{name}.oauthbearer.sasl.jaas.config": (
                    f'{OAUTH} required unsecuredLoginStringClaim_sub="broker";'
                )
                for name in ("tokens", "brief")
            },
        },
        listeners={"TOKENS": "SASL_PLAINTEXT", "BRIEF": "SASL_PLAINTEXT"},
    )
    policy = Path(__file__).with_name("HostedPolicy.java")
    plugins = kafka.folder / "plugins"
    subprocess.run(["javac", "-cp", f"{kafka_jars()}/*", "-d", plugins, policy], check=True)
    with kafka, Redis(folder / "redis") as redis:
        yield kafka, redis.url


@pytest.fixture
def hosted(hosted_servers, prefix):
    return Hosted(*hosted_servers, prefix)


@pytest.fixture
def system(hosted, tmp_path):
    """A deployment on it, with no process running yet."""
    with Deployed(hosted.operator, tmp_path) as deployed:
        yield deployed
