"""Bounded tables of rows, spread over pages by key."""

from collections.abc import Callable, Iterator
from types import GenericAlias
from typing import Any, Generic, TypeVar

from msgspec import msgpack

from .pages import Pages

R = TypeVar("R")

SPARED = 3
"""The rows last written to a page are never evicted, so that what follows them finds them."""


class Layout(Generic[R]):
    """Where a table's rows are, and which of them go first when a page is full."""

    def __init__(
        self, name: str, row: type[R], pages: int, rows: int, worth: Callable[[R], Any]
    ) -> None:
        self.names = tuple(f"{name}{number}" for number in range(pages))
        self.decode: Callable[[Any], dict[int, R]] = msgpack.Decoder(
            GenericAlias(dict, (int, row))
        ).decode
        self.rows_in_page, self.worth = rows, worth

    def page_of(self, key: int) -> str:
        return self.names[key % len(self.names)]


class Table(Generic[R]):
    """A row that is changed in place must be `put` again."""

    __slots__ = ("_layout", "_pages")

    def __init__(self, layout: Layout[R], pages: Pages) -> None:
        self._layout, self._pages = layout, pages

    def page(self, key: int) -> dict[int, R]:
        """The rows that share a page with this key, in the order of their last `put`."""
        names = self._layout.names
        name = names[key % len(names)]
        return self._pages.decoded.get(name) or self._pages.get(name, self._layout.decode, dict)

    def get(self, key: int) -> R | None:
        return self.page(key).get(key)

    def put(self, key: int, row: R) -> None:
        layout, page = self._layout, self.page(key)
        page.pop(key, None)
        page[key] = row
        if len(page) > layout.rows_in_page:
            del page[min(list(page)[:-SPARED], key=lambda key: layout.worth(page[key]))]
        self._pages.put(layout.page_of(key), page)

    def drop(self, key: int) -> None:
        page = self.page(key)
        if page.pop(key, None) is not None:
            self._pages.put(self._layout.page_of(key), page)

    def items(self) -> Iterator[tuple[int, R]]:
        """This needs every page."""
        for number in range(len(self._layout.names)):
            yield from self.page(number).items()


class Single(Generic[R]):
    """A page that is one row."""

    def __init__(self, name: str, row: type[R], new: Callable[[], R] | None = None) -> None:
        self.name, self._decode, self._new = name, msgpack.Decoder(row).decode, new or row

    def get(self, pages: Pages) -> R:
        return pages.get(self.name, self._decode, self._new)

    def put(self, pages: Pages, row: R) -> None:
        pages.put(self.name, row)
