"""When each quiet user is next due a tick: a sorted set for each partition, by wall time."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from .store import Store


class Timers:
    def __init__(self, store: Store, partitions: int) -> None:
        self._store = store
        self._partitions = partitions

    def _key(self, partition: int) -> str:
        return f"{self._store.prefix}:timers:{partition if partition >= 0 else 'embedded'}"

    async def set(self, timers: Iterable[tuple[int, str, float | None]]) -> None:
        """Each is a partition, a user, and a time or None to cancel."""
        arguments: dict[tuple[str, int], list[object]] = defaultdict(list)
        for partition, user, due in timers:
            if due is None:
                arguments["ZREM", partition].append(user)
            else:
                arguments["ZADD", partition] += due, user
        await self._store.client.run(
            [(verb, self._key(partition), *rest) for (verb, partition), rest in arguments.items()]
        )

    async def erase(self, users: Sequence[str]) -> None:
        """Cancel in every partition, as a producer may have sent a user's events to any."""
        await self.set((p, user, None) for user in users for p in range(-1, self._partitions))

    async def due(self, partitions: Sequence[int], now: float, limit: int) -> dict[int, list[str]]:
        replies = await self._store.client.run(
            [("ZRANGEBYSCORE", self._key(p), "-inf", now, "LIMIT", 0, limit) for p in partitions]
        )
        return {
            partition: [user.decode() for user in users]
            for partition, users in zip(partitions, replies, strict=True)
            if users
        }
