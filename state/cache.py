"""The mailboxes that a worker keeps between batches."""

from collections import OrderedDict
from collections.abc import Iterator

from .entry import Entry

# Resident bytes of a mailbox, of each of its pages, and of each stored byte once it is decoded.
MAILBOX_BYTES = 2_000
PAGE_BYTES = 180
DECODED_BYTES = 12_000
GROWTH = 9
SOON = 400
"""A user who is back within this many others is likely to be back again."""


class Cache:
    """Least recently used, within an estimate of bytes.

    An entry is taken out while it is worked on and put back once it is saved, so that a batch
    which fails halfway leaves nothing unsaved here. Most are kept as bytes alone, since decoded
    pages take several times the memory.
    """

    def __init__(self, limit_bytes: int) -> None:
        self.limit_bytes = limit_bytes
        self.bytes = self._puts = 0
        self._entries: OrderedDict[str, tuple[Entry, int]] = OrderedDict()

    def __len__(self) -> int:
        return len(self._entries)

    def __contains__(self, user: str) -> bool:
        return user in self._entries

    def __iter__(self) -> Iterator[Entry]:
        return (entry for entry, _ in self._entries.values())

    def take(self, user: str) -> Entry | None:
        entry, size = self._entries.pop(user, (None, 0))
        self.bytes -= size
        return entry

    def put(self, entry: Entry) -> None:
        self.take(entry.user)
        pages, before, self._puts = entry.pages, entry.cached_at, self._puts + 1
        entry.cached_at = self._puts
        if not (pages.whole or (before and self._puts - before <= SOON)):
            entry.shed()
        size = MAILBOX_BYTES + PAGE_BYTES * len(pages.stored) + pages.size
        if pages.decoded:
            share = len(pages.decoded) / max(len(pages.decoded), len(pages.stored))
            size += DECODED_BYTES + round(GROWTH * pages.size * share)
        self._entries[entry.user] = entry, size
        self.bytes += size
        while self.bytes > self.limit_bytes:
            self.take(next(iter(self._entries)))

    def clear(self) -> None:
        self._entries.clear()
        self.bytes = 0
