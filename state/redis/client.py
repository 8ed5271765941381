"""One client for a Redis server, a Redis Cluster or the in-process stand-in."""

from collections.abc import Sequence
from typing import Any, Self
from urllib.parse import urlsplit

from redis.asyncio import Redis, RedisCluster
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.exceptions import AuthenticationError, RedisClusterException, RedisError
from redis.exceptions import ConnectionError as Disconnected

from ..errors import ServiceError

Command = tuple[Any, ...]
REDIS_ERRORS = (RedisError, RedisClusterException)
TIMEOUT_SECONDS = 5


class Client:
    def __init__(self, redis: Redis | RedisCluster) -> None:
        self.redis: Any = redis
        self.clustered = isinstance(redis, RedisCluster)

    @classmethod
    async def open(cls, url: str | None) -> Self:
        """Connect, or raise `ServiceError`. A server says for itself whether it is a cluster."""
        if not url:
            from fakeredis import FakeAsyncRedis, FakeServer

            return cls(FakeAsyncRedis(server=FakeServer()))
        options: dict[str, Any] = {
            "socket_timeout": TIMEOUT_SECONDS,
            "socket_connect_timeout": TIMEOUT_SECONDS,
            "protocol": 2,
        }
        try:
            # One retry replaces a connection that was closed while idle. Longer waits belong to
            # the caller, which can report them.
            client = cls(
                Redis.from_url(url, retry=Retry(NoBackoff(), 1, (Disconnected,)), **options)
            )
            where = address(url)
        except (ValueError, TypeError):
            raise ServiceError("--redis takes a URL such as redis://localhost:6379") from None
        try:
            if (await client.redis.info("cluster")).get("cluster_enabled"):
                await client.close()
                client = cls(RedisCluster.from_url(url, retry=Retry(NoBackoff(), 2), **options))
                await client.redis.initialize()
        except (*REDIS_ERRORS, OSError, TypeError) as error:
            await client.close()
            if isinstance(error, AuthenticationError):
                raise ServiceError(f"Redis at {where} refused the user name or password") from None
            raise ServiceError(
                f"Cannot connect to Redis at {where} ({type(error).__name__}): "
                "check the address and the TLS settings"
            ) from None
        return client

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


def address(url: str) -> str:
    """Where a URL points, without its password."""
    parts = urlsplit(url)
    return parts.path if parts.scheme == "unix" else f"{parts.hostname}:{parts.port or 6379}"


def describe(error: Exception) -> str:
    """An error's kind. Its text may quote the command that failed, and so mail."""
    kind = type(error).__name__
    return "Redis is full" if "OutOfMemory" in kind or "maxmemory" in str(error) else kind
