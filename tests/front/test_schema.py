import base64
import json
from pathlib import Path

import pytest
from click.testing import CliRunner
from jsonschema import Draft7Validator

from inboxrank.cli.main import main
from inboxrank.models.contract import schema
from inboxrank.models.contract.events import InvalidEvent
from inboxrank.models.mail.decoding import decode

DOCS = Path(__file__).parents[2] / "docs"
RAW = base64.b64encode(b"Message-ID: <1@x>\r\nFrom: raj@corp.example\r\n\r\nHello").decode()
MAIL = {"type": "received", "id": "<1@x>", "from": "raj@corp.example"}


@pytest.mark.parametrize(
    ("document", "file"),
    [
        ("events", "events.schema.json"),
        ("rankings", "rankings.schema.json"),
        ("verdicts", "verdicts.schema.json"),
        ("asyncapi", "asyncapi.json"),
    ],
)
def test_committed_documents_are_current(document, file):
    printed = CliRunner().invoke(main, ["schema", document]).stdout
    assert json.loads(printed) == json.loads((DOCS / file).read_text()), "run `make docs`"


@pytest.mark.parametrize(
    ("fields", "valid"),
    [
        (MAIL, True),
        (MAIL | {"to": None, "subject": None, "headers": None, "raw": None, "new": 1}, True),
        ({"type": "sent", "raw": RAW}, True),
        ({"type": "sent", "raw": RAW, "id": None}, True),
        ({"type": "sent", "raw": None}, False),
        (MAIL | {"from": None}, False),
        (MAIL | {"to": "ana@corp.example"}, False),
        (MAIL | {"user": "ana"}, False),
        (MAIL | {"user": "an\x1ba@corp.example"}, False),
        (MAIL | {"time": None}, False),
        ({"type": "action", "id": "<1@x>", "action": "done", "until": None}, True),
        ({"type": "action", "id": "<1@x>", "action": "snoozed"}, False),
        ({"type": "action", "id": "<1@x>", "action": "snoozed", "until": None}, False),
        ({"type": "label", "id": "<1@x>", "level": 5}, True),
        ({"type": "label", "id": "<1@x>", "level": 6}, False),
        ({"type": "rule", "sender": "@corp.example", "rule": "vip"}, True),
        ({"type": "rule", "sender": "corp.example", "rule": "vip"}, False),
        ({"type": "profile", "aliases": None, "job_levels": {"raj@corp.example": 0}}, True),
        ({"type": "forget"}, True),
        ({"type": "unknown"}, False),
    ],
)
def test_the_schema_and_the_decoder_agree(fields, valid):
    event = {"user": "ana@corp.example", "time": "2027-01-04T09:12:00+01:00"} | fields
    assert Draft7Validator(schema.event_schema()).is_valid(event) == valid
    if valid:
        decode(json.dumps(event))
    else:
        with pytest.raises(InvalidEvent):
            decode(json.dumps(event))


def test_asyncapi_names_the_topics_and_its_references_resolve():
    document = schema.asyncapi("acme")
    addresses = {channel["address"] for channel in document["channels"].values()}
    assert addresses == {"acme.events", "acme.rankings", "acme.verdicts", "acme.events.dead"}
    for part in document["components"]["schemas"].values():
        Draft7Validator.check_schema(part)

    references = []
    json.loads(json.dumps(document), object_hook=lambda found: references.append(found.get("$ref")))
    for reference in filter(None, references):
        target = document
        for step in reference.split("/")[1:]:
            target = target[step]
