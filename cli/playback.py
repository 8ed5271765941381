"""Feeding events at a chosen pace."""

import asyncio
import time
from collections.abc import Callable, Iterable
from datetime import datetime
from typing import TYPE_CHECKING

from ..models.contract.events import Event
from ..models.settings import DAY
from ..web.replay import Replay

if TYPE_CHECKING:
    from ..streams.embedded import Embedded

LONGEST_LULL = 5.0
"""Real seconds that a gap of over a day in the mail may take. Archives have stray dates."""
TURN = 0.02
"""Real seconds after which the feeder lets the service and the page run."""
GLANCE = 0.1
"""Real seconds between looks at whether the replay is paused or skipped."""


class Pace:
    """How long to wait before each event, at `speed` seconds of mail for each real second."""

    def __init__(self, speed: float | None) -> None:
        self._speed = speed
        self._clock: datetime | None = None
        self._due = 0.0

    def __call__(self, event: Event) -> float:
        if not self._speed:
            return 0
        gap = (event.time - (self._clock or event.time)).total_seconds()
        if not -DAY < gap < 0:
            self._clock = event.time
        wait = max(0, gap) / self._speed
        now = time.monotonic()
        # Keeping to a schedule stops small delays from adding up. A long one is not made up for.
        start = self._due if now - self._due < 1 else now
        self._due = start + (min(wait, LONGEST_LULL) if gap > DAY else wait)
        return max(0, self._due - now)


async def play(
    service: "Embedded",
    events: Iterable[Event],
    pace: Callable[[Event], float],
    replay: Replay,
    may_block: Callable[[], bool] = bool,
) -> None:
    """Publish and drain. While `may_block`, lists are got out before the next event is read."""
    turn_ends = 0.0
    for event in events:
        wait = 0 if replay.skipping else pace(event)
        if wait or replay.paused or time.monotonic() > turn_ends:
            await _wait(wait, replay)
            turn_ends = time.monotonic() + TURN
        await service.publish(event)
        replay.done, replay.time = replay.done + 1, event.time
        if may_block():
            await service.drain()
    await service.drain()


async def _wait(seconds: float, replay: Replay) -> None:
    """A pause lengthens the wait, and a skip ends it."""
    end = time.monotonic() + seconds
    await asyncio.sleep(min(seconds, GLANCE))
    while not replay.skipping and ((left := end - time.monotonic()) > 0 or replay.paused):
        await asyncio.sleep(left if 0 < left < GLANCE else GLANCE)
