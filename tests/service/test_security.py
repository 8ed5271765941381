"""TLS and passwords against the real servers, and what a mistake in them looks like."""

import subprocess
from dataclasses import replace

import pytest
from kafka.admin import UserScramCredentialUpsertion

from inboxrank.state.errors import ServiceError
from inboxrank.streams.connection import Connection
from inboxrank.streams.kafka import topics
from scripts.servers import HOST, Kafka, Redis, free_port
from tests.conftest import need

from .mail import assert_as_a_clean_run, received
from .systems import INBOXRANK, Deployed, InProcess, until

PASSWORD = "correct-horse"
WRONG = "wrong-donkey"
JAAS = "org.apache.kafka.common.security"


@pytest.fixture(scope="module")
def secure(tmp_path_factory):
    """A connection by SASL and TLS, the broker's mutual TLS address, and its PEM file."""
    need("openssl", *Kafka.programs, *Redis.programs)
    folder = tmp_path_factory.mktemp("secure")
    key, certificate, both = folder / "key.pem", folder / "certificate.pem", folder / "both.pem"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=test -addext".split()  # noqa: SIM905
    files = ["-keyout", key, "-out", certificate]
    subprocess.run([*request, f"subjectAltName=IP:{HOST}", *files], check=True, capture_output=True)
    both.write_text(key.read_text() + certificate.read_text())
    kafka = Kafka(
        folder / "kafka",
        {
            "ssl.keystore.type": "PEM",
            "ssl.keystore.location": both,
            "ssl.truststore.type": "PEM",
            "ssl.truststore.location": certificate,
            "listener.name.mutual.ssl.client.auth": "required",
            "sasl.enabled.mechanisms": "PLAIN,SCRAM-SHA-512",
            "listener.name.secure.plain.sasl.jaas.config": (
                f'{JAAS}.plain.PlainLoginModule required user_ranker="{PASSWORD}";'
            ),
            "listener.name.secure.scram-sha-512.sasl.jaas.config": (
                f"{JAAS}.scram.ScramLoginModule required;"
            ),
        },
        listeners={"SECURE": "SASL_SSL", "MUTUAL": "SSL"},
    )
    redis = Redis(folder / "redis", {"requirepass": PASSWORD, "tls-auth-clients": "no"})
    redis.config |= {
        "tls-port": redis.port("tls"),
        "tls-cert-file": certificate,
        "tls-key-file": key,
    }
    with kafka, redis:
        with topics.admin(Connection(kafka.broker)) as client:
            scram = UserScramCredentialUpsertion("ranker", "SCRAM-SHA-512", PASSWORD)
            client.alter_user_scram_credentials([scram])
        connection = Connection(
            broker=kafka.address("SECURE"),
            redis=f"rediss://:{PASSWORD}@{HOST}:{redis.port('tls')}?ssl_ca_certs={certificate}",
            partitions=2,
            kafka_ca_file=str(certificate),
            kafka_username="ranker",
            kafka_password=PASSWORD,
        )
        yield connection, kafka.address("MUTUAL"), str(both)


@pytest.mark.parametrize("way", ["PLAIN", "SCRAM-SHA-512", "certificate"])
def test_the_service_runs_over_tls_and_logs_no_secret_or_mail(secure, way, prefix, tmp_path):
    connection, mutual, both = secure
    if way == "certificate":
        anonymous = {"kafka_username": None, "kafka_password": None}
        connection = replace(connection, broker=mutual, kafka_cert_file=both, **anonymous)
    else:
        connection = replace(connection, kafka_mechanism=way)
    events = [received(1, subject="Secret merger", body="Hidden figures")]
    with Deployed(replace(connection, prefix=prefix), tmp_path) as system:
        worker = system.worker("--log-level=debug")
        system.feed(*events, received(2, subject="Secret merger", to="Hidden"))
        assert_as_a_clean_run(system, events)
        until(lambda: worker.get("/readyz")[0] == 200)
        status = system.cli("status")
        assert (status.returncode, worker.stop()) == (0, 0)
        said = status.stdout + worker.log.read_text() + repr(connection)
        assert [word for word in (PASSWORD, "merger", "Hidden") if word in said] == []


def test_a_wrong_address_password_or_certificate_is_one_clear_line(secure):
    connection, _, _ = secure
    nowhere = f"{HOST}:{free_port()}"
    mistakes = [
        ("--broker", nowhere, "Cannot connect to Kafka"),
        ("--broker", "no port", "--broker takes host:port"),
        ("--kafka-password", WRONG, "password"),
        ("--kafka-ca-file", "absent.pem", "Cannot read the TLS files"),
        ("--redis", f"redis://:{WRONG}@{nowhere}", "Cannot connect to Redis"),
        ("--redis", connection.redis.replace(PASSWORD, WRONG), "refused the user name or password"),
        ("--redis", f"http://:{WRONG}@{nowhere}", "--redis takes a URL"),
        ("--redis", "", "A broker needs Redis too"),
    ]
    right = [f"--{name.replace('_', '-')}={v}" for name, v in vars(connection).items() if v]
    workers = [
        subprocess.Popen([INBOXRANK, "worker", *right, flag, value], stderr=subprocess.PIPE)
        for flag, value, _ in mistakes
    ]
    for worker, (_, _, words) in zip(workers, mistakes, strict=True):
        (line,) = worker.communicate()[1].decode().splitlines()
        assert worker.returncode == 1 and words in line
        assert PASSWORD not in line and WRONG not in line


def test_a_certificate_from_an_unknown_authority_is_refused(secure):
    connection, _, _ = secure
    with pytest.raises(ServiceError, match="TLS"):
        topics.ensure_topics(replace(connection, kafka_ca_file=None, kafka_tls=True))
    with pytest.raises(ServiceError, match="TLS"):
        InProcess(replace(connection, redis=connection.redis.partition("?")[0]))
