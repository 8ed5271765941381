"""The routes that read a mailbox."""

import asyncio
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Response
from pydantic import BaseModel, Field

from ..models.contract.ranking import Ranking
from ..models.contract.status import Status
from ..models.learning.pep.contacts import ContactRecord, contact_records
from ..models.mailbox import Mailbox
from .access import UNKNOWN, Owner, Service, SignedIn, stored

router = APIRouter()


class Users(BaseModel):
    operator: bool = Field(description="Whether the token is the operator's.")
    total: int = Field(description="How many users match, before the cut to `limit`.")
    users: list[str]


class Link(BaseModel):
    source: str
    target: str
    messages: int


class Contacts(BaseModel):
    total: int
    contacts: list[ContactRecord] = Field(description="By PageRank, highest first.")
    links: list[Link] = Field(description="Who wrote to whom, among these and the user.")


@router.get("/users")
async def users(
    bearer: SignedIn,
    backend: Service,
    containing: str = "",
    limit: Annotated[int, Query(ge=1, le=100_000)] = 200,
) -> Users:
    """The users that this token sees."""
    seen = [bearer.user] if bearer.user else backend.users()
    found = [user for user in seen if containing.lower() in user]
    return Users(operator=bearer.user is None, total=len(found), users=found[:limit])


@router.get("/users/{user:path}/ranking", response_model=Ranking)
async def ranking(
    user: Owner, backend: Service, top: Annotated[int | None, Query(ge=1, le=1_000)] = None
) -> Response | Ranking:
    """The last published list, or with `top` a list of that many items of each kind."""
    if top:
        return (await stored(backend, user)).ranking(top)
    if published := await backend.published(user):
        return Response(published.record, media_type="application/json")
    raise HTTPException(404, UNKNOWN)


@router.get("/users/{user:path}/status")
async def status(user: Owner, backend: Service) -> Status:
    """Counts, rules, ranking quality and MOSR's weights."""
    return (await stored(backend, user)).status()


@router.get("/users/{user:path}/contacts")
async def contacts(
    user: Owner, backend: Service, limit: Annotated[int, Query(ge=1, le=1_000)] = 100
) -> Contacts:
    """The most important people of the user's network, with their clusters."""
    async with backend.measuring:
        return await asyncio.to_thread(_contacts, await stored(backend, user), limit)


def _contacts(box: Mailbox, limit: int) -> Contacts:
    user, network = box.user, box.network()
    records = contact_records(user, network, box.model)[1:]
    chosen = sorted(records, key=lambda r: (r.pagerank, r.total_degree), reverse=True)[:limit]
    names = [user, *network.addresses[1:]]
    shown = {user, *(record.contact for record in chosen)}
    edges = zip(
        *(part.tolist() for part in (network.source, network.target, network.count)), strict=True
    )
    links = [
        Link(source=names[source], target=names[target], messages=count)
        for source, target, count in edges
        if names[source] in shown and names[target] in shown
    ]
    return Contacts(total=len(records), contacts=chosen, links=links)
