"""What the service says of a user."""

from datetime import date, datetime

from pydantic import BaseModel, Field


class RunningQuality(BaseModel):
    """Where the last 200 or so answered conversations stood, just before the answer."""

    answers: int
    mrr: float = Field(description="The mean of 1 / place.")
    top3: float = Field(description="The share that were in the top three.")
    newest_mrr: float = Field(description="The same, had the list been newest first.")
    newest_top3: float


class ExpertWeights(BaseModel):
    day: date
    weights: list[float] = Field(description="MOSR's θ after that day, in the order of `experts`.")


class Status(BaseModel):
    user: str
    sequence: int
    as_of: datetime
    received: int
    sent: int
    answers: int
    labels: int
    contacts: int
    edges: int
    waiting_replies: int
    waiting_follow_ups: int
    rules: dict[str, str] = Field(description="Sender or `@domain`, to `vip` or `mute`.")
    model_version: int | None
    model_trained_at: datetime | None = Field(description="In event time, like `as_of`.")
    quality: RunningQuality
    experts: list[str]
    expert_weights: list[ExpertWeights]
    missing: list[str] = Field(description="What would make the ranking better.")
