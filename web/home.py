"""What a server keeps in `--state-dir`, readable by its owner alone."""

import fcntl
import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import NamedTemporaryFile

import msgspec

from ..state.errors import ServiceError
from ..streams.connection import Connection
from .tokens import new_secret


class Running(msgspec.Struct):
    """How a command on this machine reaches a server."""

    url: str
    public_url: str
    token: str


class Home:
    def __init__(self, folder: Path, connection: Connection) -> None:
        self.folder = folder
        service = f"{connection.broker or ''} {connection.redis or ''} {connection.prefix}"
        self._running = folder / f"server-{hashlib.sha256(service.encode()).hexdigest()[:12]}"
        self._token = folder / "token"
        self._revocations = folder / "revocations.json"

    def kept_token(self) -> str | None:
        with suppress(OSError):
            return self._token.read_text().strip()

    def token(self) -> str:
        """The operator's token, made on first use. Raises `OSError` if it cannot be kept."""
        if not self._token.exists():
            # Of two servers that start together, one wins the link, and both read its token.
            with self._draft(new_secret().encode()) as draft, suppress(FileExistsError):
                os.link(draft, self._token)
        return self._token.read_text().strip()

    def revocations(self) -> dict[str, float]:
        try:
            return msgspec.json.decode(self._revocations.read_bytes(), type=dict[str, float])
        except (FileNotFoundError, NotADirectoryError):
            return {}
        except (OSError, msgspec.DecodeError) as error:
            raise ServiceError(f"Cannot read {self._revocations}: {error}") from None

    def keep_revocations(self, times: dict[str, float]) -> None:
        try:
            with self._draft(msgspec.json.encode(times)) as draft:
                draft.replace(self._revocations)
        except OSError as error:
            raise ServiceError(f"Cannot write {self._revocations}: {error.strerror}") from None

    @contextmanager
    def announcing(self, server: Running) -> Iterator[None]:
        """The file is locked while the server lives, so no token goes to a port it has left."""
        with self._draft(msgspec.json.encode(server)) as draft, draft.open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            draft.replace(self._running)
            try:
                yield
            finally:
                with suppress(FileNotFoundError):
                    if os.path.samestat(os.fstat(file.fileno()), self._running.stat()):
                        self._running.unlink()

    def running(self) -> Running | None:
        with suppress(OSError), self._running.open("rb") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                return msgspec.json.decode(file.read(), type=Running)
        return None

    @contextmanager
    def _draft(self, content: bytes) -> Iterator[Path]:
        """A whole file on disk, so that a crash leaves no half of one under its real name."""
        self.folder.mkdir(0o700, parents=True, exist_ok=True)
        with NamedTemporaryFile(dir=self.folder, prefix=".", delete=False) as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        try:
            yield Path(file.name)
        finally:
            Path(file.name).unlink(missing_ok=True)
