"""How far each partition is saved and published, kept beside the state that it describes.

Kafka's committed offsets outlive a Redis that comes back empty or old. These do not, and the
difference is what must be read again.
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import count
from typing import Any

from redis.crc import REDIS_CLUSTER_HASH_SLOTS, key_slot

from ..codec import Position
from .client import Client
from .scripts import script

ADVANCE = script("checkpoint")
CLUSTER_COPIES = 16
"""One node of a cluster can lose data alone, so each sixteenth of the slots holds a copy."""
FURTHER = "further"
"""The field that names the further copies, made for primaries that hold none of the sixteen.

Without it, a copy that was lost could not be told from one that is yet to be made.
"""


def _tag(part: int) -> str:
    """A hash tag whose slot lies near the middle of that part of the slots."""
    width = REDIS_CLUSTER_HASH_SLOTS // CLUSTER_COPIES
    middle = part * width + width // 2
    return next(str(n) for n in count() if abs(key_slot(b"%d" % n) - middle) < width // 16)


class Checkpoints:
    def __init__(self, client: Client, prefix: str) -> None:
        self._client = client
        copies = CLUSTER_COPIES if client.clustered else 1
        self._prefix = prefix
        self._fixed = [_tag(part) for part in range(copies)]
        self._further: set[str] = set()

    async def read(self, partitions: Sequence[int]) -> dict[int, Position]:
        """The oldest copy of each."""
        if not partitions:
            return {}
        copies = await self._each("HMGET", *partitions, FURTHER)
        if self._learn(copy[-1] for copy in copies):
            return await self.read(partitions)
        return {
            partition: _oldest(copy[index] for copy in copies)
            for index, partition in enumerate(partitions)
        }

    async def witness(self, partitions: Iterable[int], token: bytes) -> None:
        """Leave a trace that Redis would lose along with a batch that has just been saved."""
        await self._cover_cluster()
        await self._each("HSET", *(part for n in partitions for part in (f"witness{n}", token)))

    async def advance(self, spans: Mapping[int, tuple[int, Position]], token: bytes = b"") -> bool:
        """Move each partition from an offset to a position.

        False if one was short of its start, or has lost the witness that is given.
        """
        await self._cover_cluster()
        arguments = [
            number
            for partition, (start, end) in spans.items()
            for number in (partition, start, end.offset, end.millis)
        ]
        if self._further:
            await self._each("HSET", FURTHER, " ".join(sorted(self._further)))
        calls = [("EVAL", ADVANCE, 1, key, token, *arguments) for key in self._keys()]
        return all(await self._client.run(calls))

    async def _cover_cluster(self) -> None:
        if self._client.clustered and self._uncovered():
            await self._cover()

    def _key(self, tag: str) -> str:
        return f"{self._prefix}:checkpoints:{{{tag}}}"

    def _keys(self) -> list[str]:
        return [self._key(tag) for tag in (*self._fixed, *self._further)]

    async def _each(self, command: str, *arguments: object) -> list[Any]:
        return await self._client.run([(command, key, *arguments) for key in self._keys()])

    def _learn(self, lists: Iterable[bytes | None]) -> bool:
        """Take note of the copies that other processes have made. True if one is new."""
        new = {tag for tags in lists for tag in (tags or b"").decode().split()} - self._further
        self._further |= new
        return bool(new)

    def _uncovered(self) -> set[str]:
        """The primaries with no copy. The client knows of each that it has written to."""
        cluster = self._client.redis
        covered = {cluster.get_node_from_key(key).name for key in self._keys()}
        if not (others := {node.name for node in cluster.get_primaries()} - covered):
            return others
        return others & {nodes[0].name for nodes in cluster.nodes_manager.slots_cache.values()}

    async def _cover(self) -> None:
        """Give each such primary a copy of the checkpoints as they stand."""
        copies = await self._each("HGETALL")
        if self._learn([copy.pop(FURTHER.encode(), None) for copy in copies]):
            return await self._cover()
        fields: list[bytes] = []
        for partition in {field for copy in copies for field in copy if field.isdigit()}:
            oldest = _oldest(copy.get(partition) for copy in copies)
            fields += partition, b"%d %d" % (oldest.offset, oldest.millis)
        node_of = self._client.redis.get_node_from_key
        tags = [
            next(tag for tag in map(str, count()) if node_of(tag).name == node)
            for node in self._uncovered()
        ]
        await self._client.run([("HSET", self._key(tag), FURTHER, tag, *fields) for tag in tags])
        self._further.update(tags)


def _oldest(values: Iterable[bytes | None]) -> Position:
    return min(
        (Position(*map(int, (value or b"").split())) for value in values),
        key=lambda position: (position.millis, position.offset),
    )
