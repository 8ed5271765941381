"""A user's list as server-sent events."""

import asyncio
import time
from collections.abc import AsyncIterator

import msgspec
from fastapi import APIRouter, HTTPException
from fastapi.responses import StreamingResponse

from .access import Owner, Service, SignedIn
from .backend import Backend

MAX_PAGES = 2_000
MAX_PAGES_OF_A_USER = 250
PAUSE = 0.5
"""A page gets at most one list in this many seconds, however fast they are published."""
HEARTBEAT = 10
REPLAY_HEARTBEAT = 1

router = APIRouter()


class EventStream(StreamingResponse):
    media_type = "text/event-stream"


@router.get("/users/{user:path}/stream", response_class=EventStream)
async def stream(user: Owner, bearer: SignedIn, backend: Service) -> EventStream:
    """`ranking` events: the current list and each later one, or null while there is none.

    `clock` events come between them, with the user's present and the progress of any replay.
    """
    pages = backend.lists.pages
    if pages.total() >= MAX_PAGES or pages[user] >= MAX_PAGES_OF_A_USER:
        raise HTTPException(429, "Too many open streams", {"Retry-After": "5"})
    await backend.published(user)
    return EventStream(_frames(backend, user, bearer.expires), headers={"X-Accel-Buffering": "no"})


async def _frames(backend: Backend, user: str, expires: float) -> AsyncIterator[bytes]:
    lists, replay = backend.lists, backend.replay
    sent: object = object()
    with lists.page(user):
        while not lists.closed and (now := time.time()) < expires:
            last = lists.latest.get(user)
            clock = {"time": last and last.clock(now), "replay": replay}
            frames = _frame(b"clock", msgspec.json.encode(clock))
            changed, sent = last is not sent, last
            yield (
                frames + _frame(b"ranking", last.record if last else b"null") if changed else frames
            )
            if changed:
                await asyncio.sleep(PAUSE)
            beat = REPLAY_HEARTBEAT if replay and not replay.finished else HEARTBEAT
            await lists.wait(user, last, min(beat, expires - time.time()))


def _frame(name: bytes, data: bytes) -> bytes:
    return b"event: %s\ndata: %s\n\n" % (name, data)
