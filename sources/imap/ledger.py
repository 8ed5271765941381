"""What the bridge has published and marked, kept so that it can resume."""

import sqlite3
from pathlib import Path
from typing import Literal

import msgspec
from xxhash import xxh3_64_hexdigest

from ..files.tally import SourceError
from .account import Account

FORMAT = 1
MarkState = Literal["changing", "set", "cleared"]
"""`changing`: the server may or may not have it. `cleared`: the user took it off."""


class Folder(msgspec.Struct):
    validity: int = 0
    ids: dict[int, str] = {}
    """UID to message id, which is empty for what is not to be ranked."""


class Known(msgspec.Struct, array_like=True):
    time: float
    sent: bool
    filing: int = 0
    """The bits of `Filing` that the service has been told of."""
    demoted: bool = False
    """Whether it has been told that the user cleared this message's mark."""


class Progress(msgspec.Struct):
    """How far one destination has been told of the account."""

    destination: str = ""
    """A hash, because a Redis URL can hold a password."""
    aliases: list[str] = []
    folders: dict[str, Folder] = {}
    known: dict[str, Known] = {}
    outbox: list[bytes] = []
    """Actions are stored before they are sent, so that a repeat is the very same event."""


class State(msgspec.Struct):
    progress: Progress = msgspec.field(default_factory=Progress)
    marks: dict[str, dict[str, MarkState]] = {}
    """By keyword, then by message id."""
    validity: int = 0
    """The inbox's UIDVALIDITY when the marks were last checked."""


class Ledger:
    """One row in SQLite, which makes each save atomic and keeps a second bridge out."""

    def __init__(self, folder: Path, account: Account) -> None:
        name = xxh3_64_hexdigest(
            f"{account.user} {account.host} {account.login or account.user}".encode()
        )
        self._path = folder / f"imap-{name}.sqlite"
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._path.touch(mode=0o600)
            self._db = sqlite3.connect(self._path, timeout=0.5)
            self._db.executescript(
                "PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE;"
                "CREATE TABLE IF NOT EXISTS state (id INTEGER PRIMARY KEY, format, value); COMMIT;"
            )
            row = self._db.execute("SELECT format, value FROM state").fetchone()
            if row and row[0] > FORMAT:
                raise SourceError(f"{self._path} is from a newer version of inboxrank")
            self._saved: bytes = row[1] if row else b""
            self.state = msgspec.msgpack.decode(row[1], type=State) if row else State()
        except (OSError, sqlite3.Error, msgspec.DecodeError) as error:
            if getattr(error, "sqlite_errorname", "") == "SQLITE_BUSY":
                raise SourceError("another bridge is following this account") from None
            raise SourceError(f"{self._path}: {getattr(error, 'strerror', error)}") from None

    def resume(self, destination: str | None) -> None:
        """Start afresh unless the same service, one that keeps its state, was fed last time."""
        key = xxh3_64_hexdigest(destination.encode()) if destination else ""
        if not key or key != self.state.progress.destination:
            self.state.progress = Progress(key)

    def save(self) -> None:
        if (value := msgspec.msgpack.encode(self.state)) != self._saved:
            try:
                with self._db:
                    self._db.execute("REPLACE INTO state VALUES (1, ?, ?)", (FORMAT, value))
            except sqlite3.Error as error:
                raise SourceError(f"{self._path}: {error}") from None
            self._saved = value

    def close(self) -> None:
        self._db.close()
