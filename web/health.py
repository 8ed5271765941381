"""What keeps the lists from being current."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import Literal

Fault = Literal["kafka", "redis", "worker", "backlog"]

EVERY = 1.0
SILENCE = 4.0
"""Seconds without an answer after which a frozen server counts as down."""


class Health:
    def __init__(self) -> None:
        self._found: dict[Fault, tuple[Fault, float]] = {}

    @property
    def faults(self) -> list[Fault]:
        return sorted({fault for fault, _ in self._found.values()})

    @property
    def since(self) -> float | None:
        """While there is a fault, when all was last well. It is 0 if that was never seen."""
        return min((well_at for _, well_at in self._found.values()), default=None)

    async def watch(self, server: Fault, check: Callable[[], Awaitable[Fault | None]]) -> None:
        """`check` gives any fault that it finds. If it fails or hangs, `server` is at fault."""
        well_at = 0.0
        while True:
            try:
                async with asyncio.timeout(SILENCE):
                    fault = await check()
            except Exception:
                fault = server
            if fault:
                self._found[server] = fault, well_at
            else:
                self._found.pop(server, None)
                well_at = time.time()
            await asyncio.sleep(EVERY)
