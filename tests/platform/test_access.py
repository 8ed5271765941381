"""ACLs and OAUTHBEARER."""

import json
import threading
import time
from base64 import b64encode
from contextlib import closing
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs

import pytest

from inboxrank.streams.client import Client, ServiceError
from inboxrank.streams.connection import Connection
from inboxrank.streams.kafka import oauth, topics
from scripts.servers import HOST
from tests.service.mail import ANA, assert_as_a_clean_run, received
from tests.service.systems import until

from .conftest import SESSION_SECONDS, flags, status, token
from .test_limits import long_list

LIST = long_list(ANA, 10).value


@pytest.fixture
def provider(prefix):
    """A token endpoint that knows one client. Its tokens are valid for `seconds`."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            form = self.rfile.read(int(self.headers["Content-Length"])).decode()
            server.asked.append(parse_qs(form))
            known = self.headers["Authorization"] == f"Basic {b64encode(b'app:s%3At').decode()}"
            self.send_response(server.status if known else 401)
            self.end_headers()
            granted = token(f"{prefix}-service", server.seconds)
            self.wfile.write(
                json.dumps({"access_token": granted, "expires_in": server.seconds}).encode()
            )

        def log_message(self, *_):
            pass

    with HTTPServer((HOST, 0), Handler) as server:
        server.asked, server.seconds, server.status = [], SESSION_SECONDS, 200
        server.fields = {
            "kafka_token_url": f"http://{HOST}:{server.server_port}/token",
            "kafka_username": "app",
            "kafka_password": "s:t",
            "kafka_token_scope": "kafka",
            "kafka_token_extensions": "logicalCluster=lkc-1,identityPoolId=pool-2",
        }
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        yield server
        server.shutdown()


def test_a_worker_with_the_documented_rights_outlives_its_tokens(hosted, system, provider):
    hosted.allow("service", "TOPIC", "", "READ", "WRITE")
    hosted.allow("service", "GROUP", "", "READ")
    connection = hosted.user("service", "BRIEF", **provider.fields)
    worker = system.worker(*flags(connection), "--log-level=debug")
    system.feed(received(1))

    provider.status, asked = 503, len(provider.asked)
    until(lambda: len(provider.asked) > asked + 3)
    provider.status = 200
    system.feed(received(2))
    assert_as_a_clean_run(system, [received(1), received(2)])
    assert provider.asked[0] == {"grant_type": ["client_credentials"], "scope": ["kafka"]}

    assert "does not show the settings" in status(connection)
    assert worker.stop() == 0 and not worker.said("inboxrank.streams.kafka.transport")
    assert not worker.said(token("")[:20]) and not worker.said("s:t")


def test_a_producer_that_may_only_write_and_a_subscriber_that_may_only_read(hosted, system):
    hosted.allow("producer", "TOPIC", "events", "WRITE")
    hosted.allow("subscriber", "TOPIC", "rankings", "READ")
    system.producer.send(system.connection.rankings_topic, LIST, ANA.encode()).get()
    event = json.loads(received(1))
    with Client(hosted.user("producer")) as producer, Client(hosted.user("subscriber")) as reader:
        producer.publish(event)
        assert system.lag() == 1
        with closing(reader.subscribe(ANA)) as updates:
            assert next(updates).record == LIST
        assert list(reader.lists()) == [ANA]

        began = time.monotonic()
        with pytest.raises(ServiceError, match=r"may not read|Authorization"):
            producer.lists()
        with pytest.raises(ServiceError, match="Authorization"):
            reader.publish(event)
        assert time.monotonic() - began < 15, "a refusal waits for no timeout"
    with pytest.raises(ServiceError, match=r"neither see nor create .*\.rankings"):
        topics.ensure_topics(hosted.user("producer"))


def test_a_token_is_used_again_until_half_of_its_life_is_over(hosted, provider, monkeypatch):
    provider.seconds = 600
    tokens, now = oauth.tokens(hosted.user("service", **provider.fields)), time.monotonic()
    for later, fetched in (0, 1), (290, 1), (310, 2):
        monkeypatch.setattr(oauth.time, "monotonic", lambda later=later: now + later)
        tokens.token()
        assert len(provider.asked) == fetched
    assert tokens.extensions() == {"logicalCluster": "lkc-1", "identityPoolId": "pool-2"}


def test_a_token_that_cannot_be_had_or_is_refused_is_one_clear_line(hosted, provider):
    endpoint = hosted.user("service", **provider.fields)
    mistakes = {
        "status 401": replace(endpoint, kafka_password="wrong"),
        "exited with status 1": hosted.user("", kafka_token_command="false"),
        "FileNotFoundError": hosted.user("", kafka_token_command="./absent"),
        "not one word": hosted.user("", kafka_token_command="echo please sign in"),
        "(refused|and) the token": hosted.user(
            "", kafka_token_command=f"echo {token('late', -60)}"
        ),
    }
    for words, connection in mistakes.items():
        with pytest.raises(ServiceError, match=words):
            Client(connection)


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"kafka_mechanism": "OAUTHBEARER"}, "takes either"),
        ({"kafka_token_command": "a", "kafka_token_url": "https://id.example"}, "takes either"),
        ({"kafka_token_command": "echo 'a"}, "open quote"),
        ({"kafka_token_command": "a", "kafka_token_extensions": "a=\x01"}, "name=value"),
        ({"kafka_token_url": "https://id.example"}, "needs --kafka-username"),
        (
            {"kafka_token_url": "http://id.example", "kafka_username": "a", "kafka_password": "b"},
            "takes an https",
        ),
    ],
)
def test_token_settings_are_checked_before_anything_is_sent(fields, words):
    with pytest.raises(ServiceError, match=words):
        Connection(**fields)
