"""Wait for a folder to change."""

import socket
import threading
from contextlib import suppress
from typing import Self

from .account import Account
from .session import FAILURES, Client, connect

RENEW_SECONDS = 240
"""Well within the 29 minutes of RFC 2177, and within what most routers keep a quiet link for."""


class Watch:
    """Sets `wake` on each change, from a connection of its own, since IDLE covers one folder."""

    def __init__(self, account: Account, secret: str, folder: str, wake: threading.Event) -> None:
        self._account, self._secret, self._folder, self._wake = account, secret, folder, wake
        self._client: Client | None = None
        self._closed = False
        self.failure: Exception | None = None

    def __enter__(self) -> Self:
        threading.Thread(target=self._run, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closed = True
        if self._client:
            with suppress(OSError):
                self._client.socket().shutdown(socket.SHUT_RDWR)

    def _run(self) -> None:
        try:
            with connect(self._account, self._secret) as client:
                self._client = client
                client.select_folder(self._folder, readonly=True)
                while not self._closed:
                    client.idle()
                    # Only now, so that a change between two IDLEs is not missed.
                    self._wake.set()
                    client.idle_check(RENEW_SECONDS)
                    client.idle_done()
        except (*FAILURES, ValueError) as error:
            if not self._closed:
                self.failure = error
                self._wake.set()
