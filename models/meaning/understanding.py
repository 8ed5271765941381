"""The understanding stage: what a batch of messages ask, promise and settle."""

from collections.abc import Sequence
from datetime import date
from typing import Literal

from msgspec import Struct

from ..contract.events import Need
from ..mail.reading import Reading


class Claim(Struct, frozen=True):
    """A sentence that may hold a need."""

    chance: float
    need: Need
    sentence: str
    addressee: tuple[str, ...] = ()
    """Lower-case words that may name whom it is put to: those of its own vocative ("Tom, can
    you", "could you, Tom?", "@tom"), or else of the nearest one before it, or of the greeting."""


class Meaning(Struct, kw_only=True):
    """Each float is a chance, from 0 to 1, and over a half means yes."""

    category: Literal["person", "bulk", "notice", "automatic"] = "person"
    """From the text and the headers. `automatic` is an out-of-office or a ticket's receipt."""
    human: float = 1.0
    """That a person wrote it, pitch or not."""
    cold: float = 0.0
    """That it is an unasked pitch, given that a person wrote it."""
    request: float = 0.0
    """That the message as a whole wants something of a reader. For a notice, that it is a task."""
    requests: list[Claim] = []
    """Up to three, likeliest first. There is at least one if `request` is over 0.1."""
    promise: Claim | None = None
    """The likeliest, if its chance is over 0.1."""
    done: float = 0.0
    holding: float = 0.0
    withdraws: float = 0.0
    thanks: float = 0.0
    """That it does nothing but thank or acknowledge."""


def understand(readings: Sequence[Reading]) -> list[Meaning]:
    """A message's meaning does not depend on the others in its batch."""
    from ..mail.text import Text

    texts = [Text(reading.text) for reading in readings]
    return [
        Meaning(
            request=0.8 * text.asks,
            requests=[Claim(0.8, "answer", text.own[:200])] * text.asks,
            thanks=0.8 * text.courtesy,
        )
        for text in texts
    ]


def deadline(reading: Reading, claim: Claim, today: date, zone: str) -> date | None:
    """The day by which a claim is due, given the message's date in the user's zone, if known."""
    return None
