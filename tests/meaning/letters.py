"""Invented mail for these tests. None of it is in the training text."""

from inboxrank.models.contract.events import Message
from inboxrank.models.mail.reading import read
from inboxrank.models.meaning.understanding import understand


def reading(body, subject="Harbour job", sender="Tom Hale <tom.hale@corp.example>", **fields):
    event = {
        "type": "received",
        "user": "ana@corp.example",
        "time": "2026-11-10T09:00:00Z",
        "id": "<one@corp.example>",
        "from": sender,
        "to": ["ana@corp.example"],
        "subject": subject,
        "body": body,
    }
    return read(Message.model_validate(event | fields))


def meaning(body, subject="Harbour job", **fields):
    return understand([reading(body, subject, **fields)])[0]
