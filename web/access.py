"""What a route depends on: the backend, and a bearer who may see the mailbox."""

import time
from typing import Annotated

from fastapi import Depends, HTTPException, Path, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from pydantic import TypeAdapter, ValidationError

from ..models.contract.events import User
from ..models.mailbox import Mailbox
from .backend import Backend
from .tokens import Bearer, Tokens

UNKNOWN = "No mail is known for this user"
_USER: TypeAdapter[str] = TypeAdapter(User)
Credentials = Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]


async def _backend(request: Request) -> Backend:
    return request.app.state.backend


async def _tokens(request: Request) -> Tokens:
    return request.app.state.tokens


Service = Annotated[Backend, Depends(_backend)]
Issuer = Annotated[Tokens, Depends(_tokens)]


async def _bearer(credentials: Credentials, tokens: Issuer, backend: Service) -> Bearer:
    bearer = credentials and tokens.bearer(credentials.credentials, time.time())
    if not bearer:
        reason = "The token is wrong or has expired" if credentials else "This needs a bearer token"
    elif backend.revocations.ends(bearer):
        reason = "The token was revoked"
    else:
        return bearer
    raise HTTPException(401, reason, {"WWW-Authenticate": "Bearer"})


SignedIn = Annotated[Bearer, Depends(_bearer)]


def allow(bearer: Bearer, user: str) -> None:
    if not bearer.sees(user):
        raise HTTPException(403, "This token is for another user")


async def operator(bearer: SignedIn) -> None:
    if bearer.user is not None:
        raise HTTPException(403, "This needs the operator's token")


async def _owner(user: Annotated[str, Path(max_length=320)], bearer: SignedIn) -> str:
    user = user.strip().lower()
    allow(bearer, user)
    return user


Owner = Annotated[str, Depends(_owner)]


async def _addressee(user: Owner) -> str:
    try:
        return _USER.validate_python(user)
    except ValidationError:
        raise HTTPException(422, "user: not a mail address") from None


Addressee = Annotated[str, Depends(_addressee)]
"""An owner for whom nothing need be stored, and whose address must therefore be checked."""


async def stored(backend: Backend, user: str) -> Mailbox:
    if box := await backend.mailbox(user):
        return box
    raise HTTPException(404, UNKNOWN)
