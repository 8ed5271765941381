"""Bounded tables of rows, spread over pages by key."""

from collections.abc import Callable, Iterator
from typing import Any, Generic, TypeVar

from msgspec import DecodeError, msgpack

from .pages import Pages, Rows

R = TypeVar("R")

SPARED = 3
"""The rows last written to a page are never evicted, so that what follows them finds them."""
_decode_rows = msgpack.Decoder(dict[int, bytes]).decode


def _decode_page(data: bytes) -> Rows:
    return Rows(_decode_rows(data))


class Layout(Generic[R]):
    """Where a table's rows are, and which of them go first when a page is full.

    A page may hold an eighth more than `rows`, since choosing among them means decoding them all.
    """

    def __init__(
        self, name: str, row: type[R], pages: int, rows: int, worth: Callable[[R], Any]
    ) -> None:
        self.names = tuple(f"{name}{number}" for number in range(pages))
        self.decode: Callable[[Any], R] = msgpack.Decoder(row).decode
        self.rows_in_page, self.most, self.worth = rows, rows + rows // 8, worth

    def page_of(self, key: int) -> str:
        return self.names[key % len(self.names)]


class Table(Generic[R]):
    """A row that is changed in place must be `put` again, before the next `Pages.changes`."""

    __slots__ = ("_layout", "_names", "_pages")

    def __init__(self, layout: Layout[R], pages: Pages) -> None:
        self._layout, self._names, self._pages = layout, layout.names, pages

    def page(self, key: int) -> Rows:
        """The rows that share a page with this key, in the order of their last `put`."""
        name = self._names[key % len(self._names)]
        return self._pages.decoded.get(name) or self._pages.get(name, _decode_page, Rows)

    def get(self, key: int) -> R | None:
        page = self.page(key)
        row = page.get(key)
        return self._decoded(page, key, row) if type(row) is bytes else row

    def put(self, key: int, row: R, bounded: bool = True) -> None:
        """A page that was filled past its bound comes back to it a few rows at a time."""
        layout, page = self._layout, self.page(key)
        page.pop(key, None)
        page[key] = row
        if bounded and len(page) > layout.most:
            rows = dict(self.neighbours(key)[:-SPARED])
            by_worth = sorted(rows, key=lambda key: layout.worth(rows[key]))
            for old in by_worth[: layout.most + 1 - layout.rows_in_page]:
                del page[old]
        self._pages.put(self._names[key % len(self._names)], page)

    def drop(self, key: int) -> None:
        page = self.page(key)
        if page.pop(key, None) is not None:
            self._pages.put(self._layout.page_of(key), page)

    def neighbours(self, key: int) -> list[tuple[int, R]]:
        """The key's `page`, decoded."""
        page = self.page(key)
        return [
            (key, self._decoded(page, key, row) if type(row) is bytes else row)
            for key, row in page.items()
        ]

    def items(self) -> Iterator[tuple[int, R]]:
        """This needs every page."""
        for number in range(len(self._names)):
            yield from self.neighbours(number)

    def _decoded(self, page: Rows, key: int, data: bytes) -> R:
        try:
            row = page[key] = self._layout.decode(data)
        except DecodeError:
            raise self._pages.damaged() from None
        return row


class Single(Generic[R]):
    """A page that is one row."""

    def __init__(self, name: str, row: type[R], new: Callable[[], R] | None = None) -> None:
        self.name, self._decode, self._new = name, msgpack.Decoder(row).decode, new or row

    def get(self, pages: Pages) -> R:
        return pages.get(self.name, self._decode, self._new)

    def put(self, pages: Pages, row: R) -> None:
        pages.put(self.name, row)
