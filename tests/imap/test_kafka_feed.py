"""What the bridges' events meet on their way to Kafka."""

import json

from kafka import KafkaConsumer
from kafka.admin import ConfigResource

from inboxrank.cli.kafka_feed import publisher
from inboxrank.models.mail.decoding import validate
from inboxrank.streams.client import Client
from inboxrank.streams.connection import Connection
from inboxrank.streams.kafka import topics
from tests.front.conftest import mail

ANA = "ana@corp.example"


def test_a_message_that_is_too_large_is_cut_or_skipped_and_the_rest_go_on(services, prefix, capsys):
    connection = Connection(services.broker, prefix=prefix, partitions=1)
    crowd = [f"{'p' * 200}{n}@corp.example" for n in range(900)]
    events = [
        mail(ANA, 1, body="First"),
        mail(ANA, 2, body="Long", headers={f"X-{n}": "h" * 19_000 for n in range(20)}),
        mail(ANA, 3, to=crowd, cc=crowd),
        mail(ANA, 4, body="Last"),
    ]
    with Client(connection) as client:
        with topics.admin(connection) as admin:
            limit = {"max.message.bytes": "300000"}
            admin.alter_configs([ConfigResource("TOPIC", connection.events_topic, limit)])
        publisher(client)([validate(event) for event in events])

    bodies = {}
    options = {"auto_offset_reset": "earliest", "consumer_timeout_ms": 30_000}
    with KafkaConsumer(
        connection.events_topic, bootstrap_servers=services.broker, **options
    ) as consumer:
        for record in consumer:
            event = json.loads(record.value)
            bodies[event["subject"]] = event.get("body", "")
            if {"Matter 2", "Matter 4"} <= bodies.keys():
                break
    assert bodies == {"Matter 1": "First", "Matter 2": "", "Matter 4": "Last"}
    cut, skipped = capsys.readouterr().err.splitlines()
    assert "<2@corp.example>" in cut and "without its body" in cut
    assert "<3@corp.example>" in skipped and "skipped" in skipped
