"""The routes that take events. They read their own bodies, so a token is checked first."""

import time
from datetime import datetime, timedelta
from typing import Any, TypeVar

import msgspec
from fastapi import APIRouter, Depends, HTTPException, Request
from pydantic import BaseModel, Field

from ..models.contract.events import MAX_EVENT_BYTES, Event, InvalidEvent, Message
from ..models.contract.verdict import Verdict
from ..models.mail.decoding import decode, elements, validate
from ..streams.verdicts import verdict_of
from .access import UNKNOWN, Owner, Service, SignedIn, allow, operator
from .clock import stamp

MAX_EVENTS = 1_000
MAX_ARRAY_BYTES = 10_000_000
MAX_FEEDBACK_BYTES = 20_000
SNOOZE = timedelta(days=1)
ANY_EVENT = {"$ref": "#/components/schemas/Event"}

T = TypeVar("T")
router = APIRouter()


class Accepted(BaseModel):
    accepted: int = Field(description="Events published. Their effect follows in the next list.")


class Dated(Accepted):
    time: datetime = Field(description="Send the feedback again with this, and it counts once.")


def _takes(schema: dict[str, Any]) -> dict[str, Any]:
    return {"requestBody": {"required": True, "content": {"application/json": {"schema": schema}}}}


@router.post(
    "/events",
    status_code=202,
    openapi_extra=_takes({"oneOf": [ANY_EVENT, {"type": "array", "items": ANY_EVENT}]}),
)
async def events(request: Request, bearer: SignedIn, backend: Service) -> Accepted:
    """Publish an event, or an array of them. If one is invalid, none is published."""
    body = await _body(request, MAX_EVENT_BYTES)
    many = body.lstrip().startswith(b"[")
    if many and len(body) > MAX_ARRAY_BYTES:
        raise HTTPException(413, f"An array is at most {MAX_ARRAY_BYTES:,} bytes: send fewer")
    parts = elements(body, MAX_EVENTS + 1) if many else [body]
    if len(parts) > MAX_EVENTS:
        raise HTTPException(413, f"At most {MAX_EVENTS:,} events go in one request")
    decoded: list[Event] = []
    for place, part in enumerate(parts):
        try:
            decoded.append(decode(part))
        except InvalidEvent as error:
            raise InvalidEvent(f"[{place}] {error}" if many else str(error)) from None
        allow(bearer, decoded[-1].user)
    await backend.publish(decoded)
    return Accepted(accepted=len(decoded))


@router.post(
    "/users/{user:path}/feedback",
    status_code=202,
    openapi_extra=_takes(
        {
            "type": "object",
            "required": ["type"],
            "properties": {"type": {"enum": ["action", "label", "rule"]}},
            "examples": [{"type": "action", "id": "<1@corp.example>", "action": "done"}],
        }
    ),
)
async def feedback(request: Request, user: Owner, backend: Service) -> Dated:
    """Publish an `action`, `label` or `rule` event for this user, dated by the user's clock.

    A snooze with no `until` lasts a day.
    """
    given = _parsed(await _body(request, MAX_FEEDBACK_BYTES), dict[str, Any])
    if given.get("type") not in ("action", "label", "rule"):
        raise InvalidEvent("type: must be action, label or rule")
    if given.get("user") not in (None, user):
        raise InvalidEvent("user: not the user in the path")
    last = await backend.published(user)
    if not last and given["type"] != "rule":
        raise HTTPException(404, UNKNOWN)
    now = stamp(backend.lists, user, time.time())
    fields = given | {"user": user, "time": given.get("time") or now}
    if given.get("action") == "snoozed" and not given.get("until"):
        # From the event's own time, so that a second sending is the same event.
        fields["until"] = validate(fields | {"until": now}).time + SNOOZE
    event = validate(fields)
    await backend.publish([event])
    return Dated(accepted=1, time=event.time)


@router.post("/verdict", openapi_extra=_takes({"$ref": "#/components/schemas/Message"}))
async def verdict(request: Request, bearer: SignedIn, backend: Service) -> Verdict:
    """What a `received` event is, and what it asks. Nothing is changed or published."""
    event = decode(await _body(request, MAX_EVENT_BYTES))
    if not isinstance(event, Message) or event.type != "received":
        raise InvalidEvent("type: must be received")
    allow(bearer, event.user)
    return await verdict_of(backend.store, backend.settings, event)


@router.post("/replay", dependencies=[Depends(operator)])
async def replay(backend: Service, paused: bool = False, skip: bool = False) -> dict[str, bool]:
    """Pause or resume the replay or demo that this server shows, or skip to its end."""
    if not backend.replay:
        raise HTTPException(404, "No replay is running")
    backend.replay.skipping |= skip
    backend.replay.paused = paused and not backend.replay.skipping
    return {"paused": backend.replay.paused}


async def _body(request: Request, limit: int) -> bytes:
    refusal = HTTPException(413, f"The body is larger than {limit:,} bytes")
    if int(request.headers.get("content-length", 0)) > limit:
        raise refusal
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > limit:
            raise refusal
    return bytes(body)


def _parsed(body: bytes, shape: type[T]) -> T:
    try:
        return msgspec.json.decode(body, type=shape)
    except (ValueError, RecursionError) as error:
        raise InvalidEvent(f"body: {error}") from None
