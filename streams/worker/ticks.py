"""Ticks for quiet users, whose lists change with no new mail."""

from collections.abc import Sequence
from datetime import UTC, datetime

from ...models.contract.events import Event, Tick
from ..runtime import metrics
from .agent import Agent

LIMIT = 1_000
"""For one partition at a time."""
RETRY_SECONDS = 60.0
LAST_TIME = datetime(9998, 1, 1, tzinfo=UTC).timestamp()


async def fire(agent: Agent, partitions: Sequence[int], now: float) -> None:
    """Publish the ticks due by `now`, for partitions whose events up to `now` are all applied.

    A tick is an event like any other, so a later reading of the topic gives the same state.
    """
    for partition, users in (await agent.store.due(partitions, now, LIMIT)).items():
        ticks: list[tuple[Event, int | None]] = []
        for user, header in zip(users, await agent.store.headers(users), strict=True):
            # Where a user's events have moved to another partition, so has their timer.
            if header and (partition < 0 or header.partition in (partition, None)):
                time = min(header.clock + max(0, now - header.moved_at), LAST_TIME)
                tick = Tick(type="tick", user=user, time=datetime.fromtimestamp(time, UTC))
                ticks.append((tick, partition))
        # Applying a tick sets the user's next timer. This one only matters if the tick is lost.
        again = {tick.user: now + RETRY_SECONDS for tick, _ in ticks}
        await agent.store.set_timers((partition, user, again.get(user)) for user in users)
        await agent.publisher.inject(ticks)
        metrics.TICKS.inc(len(ticks))
