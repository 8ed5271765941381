"""The records of `mail.rankings`."""

from datetime import date, datetime

from pydantic import BaseModel, Field

from ..settings import RankerName
from .events import ActionName, Category, Kind, Need


class Item(BaseModel):
    """Something between the user and one person that is not yet dealt with."""

    id: str = Field(description="The message that holds the need, or else the newest waiting one.")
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
    need: Need | None = Field(
        default=None, description="What the user owes (`reply`) or the contact does (`follow_up`)."
    )
    due: date | None = Field(default=None, description="The deadline, in the user's time zone.")
    category: Category = "person"
    thread: str = Field(default="", description="The conversation. Items may share one.")
    contact_name: str | None = None
    ref: str | None = Field(default=None, description="As the message's event gave it.")
    link: str | None = Field(default=None, description="As the message's event gave it.")
    excerpt: str | None = Field(
        default=None, description="The sentence that holds the need. Only with `--excerpts`."
    )
    pinned: bool = Field(default=False, description="By a star, a VIP rule or a snooze's end.")
    rating: int | None = Field(default=None, description="The level that the user gave it.")


class ShelvedItem(Item):
    """An item that the user has closed or snoozed. The action `restored` brings it back."""

    action: ActionName
    action_time: datetime
    until: datetime | None = Field(default=None, description="When the snooze ends.")


class Counts(BaseModel):
    reply: int = 0
    follow_up: int = 0


class Ranking(BaseModel):
    """A user's whole current list."""

    user: str
    sequence: int = Field(description="Never goes down. A repeated record has the same number.")
    as_of: datetime = Field(description="The user's clock: their latest event time.")
    last_event_id: str | None = Field(description="The `id` of the last event taken that had one.")
    ranker: RankerName
    waiting: int = Field(description="How many items there are before the list is cut to `top`.")
    open: Counts = Field(default=Counts(), description="Items with a need, before the cut.")
    items: list[Item] = Field(description="Best first.")
