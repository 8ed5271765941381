"""JSON Schema and AsyncAPI, generated from the models."""

from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from .events import EVENT
from .ranking import Ranking
from .verdict import Verdict

Document = dict[str, Any]
DRAFT = "http://json-schema.org/draft-07/schema#"
RAW = {
    "description": "A base64 RFC 5322 message. Fields given beside it replace its own.",
    "type": "string",
    "contentEncoding": "base64",
}
DEAD_HEADERS = {
    "reason": "Why the event was rejected. It names the field.",
    "partition": "The event's partition, in decimal.",
    "offset": "The event's offset, in decimal.",
    "truncated": "`true` if Kafka would not take it whole. Otherwise absent.",
}


class Portable(GenerateJsonSchema):
    """Keeps to what draft 7 validators in any language read, which is what AsyncAPI needs."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def str_schema(self, schema: core_schema.StringSchema) -> JsonSchemaValue:
        result = super().str_schema(schema)
        if "pattern" in result:
            result["pattern"] = result["pattern"].replace(r"\p{C}", r"\x00-\x1f\x7f-\x9f")
        return result

    def tagged_union_schema(self, schema: core_schema.TaggedUnionSchema) -> JsonSchemaValue:
        return {"oneOf": super().tagged_union_schema(schema)["oneOf"]}


def event_schema() -> Document:
    """What a producer may write to `mail.events`."""
    return _standalone("Event", *_events("#/definitions/{model}"))


def ranking_schema() -> Document:
    """What a subscriber reads from `mail.rankings`."""
    return _standalone("Ranking", *_output(Ranking, "#/definitions/{model}"))


def verdict_schema() -> Document:
    """What a subscriber reads from `mail.verdicts`."""
    return _standalone("Verdict", *_output(Verdict, "#/definitions/{model}"))


def components() -> Document:
    """Every model by name, as AsyncAPI and OpenAPI keep them."""
    references = "#/components/schemas/{model}"
    roots = {
        "Event": _events(references),
        "Ranking": _output(Ranking, references),
        "Verdict": _output(Verdict, references),
    }
    models: Document = {}
    for name, (root, parts) in roots.items():
        models |= {name: root, **parts}
    return models


def asyncapi(prefix: str = "mail") -> Document:
    """The service's public topics, as an AsyncAPI 3 document."""
    key = {"kafka": {"key": {"type": "string", "description": "The user's address."}}}
    headers = {name: {"type": "string", "description": text} for name, text in DEAD_HEADERS.items()}
    topics = {
        "events": (
            "receive",
            "Mail, and what users do with it.",
            {"payload": {"$ref": "#/components/schemas/Event"}},
        ),
        "rankings": (
            "send",
            "Each user's whole current list. Compacted. A null value means the user is erased.",
            {"payload": {"oneOf": [{"$ref": "#/components/schemas/Ranking"}, {"type": "null"}]}},
        ),
        "verdicts": (
            "send",
            "One for each received message, at least once, from workers run with `--verdicts`.",
            {"payload": {"$ref": "#/components/schemas/Verdict"}},
        ),
        "events.dead": (
            "send",
            "Rejected events, with the key and value as they came.",
            {
                "contentType": "application/octet-stream",
                "headers": {"type": "object", "properties": headers},
            },
        ),
    }
    channels, operations = {}, {}
    for topic, (action, description, message) in topics.items():
        name = topic.rpartition(".")[2]
        channels[name] = {
            "address": f"{prefix}.{topic}",
            "description": description,
            "messages": {name: message | {"bindings": key}},
        }
        operations[f"{action}_{name}"] = {
            "action": action,
            "channel": {"$ref": f"#/channels/{name}"},
        }
    return {
        "asyncapi": "3.0.0",
        "info": {"title": "inboxrank", "version": "1"},
        "defaultContentType": "application/json",
        "channels": channels,
        "operations": operations,
        "components": {"schemas": components()},
    }


def _standalone(title: str, root: Document, parts: Document) -> Document:
    return {"$schema": DRAFT, "title": title, **root, "definitions": parts}


def _output(model: type[BaseModel], references: str) -> tuple[Document, Document]:
    root = model.model_json_schema(
        ref_template=references, schema_generator=Portable, mode="serialization"
    )
    return root, root.pop("$defs", {})


def _events(references: str) -> tuple[Document, Document]:
    """The models' schema, with the rules that their validators add."""
    root = EVENT.json_schema(ref_template=references, schema_generator=Portable)
    parts = root.pop("$defs")

    message = parts["Message"]
    message["properties"]["raw"] = dict(RAW)
    own = [name for name in message["required"] if name not in ("type", "user", "time")]
    message["required"] = [name for name in message["required"] if name not in own]
    message["anyOf"] = [_given(*own), _given("raw")]

    parts["Action"]["if"] = {"properties": {"action": {"const": "snoozed"}}}
    parts["Action"]["then"] = _given("until")

    for part in parts.values():
        for name, field in part["properties"].items():
            if name not in part["required"] and "type" in field:
                field["type"] = [field["type"], "null"]
    return root, parts


def _given(*names: str) -> Document:
    return {"required": list(names), "properties": {name: {"type": "string"} for name in names}}
