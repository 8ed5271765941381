"""What the service knows of a user."""

from datetime import UTC, date, datetime, timedelta
from typing import TYPE_CHECKING

from pydantic import BaseModel, Field

from ..tables.memory import ONLY
from ..tables.rows import Quality
from .mosr.experts import NAMES

if TYPE_CHECKING:
    from ..mailbox import Mailbox

ENOUGH_ANSWERS = 10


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


def status(box: "Mailbox") -> Status:
    memory, head, model = box.memory, box.memory.head, box.model
    quality = memory.quality.get(ONLY) or Quality()
    return Status(
        user=box.user,
        sequence=head.sequence,
        as_of=datetime.fromtimestamp(head.clock, UTC),
        received=head.received,
        sent=head.sent,
        answers=head.answers,
        labels=head.labels,
        contacts=len(memory.nodes) - (box.people.me in memory.nodes),
        edges=len(memory.edges),
        waiting_replies=len(box.replies.current()),
        waiting_follow_ups=len(box.follow_ups.current()),
        rules={sender: rule for sender, (rule, _) in memory.rules.items() if rule != "none"},
        model_version=model.version if model else None,
        model_trained_at=datetime.fromtimestamp(model.trained_at, UTC) if model else None,
        quality=RunningQuality(
            answers=quality.answers,
            mrr=quality.reciprocal_rank,
            top3=quality.top3,
            newest_mrr=quality.newest_reciprocal_rank,
            newest_top3=quality.newest_top3,
        ),
        experts=list(NAMES),
        expert_weights=[
            ExpertWeights(day=date(1970, 1, 1) + timedelta(day), weights=weights)
            for day, weights in memory.expert_weights.items()
        ],
        missing=_missing(box),
    )


def _missing(box: "Mailbox") -> list[str]:
    head = box.memory.head
    lacks = {
        "No received mail yet.": not head.received,
        "No sent mail yet: without it, nothing shows what gets an answer.": not head.sent,
        f"Only {head.answers} answers seen, so the ranking still leans on the prior.": (
            head.sent and head.answers < ENOUGH_ANSWERS
        ),
        "No model from the trainer yet, so there are no clusters or learned levels.": not box.model,
    }
    return [sentence for sentence, lacking in lacks.items() if lacking]
