"""Waiting out a server's outage."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from typing import TypeVar

from aiokafka.errors import KafkaError

from ...state.errors import ServiceError
from . import metrics

log = logging.getLogger(__name__)
T = TypeVar("T")

LONGEST_PAUSE = 2.0
REPORT_SECONDS = 10.0


class Retry:
    def __init__(self, seconds: float, report: Callable[[str], None] = lambda _: None) -> None:
        self.seconds = seconds
        self._report = report

    async def __call__(self, attempt: Callable[[], Awaitable[T]]) -> T:
        """Repeat `attempt` until Kafka and Redis allow it, or raise `ServiceError` in the end."""
        began = reported = 0.0
        pause = 0.05
        while True:
            try:
                result = await attempt()
            except Exception as error:
                # Only now, since redis is slow to import and a service on SQLite needs none of it.
                from ...state.redis.client import REDIS_ERRORS, describe

                if not isinstance(error, (*REDIS_ERRORS, KafkaError)):
                    raise
                server = "Kafka" if isinstance(error, KafkaError) else "Redis"
                why, now = describe(error), time.monotonic()
                self._report(f"waiting for {server} ({why})")
                metrics.RETRIES.labels(server.lower()).inc()
                began = began or now
                if now - began > self.seconds:
                    raise ServiceError(
                        f"No progress for {self.seconds:g} s: waiting for {server} ({why})"
                    ) from None
                if not reported or now - reported > REPORT_SECONDS:
                    log.warning("waiting for %s", server, extra={"error": why})
                    reported = now
                await asyncio.sleep(pause)
                pause = min(2 * pause, LONGEST_PAUSE)
            else:
                if began:
                    log.info("working again")
                return result
