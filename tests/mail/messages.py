"""Readings of invented messages, given as a producer's fields or as RFC 5322."""

from inboxrank.models.contract.events import encode
from inboxrank.models.mail.decoding import decode, validate
from inboxrank.models.mail.mime import parse
from inboxrank.models.mail.reading import read
from tests.sources.letters import ANA, RAJ, START

USUAL = {"type": "received", "user": ANA, "time": START}


def reading(subject="Budget", body="", sender=RAJ, **fields):
    given = {"id": "<1@x>", "from": sender, "to": [ANA], "subject": subject, "body": body}
    return read(validate(USUAL | given | fields))


def parsed(raw):
    """It goes through JSON, as it does in `convert` and on the way to a worker."""
    fields = parse(raw.encode() if isinstance(raw, str) else raw).fields
    return read(decode(encode(validate(USUAL | fields))))


def multipart(*parts, kind="mixed", headers=f"From: {RAJ}\nSubject: Budget"):
    """Each part is its type, perhaps with further headers, and its content."""
    inner = "".join(f"--edge\nContent-Type: {head}\n\n{content}\n" for head, content in parts)
    return f"{headers}\nContent-Type: multipart/{kind}; boundary=edge\n\n{inner}--edge--\n"
