"""How far each partition is saved and published, kept beside the state that it describes.

Kafka's committed offsets outlive a Redis that comes back empty or old. These do not, and the
difference is what must be read again.
"""

from collections.abc import Mapping, Sequence
from itertools import count

from redis.crc import REDIS_CLUSTER_HASH_SLOTS, key_slot

from ..codec import Position
from .store import Store, script

ADVANCE = script("checkpoint")
CLUSTER_COPIES = 16
"""One node of a cluster can lose data alone, so each sixteenth of the slots holds a copy."""


def _tag(part: int) -> str:
    """A hash tag whose slot lies near the middle of that part of the slots."""
    width = REDIS_CLUSTER_HASH_SLOTS // CLUSTER_COPIES
    middle = part * width + width // 2
    return next(str(n) for n in count() if abs(key_slot(b"%d" % n) - middle) < width // 16)


class Checkpoints:
    def __init__(self, store: Store) -> None:
        self._client = store.client
        copies = CLUSTER_COPIES if store.client.clustered else 1
        self.keys = [f"{store.prefix}:checkpoints:{{{_tag(part)}}}" for part in range(copies)]

    async def read(self, partitions: Sequence[int]) -> dict[int, Position]:
        """The oldest copy of each."""
        if not partitions:
            return {}
        copies = await self._client.run([("HMGET", key, *partitions) for key in self.keys])
        return {
            partition: min(
                (Position(*map(int, (copy[index] or b"").split())) for copy in copies),
                key=lambda position: (position.millis, position.offset),
            )
            for index, partition in enumerate(partitions)
        }

    async def advance(self, spans: Mapping[int, tuple[int, Position]]) -> bool:
        """Move each partition from an offset to a position. False if one was short of its start."""
        arguments = [
            number
            for partition, (start, end) in spans.items()
            for number in (partition, start, end.offset, end.millis)
        ]
        return all(
            await self._client.run([("EVAL", ADVANCE, 1, key, *arguments) for key in self.keys])
        )
