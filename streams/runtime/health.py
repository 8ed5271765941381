"""Liveness from progress, readiness from the servers, and the watchdog."""

import logging
import os
import threading
import time

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from ...state.errors import ServiceError
from .settings import ProcessSettings

log = logging.getLogger(__name__)

FRESH_SECONDS = 5.0
WATCH_SECONDS = 0.5


class Health:
    def __init__(self, process_settings: ProcessSettings) -> None:
        self._operation = process_settings
        self._stalled = 0.0
        self._checked_at = float("-inf")
        self.obstacle: str | None = "starting"
        """Why the process is not ready."""

    def progressed(self) -> None:
        """Work was finished, or none is waiting."""
        self._stalled = 0.0

    def checked(self, obstacle: str | None = None) -> None:
        """Kafka and Redis have both answered."""
        self._checked_at, self.obstacle = time.monotonic(), obstacle

    def start_watchdog(self) -> None:
        threading.Thread(target=self._watch, name="watchdog", daemon=True).start()

    def _watch(self) -> None:
        """A thread, so that it outlives a stuck loop. It counts turns, so a pause is no stall."""
        while self._stalled < self._operation.stall_seconds:
            time.sleep(WATCH_SECONDS)
            self._stalled += WATCH_SECONDS
        log.error("no progress for %g s: exiting", self._stalled, extra={"why": self._unready()})
        os._exit(1)

    def _unready(self) -> str | None:
        stale = time.monotonic() - self._checked_at > FRESH_SECONDS
        return self.obstacle or ("no recent answer from Kafka and Redis" if stale else None)

    async def serve(self) -> None:
        host, port = self._operation.http_host, self._operation.http_port
        if port is None:
            return
        app = web.Application()
        app.router.add_get("/healthz", self._live)
        app.router.add_get("/readyz", self._ready)
        app.router.add_get("/metrics", self._metrics)
        runner = web.AppRunner(app, access_log=None)
        await runner.setup()
        try:
            await web.TCPSite(runner, host, port).start()
        except OSError as error:
            raise ServiceError(f"Cannot listen on {host}:{port}: {error.strerror}") from None

    async def _live(self, _: web.Request) -> web.Response:
        stalled = self._stalled > self._operation.stall_seconds / 2
        return _answer(f"no progress for {self._stalled:.0f} s" if stalled else None)

    async def _ready(self, _: web.Request) -> web.Response:
        return _answer(self._unready())

    async def _metrics(self, _: web.Request) -> web.Response:
        return web.Response(body=generate_latest(), headers={"Content-Type": CONTENT_TYPE_LATEST})


def _answer(problem: str | None) -> web.Response:
    return web.Response(status=503 if problem else 200, text=f"{problem or 'ok'}\n")
