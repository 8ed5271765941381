"""The examples of docs/integration.md, as they stand, and verdicts on Kafka."""

import asyncio
import json
import subprocess
import sys
from contextlib import closing
from itertools import islice

from jsonschema import Draft7Validator

from inboxrank.models.contract.schema import verdict_schema
from inboxrank.streams.client import Client
from inboxrank.streams.kafka import topics
from inboxrank.streams.kafka.publisher import KafkaPublisher
from inboxrank.streams.kafka.records import Output
from scripts.servers import kafka_jars
from tests.front.test_docs import ROOT, blocks
from tests.service.mail import ANA, BEN, received, sent


def examples(wanted):
    found = blocks(ROOT / "docs/integration.md", "guide")
    return "\n".join(text for language, _, text in found if language == wanted)


def test_the_guide_runs(system, tmp_path):
    """It also ends with a subscription still open, which must not keep Python from exiting."""
    system.worker("--verdicts")
    source = tmp_path / "Deliver.java"
    source.write_text(examples("java"))
    java = ["java", "-Dfile.encoding=UTF-8", "-XX:TieredStopAtLevel=1", "-cp", f"{kafka_jars()}/*"]
    java.append("-Dorg.slf4j.simpleLogger.defaultLogLevel=warn")
    for command in [*java, source], [sys.executable, "-c", examples("python")]:
        subprocess.run(command, env=system.environment, check=True, timeout=90)
    system.settle()
    ((user, ranking),) = system.lists().items()
    assert (user, system.dead) == ("mei@corp.example", [])
    assert [(one["ref"], one["subject"]) for one in ranking["items"]] == [
        ("row-8813", "Café order")
    ]


def test_each_received_message_has_a_verdict_though_the_worker_dies(hosted, system):
    hosted.allow("labeller", "TOPIC", "verdicts", "READ")
    own = {"ref": "r", "need": "task", "due": "2025-03-07", "category": "notice"}
    system.publish([received(1), sent(2), received(3, **own), received(4, BEN)])
    flags = "--verdicts", "--session-seconds=1"
    assert system.worker(*flags, fault="SIGKILL:after:save").wait() < 0
    system.worker(*flags)
    system.feed(received(5))

    with Client(hosted.user("labeller")) as client, closing(client.verdicts(ANA)) as verdicts:
        seen = {}
        while "<5@x>" not in seen:
            verdict = next(verdicts).model_dump(mode="json")
            Draft7Validator(verdict_schema()).validate(verdict)
            seen[verdict["id"]] = verdict
    assert list(seen) == ["<1@x>", "<3@x>", "<5@x>"]
    assert own.items() <= seen["<3@x>"].items()


def test_a_group_of_readers_goes_on_where_it_left_off(hosted):
    def announce(*numbers):
        async def main():
            publisher = KafkaPublisher(hosted.operator)
            await publisher.announce([Output(ANA, verdict(number)) for number in numbers])
            await publisher.close()

        asyncio.run(main())

    def verdict(number):
        fields = dict.fromkeys(["ref", "need", "due"]) | {"level": 1, "probability": 0}
        about = {"user": ANA, "id": str(number), "thread": "", "category": "bulk", "reasons": []}
        return json.dumps(fields | about).encode()

    topics.ensure_topics(hosted.operator, verdicts=True)
    announce(1, 2)
    with Client(hosted.operator) as client:
        with closing(client.verdicts(group=hosted.prefix)) as first:
            assert [one.id for one in islice(first, 2)] == ["1", "2"]
            announce(3)
            assert next(first).id == "3"
        with closing(client.verdicts(group=hosted.prefix)) as second:
            assert next(second).id == "3", "it was in hand, and so not yet handled"
