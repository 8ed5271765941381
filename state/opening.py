"""Which store a command gets."""

from pathlib import Path

from .store import Store


async def open_store(redis_url: str | None, prefix: str, state_dir: Path | None = None) -> Store:
    """Redis if there is a URL, else SQLite in the folder or in memory. Raises `ServiceError`."""
    if redis_url:
        from .redis.store import RedisStore

        return await RedisStore.open(redis_url, prefix)
    from .sqlite.store import SqliteStore

    return SqliteStore(state_dir / f"{prefix}.sqlite" if state_dir else None)
