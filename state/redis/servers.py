"""From a URL to a client of the primary, which follows it through a failover."""

from typing import Any
from urllib.parse import unquote, urlsplit

import hiredis
from redis.asyncio import ConnectionPool, Redis, Sentinel
from redis.asyncio.connection import parse_url
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.exceptions import ConnectionError as Disconnected
from redis.exceptions import ReadOnlyError, ResponseError

TIMEOUT_SECONDS = 5
OPTIONS: dict[str, Any] = {
    "socket_timeout": TIMEOUT_SECONDS,
    "socket_connect_timeout": TIMEOUT_SECONDS,
    "protocol": 2,
}
SENTINEL = "+sentinel"
SENTINEL_PORT = 26_379


def primary(url: str) -> tuple[Redis, Sentinel | None]:
    """Nothing is connected yet. Raises `ValueError` or `TypeError` for a bad URL."""
    # One retry replaces a connection that was closed while idle. Longer waits belong to the
    # caller, which can report them.
    options = OPTIONS | {"retry": Retry(NoBackoff(), 1, (Disconnected,))}
    if urlsplit(url).scheme.endswith(SENTINEL):
        return _through_sentinels(url, options)
    pool = ConnectionPool.from_url(url, **options)
    pool.connection_class = _connections(pool)
    return Redis.from_pool(pool), None


def address(url: str) -> str:
    """Where a URL points, without its password."""
    parts = urlsplit(url)
    if parts.scheme.endswith(SENTINEL):
        return parts.netloc.rpartition("@")[2] + parts.path
    return parts.path if parts.scheme == "unix" else f"{parts.hostname}:{parts.port or 6379}"


def _connections(pool: ConnectionPool) -> Any:
    base: Any = pool.connection_class

    class Connection(base):
        def pack_command(self, *arguments: Any) -> list[bytes]:
            """redis-py first encodes each argument in Python, and a read has dozens."""
            return [hiredis.pack_command((*arguments[0].split(), *arguments[1:]))]

        async def read_response(self, *arguments: Any, **options: Any) -> Any:
            """A demoted primary keeps its connections open, while its name moves to the new one."""
            try:
                return await super().read_response(*arguments, **options)
            except ResponseError as error:
                # Before Redis 7, a script's refusal has no code of its own.
                if isinstance(error, ReadOnlyError) or "-READONLY " in str(error):
                    await pool.update_active_connections_for_reconnect()
                    await pool.disconnect(inuse_connections=False)
                raise

    return Connection


def _through_sentinels(url: str, options: dict[str, Any]) -> tuple[Redis, Sentinel]:
    """`redis+sentinel://USER:PASSWORD@HOST:PORT,HOST:PORT/NAME/DB`, and redis-py's query."""
    parts = urlsplit(url)
    login, at, hosts = parts.netloc.rpartition("@")
    name, _, database = parts.path.strip("/").partition("/")
    places = [urlsplit(f"//{host}") for host in hosts.split(",")]
    if not name or not all(place.hostname for place in places):
        raise ValueError("a name and hosts are needed")
    scheme = parts.scheme.removesuffix(SENTINEL)
    given: dict[str, Any] = dict(parse_url(f"{scheme}://{login}{at}/{database}?{parts.query}"))
    if given.pop("connection_class", None):
        given["ssl"] = True
    own = {field: given.pop(f"sentinel_{field}", None) for field in ("username", "password")}
    tls = {field: value for field, value in given.items() if field.startswith("ssl")}
    sentinel = Sentinel(
        [(place.hostname or "", place.port or SENTINEL_PORT) for place in places],
        sentinel_kwargs=OPTIONS | tls | own,
    )
    return sentinel.master_for(unquote(name), **options | given), sentinel
