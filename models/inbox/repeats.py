"""Which events a user has already had."""

from ..contract.events import Event, Message, encode
from ..mail.words import digest
from ..tables.pages import Pages

PAGES = tuple(f"seen{number}" for number in range(64))
IN_PAGE = 4_000
WIDTH = 7
"""With the page's number, this many bytes hold all but one bit of an identity."""


def identity(event: Event) -> int:
    """A message is known by its id, and anything else by all that it says."""
    if isinstance(event, Message):
        return digest(f"{event.type} {event.id.strip('<>')}")
    return digest(encode(event).decode())


def page_of(key: int) -> str:
    return PAGES[key % len(PAGES)]


def remember(pages: Pages, key: int) -> bool:
    """Note an identity, and say whether it was new. The earliest noted are let go."""
    name, mark = page_of(key), (key >> 7).to_bytes(WIDTH)
    seen = pages.read(name)
    if mark in seen:
        return False
    pages.write(name, seen[WIDTH * (1 - IN_PAGE) :] + mark)
    return True
