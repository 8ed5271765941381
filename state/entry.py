"""A user as read from a store, and the write that brings the store up to date."""

import secrets
from functools import partial
from typing import Literal, NamedTuple

from msgspec import DecodeError

from ..models.inbox.clock import HEAD
from ..models.mailbox import Mailbox
from ..models.settings import Settings
from ..models.tables.pages import Pages
from . import codec
from .codec import Header
from .errors import Unreadable


def new_revision() -> bytes:
    """Random rather than counted, so none comes again after a forget or a rollback."""
    return secrets.token_hex(8).encode()


class Stored(NamedTuple):
    """Some of a user's pages, as of one instant."""

    revision: bytes | None
    born: bytes | None
    """The user's first revision. None while nothing is stored."""
    header: bytes | None
    pages: dict[str, bytes]
    whole: bool
    format_1: tuple[list[bytes], bytes | None] | None = None
    """The log and the model of a user who is not migrated yet."""


class Write(NamedTuple):
    user: str
    read: bytes
    """The write is refused unless this is still the user's revision."""
    mode: Literal["keep", "erase", "put"]
    revision: bytes = b""
    header: bytes = b""
    pages: dict[str, bytes] | None = None
    """An empty one is deleted."""


def _no_pages(user: str) -> Pages:
    return Pages(whole=False, damaged=partial(Unreadable, user))


class Entry:
    """The pages of one revision that have been read so far, and the changes made to them."""

    __slots__ = (
        "_box", "_header", "_settings", "_unsaved", "born", "cached_at", "header", "pages",
        "revision", "user",
    )  # fmt: skip

    def __init__(self, user: str, settings: Settings) -> None:
        self.user, self._settings = user, settings
        self.revision: bytes | None = None
        self.born: bytes | None = None
        self.cached_at: int | None = None
        """How many entries the cache had been given when it last got this one."""
        self.pages = _no_pages(user)
        self.header = Header()
        self._header: bytes | None = None
        self._box: Mailbox | None = None
        self._unsaved: dict[str, bytes] = {}

    @property
    def box(self) -> Mailbox:
        """Raises `Missing` or `Unreadable`, like any use of the mailbox."""
        if self._box is None:
            if self.born and not (
                self._header and self.pages.stored.get(HEAD.name, not self.pages.whole)
            ):
                raise Unreadable(self.user)
            self._box = Mailbox(self.user, self._settings, self.pages)
        return self._box

    def absorb(self, stored: Stored) -> bool:
        """Take more pages. False if the user has changed meanwhile, so that only these are held."""
        same = stored.revision == self.revision and bool(stored.revision)
        if not same:
            self.revision, self.born, self._header = stored.revision, stored.born, stored.header
            self.pages = _no_pages(self.user)
            self._unsaved = {}
            if stored.format_1:
                from .migrations.format_1 import migrate

                self._unsaved = migrate(self.user, *stored.format_1, self._settings)
                self.pages.supply(self._unsaved, whole=True)
            self.roll_back()
        self.pages.supply(stored.pages, stored.whole)
        return same

    def checkpoint(self) -> None:
        """Keep what was done so far, even if what follows is rolled back."""
        self._unsaved |= self.pages.changes()
        if self._header or not self.born:
            self._header = codec.encode(self.header)

    def roll_back(self) -> None:
        self.shed()
        try:
            self.header = codec.decode_header(self._header) if self._header else Header()
        except DecodeError:
            self.header, self._header = Header(), None

    def shed(self) -> None:
        """Keep only the bytes as of the last checkpoint, which take a fraction of the memory."""
        self.pages.roll_back()
        self._box = None

    def stage(self, changed: bool, forgotten: bool = False) -> Write:
        """The write for `Store.save`. The entry then stands as if it had passed."""
        read = self.revision or b""
        if forgotten or not (self.born or changed):
            self.revision = self.born = None
            return Write(self.user, read, "erase")
        if not (changed or self._unsaved):
            return Write(self.user, read, "keep")
        self.checkpoint()
        pages, self._unsaved = self._unsaved, {}
        self.pages.saved(pages)
        self.revision = new_revision()
        self.born = self.born or self.revision
        return Write(self.user, read, "put", self.revision, self._header or b"", pages)
