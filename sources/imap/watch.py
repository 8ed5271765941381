"""Wait for a folder to change."""

import socket
import threading
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from typing import Self

from .refusals import FAILURES
from .session import Session

RENEW_SECONDS = 240
"""Well within the 29 minutes of RFC 2177, and within what most routers keep a quiet link for."""


class Watch:
    """Calls `wake` on each change, from a connection of its own, since IDLE covers one folder."""

    def __init__(
        self, connection: AbstractContextManager[Session], folder: str, wake: Callable[[], None]
    ) -> None:
        self._connection, self.folder, self._wake = connection, folder, wake
        self._session: Session | None = None
        self._closed = False
        self.has_worked = False
        self.failure: Exception | None = None

    def __enter__(self) -> Self:
        threading.Thread(target=self._run, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closed = True
        if self._session:
            with suppress(OSError):
                self._session.client.socket().shutdown(socket.SHUT_RDWR)

    def _run(self) -> None:
        try:
            with self._connection as session:
                self._session = session
                session.ask("select_folder", self.folder, True)
                while not self._closed:
                    session.client.idle()
                    self.has_worked = True
                    # Only now, so that a change between two IDLEs is not missed.
                    self._wake()
                    for news in session.client.idle_check(RENEW_SECONDS):
                        if news[0] == b"BYE":
                            words = (w.decode() if isinstance(w, bytes) else w for w in news[1:])
                            raise ConnectionResetError(0, " ".join(map(str, words)))
                    session.client.idle_done()
        except (*FAILURES, ValueError) as error:
            if not self._closed:
                self.failure = error
                self._wake()
