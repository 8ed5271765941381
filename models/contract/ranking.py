"""The records of `mail.rankings`."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field

from ..settings import RankerName

Kind = Literal["reply", "follow_up"]


class Item(BaseModel):
    """A conversation in which somebody waits."""

    id: str = Field(description="The newest waiting message of the conversation.")
    kind: Kind = Field(description="`reply`: they wait for you. `follow_up`: you wait for them.")
    contact: str
    subject: str
    time: datetime
    probability: float = Field(
        ge=0,
        le=1,
        description="The chance that the user acts on it. Only a score unless from `adaptive`.",
    )
    level: int = Field(ge=1, le=5, description="Importance, from 1 (least) to 5.")
    reasons: list[str] = Field(max_length=3)


class Ranking(BaseModel):
    """A user's whole current list."""

    user: str
    sequence: int = Field(description="Never goes down. A repeated record has the same number.")
    as_of: datetime = Field(description="The user's clock: their latest event time.")
    last_event_id: str | None = Field(description="The `id` of the last event taken that had one.")
    ranker: RankerName
    waiting: int = Field(description="How many items there are before the list is cut to `top`.")
    items: list[Item] = Field(description="Best first.")
