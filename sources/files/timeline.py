"""Mail put in time order without being held in memory."""

import tempfile
import weakref
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from io import BufferedRandom
from operator import attrgetter
from typing import Any, cast

import msgspec

from ...models.contract.events import Event
from ...models.mail.decoding import validate


@dataclass(slots=True)
class Entry:
    """An event whose bulky fields are on disk."""

    time: datetime
    stamp: float
    offset: int
    size: int
    type: str = "received"
    user: str = ""


class Timeline:
    """Fields wait in a temporary file that has no name and that only this process can read."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile(buffering=1 << 18)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._size = 0
        self._entries: list[Entry] = []
        self._profiles: dict[str, dict[str, Any]] = {}

    def put(self, fields: dict[str, Any], time: datetime) -> Entry:
        """Store fields. They become an event only if their entry is then added."""
        size = self._file.write(msgspec.msgpack.encode(fields))
        self._size += size
        return Entry(time, time.timestamp(), self._size - size, size)

    def add(self, entry: Entry, kind: str, user: str) -> None:
        entry.type, entry.user = kind, user
        self._entries.append(entry)

    def introduce(self, user: str, profile: dict[str, Any]) -> None:
        """Put a profile before the user's first event."""
        self._profiles[user] = profile

    def cut(self, since: datetime | None, until: datetime | None) -> None:
        """Keep this period alone, and sort it."""
        low = since.timestamp() if since else 0
        high = until.timestamp() if until else float("inf")
        kept = (entry for entry in self._entries if low <= entry.stamp < high)
        self._entries = sorted(kept, key=attrgetter("stamp"))

    def __len__(self) -> int:
        return len(self._entries) + len({entry.user for entry in self._entries})

    def __iter__(self) -> Iterator[Event]:
        introduced: set[str] = set()
        self._file.flush()
        unbuffered = cast(BufferedRandom, self._file).raw  # the entries are not in the file's order
        for entry in self._entries:
            common = {"user": entry.user, "time": entry.time}
            if entry.user not in introduced:
                introduced.add(entry.user)
                yield validate({**self._profiles[entry.user], **common, "type": "profile"})
            unbuffered.seek(entry.offset)
            fields = msgspec.msgpack.decode(unbuffered.read(entry.size))
            fields.update(common, type=entry.type)
            yield validate(fields)
