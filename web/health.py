"""What keeps the lists from being current."""

import asyncio
import time
from collections.abc import Callable, Coroutine, Iterator
from typing import Any, Literal

Fault = Literal["kafka", "redis", "worker", "backlog", "mail"]
Check = Callable[[], Coroutine[Any, Any, Fault | None]]

EVERY = 1.0
SILENCE = 4
"""Turns without an answer after which a frozen server counts as down. A pause here is one turn."""


class Health:
    def __init__(self) -> None:
        self._found: dict[Fault, tuple[Fault, float]] = {}
        self.mail_stale_since: Callable[[str], float | None] = lambda user: None
        """While a user's mail cannot be fetched, when it last was."""

    @property
    def is_well(self) -> bool:
        """Of the service itself, whatever becomes of the mail servers."""
        return not self._found

    def faults(self, user: str) -> list[Fault]:
        return sorted({fault for fault, _ in self._affecting(user)})

    def since(self, user: str) -> float | None:
        """While there is a fault, when all was last well. It is 0 if that was never seen."""
        return min((well_at for _, well_at in self._affecting(user)), default=None)

    def _affecting(self, user: str) -> Iterator[tuple[Fault, float]]:
        yield from self._found.values()
        if fetched_at := self.mail_stale_since(user):
            yield "mail", fetched_at

    async def watch(self, server: Fault, check: Check) -> None:
        """`check` gives any fault that it finds. If it fails or hangs, `server` is at fault."""
        well_at = 0.0
        while True:
            asking = asyncio.create_task(check())
            try:
                fault = await _answer(asking, server)
                if fault:
                    self._found[server] = fault, well_at
                else:
                    self._found.pop(server, None)
                    well_at = time.time()
            finally:
                asking.cancel()
                await asyncio.gather(asking, return_exceptions=True)
            await asyncio.sleep(EVERY)


async def _answer(asking: asyncio.Task[Fault | None], server: Fault) -> Fault | None:
    for _ in range(SILENCE):
        await asyncio.wait([asking], timeout=EVERY)
        if asking.done():
            return server if asking.exception() else asking.result()
    return server
