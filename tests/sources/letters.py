"""Invented messages and mail stores."""

from datetime import UTC, datetime, timedelta
from email.message import EmailMessage
from email.utils import format_datetime

ANA, RAJ, MEI = "ana@corp.example", "raj@corp.example", "mei@corp.example"
START = datetime(2024, 5, 6, 9, tzinfo=UTC)


def compose(name, sender=RAJ, to=ANA, hours=0, body="Can you confirm?", start=START, **headers):
    """A message whose id is `<name@corp.example>`. Underscores in a header's name are hyphens."""
    message = EmailMessage()
    usual = {
        "Message_ID": id_of(name),
        "From": sender,
        "To": to,
        "Subject": f"About {name}",
        "Date": format_datetime(start + timedelta(hours=hours)),
    }
    for header, value in (usual | headers).items():
        if value is not None:
            message[header.replace("_", "-")] = value
    message.set_content(body)
    return message


def letter(*args, **kwargs):
    return compose(*args, **kwargs).as_bytes()


def id_of(name):
    return f"<{name}@corp.example>"


def mbox(*messages):
    envelope = b"From MAILER-DAEMON Mon May  6 09:00:00 2024\n"
    return b"".join(envelope + raw.replace(b"\nFrom ", b"\n>From ") + b"\n" for raw in messages)


def write(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)
    return root


def story(events):
    """Each event about a message in two words, such as `received budget` or `opened budget`."""
    return [
        f"{getattr(event, 'action', event.type)} {event.id[1:].partition('@')[0]}"
        for event in events
        if hasattr(event, "id")
    ]
