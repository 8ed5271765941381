"""The personal graph as it is stored: its packed edges, and a log of the mail since.

An event only adds to the log. The trainer and MOSR read the whole.
"""

from msgspec import field, msgpack

from ..settings import DAY, Settings
from ..tables.pages import Pages
from ..tables.rows import Row
from ..tables.table import Single
from .edges import Edges, PackedEdges

Entry = tuple[str, list[str], int]
"""A sender, the recipients and the day."""

IN_PAGE = 60
LEAST_PAGES = 24
"""The log is packed once it is this long, and about as large as the packed edges."""


class Log(Row):
    entries: list[Entry] = field(default_factory=list)
    addresses: int = 0
    full_pages: int = 0
    packed_edges: int = 0
    oldest_day: int = 0


LOG = Single("log", Log)
PACKED = Single("edges", PackedEdges)
_decode_page = msgpack.Decoder(list[Entry]).decode


class Graph:
    def __init__(self, me: str, pages: Pages, settings: Settings) -> None:
        self._me, self._pages, self._settings = me, pages, settings
        self._edges: Edges | None = None

    @property
    def edges(self) -> Edges:
        if self._edges is None:
            pages, log = self._pages, LOG.get(self._pages)
            full = [pages.get(f"log{n}", _decode_page, list) for n in range(log.full_pages)]
            edges = Edges(self._me, PACKED.get(pages), self._settings)
            edges.age(log.oldest_day)
            for entries in (*full, log.entries):
                for entry in entries:
                    edges.add(*entry)
            self._edges = edges
        return self._edges

    def add(self, sender: str, recipients: list[str], time: float) -> None:
        log, entry = LOG.get(self._pages), (sender, recipients, int(time // DAY))
        if self._edges:
            self._edges.add(*entry)
        log.entries.append(entry)
        log.addresses += 1 + len(recipients)
        if log.addresses >= IN_PAGE:
            self._pages.put(f"log{log.full_pages}", log.entries)
            log.entries, log.addresses, log.full_pages = [], 0, log.full_pages + 1
            if log.full_pages >= max(LEAST_PAGES, log.packed_edges // (4 * IN_PAGE)):
                self._pack(log)
        LOG.put(self._pages, log)

    def age(self, clock: float) -> None:
        log = LOG.get(self._pages)
        log.oldest_day = int(clock // DAY - self._settings.edge_days)
        LOG.put(self._pages, log)
        if self._edges:
            self._edges.age(log.oldest_day)

    def _pack(self, log: Log) -> None:
        packed = self.edges.pack()
        PACKED.put(self._pages, packed)
        for number in range(log.full_pages):
            self._pages.drop(f"log{number}")
        log.full_pages, log.packed_edges, self._edges = 0, len(packed.keys) // 8, None
