"""One client for a Redis server or a Redis Cluster."""

from collections.abc import Sequence
from typing import Any, Self

from redis.asyncio import Redis, RedisCluster, Sentinel
from redis.asyncio.retry import Retry
from redis.asyncio.sentinel import MasterNotFoundError
from redis.backoff import NoBackoff
from redis.exceptions import (
    AuthenticationError,
    NoPermissionError,
    RedisClusterException,
    RedisError,
    ResponseError,
)

from ..errors import ServiceError
from .servers import OPTIONS, address, primary

Command = tuple[Any, ...]
REDIS_ERRORS = (RedisError, RedisClusterException)


class Client:
    def __init__(self, redis: Redis | RedisCluster, sentinel: Sentinel | None = None) -> None:
        self.redis: Any = redis
        self.clustered = isinstance(redis, RedisCluster)
        self._sentinel = sentinel

    @classmethod
    async def open(cls, url: str) -> Self:
        """Connect, or raise `ServiceError`. A server says for itself whether it is a cluster."""
        try:
            where, client = address(url), cls(*primary(url))
        except (ValueError, TypeError):
            raise ServiceError("--redis takes a URL such as redis://localhost:6379") from None
        try:
            mode = await client._mode()
            if mode == "cluster":
                await client.close()
                client = cls(RedisCluster.from_url(url, retry=Retry(NoBackoff(), 2), **OPTIONS))
                await client.redis.initialize()
        except (*REDIS_ERRORS, OSError, TypeError) as error:
            await client.close()
            raise ServiceError(_why_not(where, error)) from None
        if mode == "sentinel":
            await client.close()
            raise ServiceError(f"{where} is a Sentinel: use redis+sentinel://{where}/NAME")
        return client

    async def _mode(self) -> str:
        """No ACL can deny HELLO. INFO is for the servers and proxies that lack it."""
        try:
            facts = await self.redis.execute_command("HELLO", 2)
            return facts[facts.index(b"mode") + 1].decode()
        except (ResponseError, ValueError):
            return "cluster" if (await self.redis.info("cluster")).get("cluster_enabled") else ""

    async def run(self, commands: Sequence[Command]) -> list[Any]:
        """Send commands in one round trip. Each node runs its own in the order given."""
        if not commands:
            return []
        pipeline = self.redis.pipeline(transaction=False)
        for command in commands:
            pipeline.execute_command(*command)
        return await pipeline.execute()

    async def close(self) -> None:
        await self.redis.aclose()
        if self._sentinel:
            await self._sentinel.aclose()


def _why_not(where: str, error: Exception) -> str:
    if isinstance(error, AuthenticationError):
        return f"Redis at {where} refused the user name or password"
    if isinstance(error, NoPermissionError):
        return f"Redis at {where} denies this user a command that is needed to connect"
    if isinstance(error, MasterNotFoundError):
        return f"No Sentinel at {where} names a primary: check the name, and any sentinel_password"
    return (
        f"Cannot connect to Redis at {where} ({type(error).__name__}): "
        "check the address and the TLS settings"
    )


def describe(error: Exception) -> str:
    """An error's kind. Its text may quote the command that failed, and so mail."""
    kind = type(error).__name__
    return "Redis is full" if "OutOfMemory" in kind or "maxmemory" in str(error) else kind
