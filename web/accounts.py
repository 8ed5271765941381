"""The routes that give and end a user's access, and that export or erase what is kept of them."""

import asyncio
import time
from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request, Response
from pydantic import BaseModel, Field

from .access import Addressee, Issuer, Owner, Service, operator, stored
from .export import MEDIA_TYPES, Format, exported
from .site import sign_in_link
from .tokens import TOKEN_DAYS
from .writing import Accepted

router = APIRouter()


class Token(BaseModel):
    token: str
    link: str = Field(description="It opens the page, signed in with the token.")


@router.post("/users/{user:path}/token", dependencies=[Depends(operator)])
async def token(
    user: Owner,
    request: Request,
    tokens: Issuer,
    backend: Service,
    days: Annotated[float, Query(gt=0, le=3_650)] = TOKEN_DAYS,
) -> Token:
    """A token that sees only this user."""
    token = tokens.issue(user, backend.revocations.after(user, time.time()), days)
    return Token(token=token, link=sign_in_link(request.app.state.public_url, token))


@router.delete("/users/{user:path}/token", status_code=204)
async def revoke(user: Addressee, backend: Service) -> None:
    """End every token that this user has been given so far."""
    await backend.revoke(user)


@router.delete("/users/{user:path}", status_code=202)
async def forget(user: Addressee, backend: Service) -> Accepted:
    """Erase this user, and end their tokens."""
    await backend.forget(user)
    return Accepted(accepted=1)


@router.get(
    "/users/{user:path}/export",
    response_class=Response,
    responses={200: {"content": {media: {} for media in MEDIA_TYPES.values()}}},
)
async def export(user: Owner, backend: Service, format: Format = "json") -> Response:
    """All that is kept of this user as JSON, or their graph as GraphML."""
    async with backend.measuring:
        body = await asyncio.to_thread(exported, await stored(backend, user), format)
    headers = {"Content-Disposition": f'attachment; filename="inboxrank.{format}"'}
    return Response(body, headers=headers, media_type=MEDIA_TYPES[format])
