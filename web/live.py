"""A user's list as server-sent events."""

import asyncio
import time
from collections.abc import AsyncIterator

import msgspec
from fastapi import APIRouter, HTTPException
from fastapi.responses import StreamingResponse

from .access import Owner, Service, SignedIn
from .backend import Backend
from .clock import own_clock, present
from .lists import Published
from .tokens import Bearer

MAX_PAGES = 2_000
MAX_PAGES_OF_A_USER = 250
PAUSE = 0.5
"""A page gets at most one list in this many seconds, however fast they are published."""
GLANCE = 1
"""Seconds between looks at the token, the faults and any replay."""
HEARTBEAT = 5

router = APIRouter()


class EventStream(StreamingResponse):
    media_type = "text/event-stream"


@router.get("/users/{user:path}/stream", response_class=EventStream)
async def stream(user: Owner, bearer: SignedIn, backend: Service) -> EventStream:
    """`ranking` events: the current list and each later one, or null while there is none.

    `clock` events come between them, with the user's present, any faults of the service, and the
    progress of any replay.
    """
    pages = backend.lists.pages
    if pages.total() >= MAX_PAGES or pages[user] >= MAX_PAGES_OF_A_USER:
        raise HTTPException(429, "Too many open streams", {"Retry-After": "5"})
    await backend.published(user)
    return EventStream(_frames(backend, user, bearer), headers={"X-Accel-Buffering": "no"})


async def _frames(backend: Backend, user: str, bearer: Bearer) -> AsyncIterator[bytes]:
    lists = backend.lists
    sent: object = object()
    told, told_at = b"", 0.0
    with lists.page(user):
        while not lists.closed and (now := time.time()) < bearer.expires:
            if backend.revocations.ends(bearer):
                return
            last = lists.latest.get(user)
            news = msgspec.json.encode([backend.health.faults(user), backend.replay])
            if last is not sent:
                sent, told, told_at = last, news, now
                record = last.record if last else b"null"
                yield _clock(backend, user, last, now) + _frame(b"ranking", record)
                await asyncio.sleep(PAUSE)
            elif news != told or now - told_at >= HEARTBEAT:
                told, told_at = news, now
                yield _clock(backend, user, last, now)
            await lists.wait(user, last, GLANCE)


def _clock(backend: Backend, user: str, last: Published | None, now: float) -> bytes:
    since = backend.health.since(user)
    clock = {
        "time": last and own_clock(last, now),
        "present": last and present(last, backend.replay, now),
        "faults": backend.health.faults(user),
        "stale_seconds": round(now - (since or last.at)) if last and since is not None else 0,
        "replay": backend.replay,
    }
    return _frame(b"clock", msgspec.json.encode(clock))


def _frame(name: bytes, data: bytes) -> bytes:
    return b"event: %s\ndata: %s\n\n" % (name, data)
