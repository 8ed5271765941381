"""The two stages that know no user, run over a batch of events."""

from collections.abc import Sequence
from typing import NamedTuple

from ..contract.events import Event, Message
from ..mail.reading import Reading, read
from ..meaning.understanding import Meaning, understand


class Mail(NamedTuple):
    reading: Reading
    meaning: Meaning


def read_all(events: Sequence[Event | None]) -> list[Mail | None]:
    """For each event that is a message, what it says."""
    readings = [read(event) for event in events if isinstance(event, Message)]
    mails = map(Mail, readings, understand(readings) if readings else ())
    return [next(mails) if isinstance(event, Message) else None for event in events]
