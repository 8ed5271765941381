"""Keeps a second process with no broker from ranking in the same Redis, unseen by the first."""

import asyncio
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from itertools import count

from ..errors import ServiceError
from .client import REDIS_ERRORS, Client
from .scripts import script

UPDATE = script("lease")
LASTS_MS = 6_000
RENEW_SECONDS = 0.5


@asynccontextmanager
async def lease(client: Client, key: str) -> AsyncIterator[None]:
    """A holder that was killed is waited out. One that still renews its lease is not."""
    name, first_seen = secrets.token_hex(8), None
    while not await client.redis.set(key, name, nx=True, px=LASTS_MS):
        holder = await client.redis.get(key)
        first_seen = first_seen or holder
        if holder and holder != first_seen:
            raise ServiceError(
                "Another inboxrank with no broker is using this Redis and prefix. Stop it, or give "
                "both a broker. For one's own mail on the page, use `inboxrank imap --web`"
            )
        await asyncio.sleep(RENEW_SECONDS / 4)

    async def renew() -> None:
        for number in count():
            await asyncio.sleep(RENEW_SECONDS)
            with suppress(*REDIS_ERRORS):  # the work that an outage holds up reports it
                await client.redis.eval(UPDATE, 1, key, name, f"{name} {number}", LASTS_MS)

    renewing = asyncio.create_task(renew())
    try:
        yield
    finally:
        renewing.cancel()
        with suppress(*REDIS_ERRORS):
            await client.redis.eval(UPDATE, 1, key, name)
