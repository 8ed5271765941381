"""The routes that read a mailbox."""

import asyncio
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Response
from pydantic import BaseModel, Field

from ..models.contract.contacts import ContactRecord
from ..models.contract.ranking import Ranking, ShelvedItem
from ..models.contract.status import Status
from ..models.mail.addresses import is_unattended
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
    names: dict[str, str] = Field(description="The display names that are known of them.")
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


@router.get("/users/{user:path}/shelved")
async def shelved(user: Owner, backend: Service) -> list[ShelvedItem]:
    """What the user has closed or snoozed, latest first."""
    return (await stored(backend, user)).shelved()


@router.get("/users/{user:path}/status")
async def status(user: Owner, backend: Service) -> Status:
    """Counts, rules, ranking quality and MOSR's weights."""
    return (await stored(backend, user)).status()


@router.get("/users/{user:path}/contacts")
async def contacts(
    user: Owner,
    backend: Service,
    limit: Annotated[int, Query(ge=1, le=1_000)] = 100,
    people: Annotated[bool, Query(description="Leave out programs and one-way senders.")] = False,
) -> Contacts:
    """The most important people of the user's network, with their clusters."""
    async with backend.measuring:
        return await asyncio.to_thread(_contacts, await stored(backend, user), limit, people)


def _contacts(box: Mailbox, limit: int, people: bool) -> Contacts:
    from ..models.learning.pep.contacts import contact_records  # scipy is slow to import

    user, network = box.user, box.network()
    records = contact_records(user, network, box.model)[1:]
    if people:
        # Nobody writes to a newsletter, whatever its address.
        records = [r for r in records if r.in_degree and not is_unattended(r.contact)]
    chosen = sorted(records, key=lambda r: (r.pagerank, r.total_degree), reverse=True)[:limit]
    addresses = [user, *network.addresses[1:]]
    shown = {user, *(record.contact for record in chosen)}
    edges = zip(
        *(part.tolist() for part in (network.source, network.target, network.count)), strict=True
    )
    links = [
        Link(source=addresses[source], target=addresses[target], messages=count)
        for source, target, count in edges
        if addresses[source] in shown and addresses[target] in shown
    ]
    names = {r.contact: name for r in chosen if (name := box.history.contact(r.contact).name)}
    return Contacts(total=len(records), contacts=chosen, names=names, links=links)
