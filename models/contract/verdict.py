"""The records of `mail.verdicts`."""

from datetime import date
from typing import Literal

from pydantic import BaseModel, Field

from .events import Category, Need


class Verdict(BaseModel):
    """What one received message is, as of its arrival."""

    user: str
    id: str
    ref: str | None
    thread: str
    category: Category | Literal["automatic"] = Field(description="`automatic` is never listed.")
    need: Need | None = Field(description="What it asks of the user.")
    due: date | None
    level: int = Field(ge=1, le=5)
    probability: float = Field(ge=0, le=1)
    reasons: list[str] = Field(max_length=3)
