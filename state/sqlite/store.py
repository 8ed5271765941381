"""Mailboxes in one SQLite file, or in memory, for a service that is one process."""

import fcntl
import sqlite3
import time
from collections.abc import AsyncIterator, Iterable, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path

from ..codec import FORMAT, check_format
from ..entry import Entry, Stored, Write, new_revision
from ..errors import ServiceError
from ..store import Request, Store, Timer

SCHEMA = """
PRAGMA secure_delete = ON;
CREATE TABLE IF NOT EXISTS users (user TEXT PRIMARY KEY, revision BLOB, born BLOB, header BLOB);
CREATE TABLE IF NOT EXISTS pages (user TEXT, name TEXT, data BLOB, PRIMARY KEY (user, name));
CREATE TABLE IF NOT EXISTS timers (user TEXT PRIMARY KEY, due REAL);
CREATE INDEX IF NOT EXISTS timers_by_time ON timers (due);
CREATE TABLE IF NOT EXISTS notes (name TEXT PRIMARY KEY, value BLOB, expires REAL);
"""


class SqliteStore(Store):
    """Every write is on disk when it returns, and what is deleted is overwritten."""

    def __init__(self, file: Path | None) -> None:
        self._file = file
        self._reserved: dict[str, bytes] = {}
        """The revisions of users who are read and not yet saved. One process writes."""
        with self._errors():
            if file:
                file.parent.mkdir(0o700, parents=True, exist_ok=True)
                file.touch(0o600)
            self._db = sqlite3.connect(file or ":memory:", timeout=30, check_same_thread=False)
            check_format(self._db.execute("PRAGMA user_version").fetchone()[0])
            self._db.executescript(f"{SCHEMA} PRAGMA user_version = {FORMAT};")

    async def close(self) -> None:
        self._db.close()

    async def ping(self) -> None:
        with self._transaction() as db:
            db.execute("SELECT 1 FROM users LIMIT 1")

    @asynccontextmanager
    async def alone(self) -> AsyncIterator[None]:
        if self._file is None:
            yield
            return
        with self._errors():
            (path := self._file.with_suffix(".lock")).touch(0o600)
        with path.open() as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise ServiceError(
                    f"Another inboxrank is using {self._file.parent}: stop it, or give this one "
                    "another --state-dir"
                ) from None
            yield

    async def users(self) -> list[str]:
        with self._transaction() as db:
            return [user for (user,) in db.execute("SELECT user FROM users ORDER BY user")]

    async def read(self, requests: Sequence[Request], reserve: bool) -> list[Stored]:
        with self._transaction():
            return [self._read(user, names, reserve) for user, names in requests]

    async def save(self, writes: Sequence[Write]) -> list[bool]:
        with self._transaction(writes=True):
            return [self._save(write) for write in writes]

    async def revisions(self, users: Sequence[str]) -> list[bytes | None]:
        with self._transaction():
            return [self._user(user)[0] for user in users]

    async def add_page(self, entry: Entry, name: str, data: bytes) -> bool:
        with self._transaction(writes=True) as db:
            if self._user(entry.user)[1] != entry.born:
                return False
            return bool(
                db.execute(
                    "INSERT OR IGNORE INTO pages VALUES (?, ?, ?)", (entry.user, name, data)
                ).rowcount
            )

    async def set_timers(self, timers: Iterable[Timer]) -> None:
        """One process has one partition, so a timer needs none."""
        with self._transaction(writes=True) as db:
            for _, user, due in timers:
                if due is None:
                    db.execute("DELETE FROM timers WHERE user = ?", (user,))
                else:
                    db.execute("REPLACE INTO timers VALUES (?, ?)", (user, due))

    async def due(self, partitions: Sequence[int], now: float, limit: int) -> dict[int, list[str]]:
        with self._transaction() as db:
            query = "SELECT user FROM timers WHERE due <= ? ORDER BY due LIMIT ?"
            users = [user for (user,) in db.execute(query, (now, limit))]
        return dict.fromkeys(partitions[:1], users) if users else {}

    async def note(self, name: str) -> bytes | None:
        with self._transaction() as db:
            query = "SELECT value FROM notes WHERE name = ? AND coalesce(expires > ?, TRUE)"
            return next((value for (value,) in db.execute(query, (name, time.time()))), None)

    async def set_notes(self, notes: Mapping[str, bytes], seconds: int | None = None) -> None:
        with self._transaction(writes=True) as db:
            db.execute("DELETE FROM notes WHERE expires < ?", (time.time(),))
            expires = seconds and time.time() + seconds
            rows = [(name, value, expires) for name, value in notes.items()]
            db.executemany("REPLACE INTO notes VALUES (?, ?, ?)", rows)

    def _user(self, user: str) -> tuple[bytes | None, bytes | None, bytes | None]:
        query = "SELECT revision, born, header FROM users WHERE user = ?"
        return self._db.execute(query, (user,)).fetchone() or (self._reserved.get(user), None, None)

    def _read(self, user: str, names: Sequence[str] | None, reserve: bool) -> Stored:
        revision, born, header = self._user(user)
        if reserve and not revision:
            revision = self._reserved[user] = new_revision()
        query = "SELECT name, data FROM pages WHERE user = ?"
        if names is None or not born:
            return Stored(revision, born, header, dict(self._db.execute(query, (user,))), True)
        query += f" AND name IN ({', '.join('?' * len(names))})"
        pages = dict.fromkeys(names, b"") | dict(self._db.execute(query, (user, *names)))
        return Stored(revision, born, header, pages, whole=False)

    def _save(self, write: Write) -> bool:
        db, user, pages = self._db, write.user, (write.pages or {}).items()
        revision, born, _ = self._user(user)
        if revision != write.read:
            return False
        self._reserved.pop(user, None)
        if write.mode == "erase":
            db.execute("DELETE FROM users WHERE user = ?", (user,))
            db.execute("DELETE FROM pages WHERE user = ?", (user,))
        elif write.mode == "put":
            row = user, write.revision, born or write.revision, write.header
            db.execute("REPLACE INTO users VALUES (?, ?, ?, ?)", row)
            kept = [(user, name, data) for name, data in pages if data]
            db.executemany("REPLACE INTO pages VALUES (?, ?, ?)", kept)
            gone = [(user, name) for name, data in pages if not data]
            db.executemany("DELETE FROM pages WHERE user = ? AND name = ?", gone)
        return True

    @contextmanager
    def _transaction(self, writes: bool = False) -> Iterator[sqlite3.Connection]:
        with self._errors(), self._db:
            self._db.execute("BEGIN IMMEDIATE" if writes else "BEGIN")
            yield self._db

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            why = error.strerror if isinstance(error, OSError) else error
            raise ServiceError(f"Cannot use the state in {self._file}: {why}") from None
