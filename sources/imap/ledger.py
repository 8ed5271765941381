"""The file that keeps a bridge's record, so that it can resume."""

import os
import sqlite3
import time
from contextlib import suppress
from pathlib import Path

import msgspec
from xxhash import xxh3_64_hexdigest

from ..files.tally import SourceError
from .account import Account
from .migration import from_format_1
from .record import Progress, Record

FORMAT = 2


def key_of(text: str) -> str:
    """Stands for a text that may hold a password, or is no file name."""
    return xxh3_64_hexdigest(text.encode())


class Ledger:
    """One row in SQLite, which makes each save atomic and keeps a second bridge out."""

    def __init__(self, folder: Path, account: Account) -> None:
        self._path = folder / f"imap-{key_of(account.identity)}.sqlite"
        self.tokens = self._path.with_suffix(".tokens")
        """Where the account's OAuth tokens are kept, if it has any."""
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not self._path.exists():  # closing the file would drop this process's lock on it
                self._path.touch(mode=0o600)
            self.current_at = self._path.stat().st_mtime
            """When the record last matched the server. The file's date keeps it over a restart."""
            self._db = sqlite3.connect(self._path, timeout=0.5, check_same_thread=False)
            self._db.executescript(
                "PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE;"
                "CREATE TABLE IF NOT EXISTS state (id INTEGER PRIMARY KEY, format, value); COMMIT;"
            )
            row = self._db.execute("SELECT format, value FROM state").fetchone()
            self._saved: bytes = row[1] if row else b""
            self.record = self._decode(*row) if row else Record()
        except (OSError, sqlite3.Error, msgspec.DecodeError) as error:
            if getattr(error, "sqlite_errorname", "") == "SQLITE_BUSY":
                raise SourceError("another bridge is following this account") from None
            raise SourceError(f"{self._path}: {getattr(error, 'strerror', error)}") from None

    def resume(self, destination: str | None) -> None:
        """Start afresh unless the same service, one that keeps its state, was fed last time."""
        if not destination or destination != self.record.progress.destination:
            self.record.progress = Progress(destination or "")

    def save(self) -> None:
        if (value := msgspec.msgpack.encode(self.record)) != self._saved:
            try:
                with self._db:
                    self._db.execute("REPLACE INTO state VALUES (1, ?, ?)", (FORMAT, value))
            except sqlite3.Error as error:
                raise SourceError(f"{self._path}: {error}") from None
            self._saved = value

    def mark_current(self) -> None:
        self.current_at = time.time()
        with suppress(OSError):
            os.utime(self._path)

    def close(self) -> None:
        self._db.close()

    def erase(self) -> None:
        self.close()
        for path in (self.tokens, self._path):
            path.unlink(missing_ok=True)

    def _decode(self, format_: int, value: bytes) -> Record:
        if format_ > FORMAT:
            raise SourceError(f"{self._path} is from a newer version of inboxrank")
        return from_format_1(value) if format_ == 1 else msgspec.msgpack.decode(value, type=Record)
