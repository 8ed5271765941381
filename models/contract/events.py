"""The events of `mail.events`, and their limits."""

from datetime import UTC, date, datetime
from typing import Annotated, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import (
    AfterValidator,
    AwareDatetime,
    BaseModel,
    ConfigDict,
    Field,
    StringConstraints,
    TypeAdapter,
    field_validator,
    model_validator,
)

MAX_EVENT_BYTES = 50_000_000
MAX_STRUCTURE_BYTES = 5_000_000
"""For all of an event but its `body` and `raw`."""
MAX_RECIPIENTS = 10_000
MAX_USER = 320
MAX_ADDRESS = 1_000
MAX_ID = 2_000
MAX_REFERENCES = 2_000
MAX_HEADERS = 1_000
MAX_LINE = 20_000
MAX_JOB_LEVELS = 100_000
BODY_READ = 20_000
"""Ranking looks at no more of a body than this, so a producer may cut it here."""


def _still_short(user: str) -> str:
    """Lower case can be longer, as that of "İ" is, and the limit holds for what is kept."""
    if len(user) > MAX_USER:
        raise ValueError(f"longer than {MAX_USER} characters in lower case")
    return user


Time = Annotated[
    AwareDatetime,
    Field(gt=datetime(1970, 1, 2, tzinfo=UTC), lt=datetime(9999, 1, 1, tzinfo=UTC)),
]
Day = Annotated[date, Field(gt=date(1970, 1, 1), lt=date(9999, 1, 1))]
User = Annotated[
    str,
    StringConstraints(
        strip_whitespace=True,
        to_lower=True,
        max_length=MAX_USER,
        pattern=r"^[^\s\p{C}]+@[^\s\p{C}@]+$",
    ),
    AfterValidator(_still_short),
]
Address = Annotated[str, StringConstraints(max_length=MAX_ADDRESS)]
Sender = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_ADDRESS)
]
Addresses = Annotated[list[Address], Field(max_length=MAX_RECIPIENTS, fail_fast=True)]
MessageId = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_ID)
]
Reference = Annotated[str, StringConstraints(strip_whitespace=True, max_length=MAX_ID)]
Handle = Annotated[str, StringConstraints(max_length=MAX_ID)]
Line = Annotated[str, StringConstraints(max_length=MAX_LINE)]
Level = Annotated[int, Field(ge=1, le=5)]
ActionName = Literal[
    "opened", "starred", "unstarred", "archived", "deleted", "spam", "done", "snoozed",
    "dismissed", "restored", "unrated",
]  # fmt: skip
Kind = Literal["reply", "follow_up"]
Need = Literal["answer", "task", "promise"]
Category = Literal["person", "cold", "bulk", "notice", "calendar", "suspect"]
Link = Annotated[
    str,
    StringConstraints(
        max_length=MAX_ID, pattern=r"^(https://[^\s\p{C}/?#]|mid:|message:)[^\s\p{C}]+$"
    ),
]


class InvalidEvent(ValueError):
    """An event that breaks the contract. The text names the field and never quotes a value."""


class BaseEvent(BaseModel):
    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)

    user: User = Field(description="The mailbox owner's address, and the record's key.")
    time: Time = Field(description="When the mail system saw it, in RFC 3339.")


class Message(BaseEvent):
    """Mail that the user received or sent. `raw` may stand in place of the message's fields."""

    type: Literal["received", "sent"]
    id: MessageId
    sender: Sender = Field(alias="from", description="An address, bare or as `Name <address>`.")
    from_name: Line = Field(default="", description="The sender's display name.")
    to: Addresses = Field(default_factory=list)
    cc: Addresses = Field(default_factory=list)
    subject: Line = ""
    body: str = Field(
        default="",
        max_length=MAX_EVENT_BYTES,
        description="Plain text. It is reduced to features, not stored.",
    )
    in_reply_to: Reference | None = None
    references: list[Reference] = Field(
        default_factory=list, max_length=MAX_REFERENCES, fail_fast=True
    )
    headers: dict[Line, Line] = Field(default_factory=dict, max_length=MAX_HEADERS)
    attachments: int = Field(default=0, ge=0, le=1_000_000, description="How many it has.")
    reply_to: Addresses | None = Field(default=None, description="Where answers should go.")
    ref: Handle | None = Field(default=None, description="Your own handle, passed through.")
    link: Link | None = Field(default=None, description="A URL that opens the message.")
    need: Need | Literal["none"] | None = Field(
        default=None, description="Your own reading of what it asks, which wins over ours."
    )
    due: Day | None = Field(default=None, description="Its deadline, which wins over ours.")
    category: Category | None = Field(default=None, description="Its sort, which wins over ours.")


class Action(BaseEvent):
    """Something that the user did to a message."""

    type: Literal["action"]
    id: MessageId
    action: ActionName
    until: Time | None = Field(default=None, description="When a snooze ends.")
    kind: Kind | None = Field(
        default=None, description="Which item is meant, where the message holds one of each kind."
    )

    @model_validator(mode="after")
    def _snooze_has_an_end(self) -> Self:
        if self.action == "snoozed" and self.until is None:
            raise ValueError("until: required when action is snoozed")
        return self


class Label(BaseEvent):
    """The user's own judgement of a message, from 1 (least important) to 5."""

    type: Literal["label"]
    id: MessageId
    level: Level


class Rule(BaseEvent):
    """Always put a sender first (`vip`), never list them (`mute`), or neither (`none`)."""

    type: Literal["rule"]
    sender: Sender = Field(pattern=r"@[^\s@]+$", description="An address or `@domain`.")
    rule: Literal["vip", "mute", "none"]


class Profile(BaseEvent):
    """Facts about the user. Each field that is given replaces its earlier value."""

    type: Literal["profile"]
    aliases: Addresses | None = Field(default=None, description="The user's other addresses.")
    timezone: Address | None = Field(default=None, description="An IANA name: `Europe/Paris`.")
    domains: Addresses | None = Field(default=None, description="The user's organisation.")
    job_levels: dict[Address, Annotated[int, Field(ge=0, le=100)]] | None = Field(
        default=None, max_length=MAX_JOB_LEVELS, description="Address to level. 0 is the top."
    )
    same_person: dict[Address, Address] | None = Field(
        default=None,
        max_length=MAX_RECIPIENTS,
        description="A contact's other address, to their main one.",
    )

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, name: str | None) -> str | None:
        try:
            return name and ZoneInfo(name).key
        except (KeyError, ValueError, OSError):
            raise ValueError("not an IANA time zone, such as Europe/Paris") from None


class Tick(BaseEvent):
    """Time has passed."""

    type: Literal["tick"]


class Trained(BaseEvent):
    """The trainer has stored a new model for the user."""

    type: Literal["trained"]
    version: int = Field(ge=0, lt=2**63)


class Forget(BaseEvent):
    """Erase this user."""

    type: Literal["forget"]


Event = Message | Action | Label | Rule | Profile | Tick | Trained | Forget
EVENT: TypeAdapter[Event] = TypeAdapter(Annotated[Event, Field(discriminator="type")])


def encode(event: Event) -> bytes:
    return EVENT.dump_json(event, exclude_none=True)
