"""A user's status, from what is kept of them."""

from datetime import UTC, date, datetime, timedelta

from ..contract.status import ExpertWeights, RunningQuality, Status
from ..graph.network import Network
from ..learning.pep.model import Model
from ..tables.rows import Activity, Experts
from .mosr.experts import NAMES
from .open_items import OpenItems

ENOUGH_ANSWERS = 10


def status(
    items: OpenItems, rules: dict[str, str], network: Network, model: Model | None, experts: Experts
) -> Status:
    """`items` are those of the one user."""
    (view,) = items.views
    activity, quality = view.activity, view.quality
    follow_ups = int(items.of.follow_up.sum())
    return Status(
        user=view.user,
        sequence=view.head.sequence,
        as_of=datetime.fromtimestamp(view.head.clock, UTC),
        received=activity.received,
        sent=activity.sent,
        answers=activity.answers,
        labels=activity.labels,
        contacts=len(network.addresses) - 1,
        edges=len(network.count),
        waiting_replies=len(items) - follow_ups,
        waiting_follow_ups=follow_ups,
        rules=rules,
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
            for day, weights in experts.weights.items()
        ],
        missing=_missing(activity, model),
    )


def _missing(activity: Activity, model: Model | None) -> list[str]:
    lacks = {
        "No received mail yet.": not activity.received,
        "No sent mail yet: without it, nothing shows what gets an answer.": not activity.sent,
        f"Only {activity.answers} answers seen, so the ranking still leans on the prior.": (
            activity.sent and activity.answers < ENOUGH_ANSWERS
        ),
        "No model from the trainer yet, so there are no clusters or learned levels.": not model,
    }
    return [sentence for sentence, lacking in lacks.items() if lacking]
