"""What goes into and comes out of a batch, whether or not there is a broker."""

from collections.abc import Sequence
from typing import Protocol

from msgspec import Struct

from ...models.contract.events import Event, InvalidEvent, encode
from ...models.inbox.intake import Mail, read_all
from ...models.mail.decoding import decode
from ..runtime.logs import blame


class Record(Struct, gc=False):
    """An input and its place. An embedded run is a partition of its own, with a negative number."""

    partition: int
    offset: int
    millis: int
    key: bytes | None
    value: bytes | Event | None
    gap: int = 0
    """Offsets just before this one that are known to hold no event."""
    event: Event | None = None
    reason: str | None = None
    """Why it is rejected."""
    mail: Mail | None = None
    repeat: bool = False
    """It is a `forget` that was carried out before."""

    def decode(self) -> None:
        if not isinstance(self.value, bytes | None):
            self.event = self.value
            return
        try:
            self.event = decode(self.value or b"")
        except InvalidEvent as error:
            self.reason = str(error)
        except Exception as error:
            self.reason = f"event: decoding failed ({type(error).__name__})"

    @property
    def data(self) -> bytes | None:
        return self.value if isinstance(self.value, bytes | None) else encode(self.value)


def read_records(records: Sequence[Record]) -> None:
    """Decode, read and understand a batch. A record that cannot be is given a reason."""
    for record in records:
        record.decode()
    _read(records)


def _read(records: Sequence[Record]) -> None:
    try:
        for record, mail in zip(records, read_all([r.event for r in records]), strict=True):
            record.mail = mail
    except Exception as error:
        if len(records) == 1:
            records[0].event, records[0].reason = None, f"reading failed: {blame(error)}"
        else:
            _read(records[: len(records) // 2])
            _read(records[len(records) // 2 :])


class Output(Struct, gc=False):
    """A user's list as JSON, or None for a tombstone."""

    user: str
    value: bytes | None
    offset: int = 0
    """The input that it follows, where each input gets a list."""


class Publisher(Protocol):
    """Each method returns only once all that it was given is delivered."""

    async def reject(self, records: Sequence[Record]) -> None: ...

    async def publish(self, outputs: Sequence[Output], to_train: Sequence[str]) -> None: ...

    async def announce(self, verdicts: Sequence[Output]) -> None: ...

    async def inject(self, events: Sequence[tuple[Event, int | None]]) -> None:
        """Add events to the input, each in a partition or else in its user's."""
        ...
