"""Training one user, for the trainer and for the embedded service alike."""

import asyncio
import logging
from contextlib import suppress

import xxhash
from msgspec.structs import replace

from ...models.learning.arrival import FEATURES
from ...models.learning.pep.model import Model
from ...models.mailbox import Mailbox
from ...state.codec import encode
from ..runtime import metrics
from ..runtime.logs import blame

log = logging.getLogger(__name__)

WINDOWS_FOR_SHOW = 8
"""A model that shapes no list is refreshed once in this many windows."""
_MODEL_FEATURES = {
    feature.name
    for feature in FEATURES
    if feature.group in ("social importance", "clusters and LSPR", "svm")
}


def shapes_lists(box: Mailbox) -> bool:
    """If not, the user's model is only there to be looked at, on the page or in an export."""
    if box.history.activity.labels or box.settings.ranker != "adaptive":
        return True
    return not _MODEL_FEATURES.isdisjoint(box.prior.arrival.inputs)


def wants_model(box: Mailbox) -> bool:
    """Whether the window that has just closed is worth the trainer's time."""
    return shapes_lists(box) or not box.head.model or box.windows % WINDOWS_FOR_SHOW == 0


async def retrain(box: Mailbox) -> Model | None:
    """The next model, or None if the inputs are those of the last. A failure is logged and raised.

    It runs in a thread, so that the loop still answers health checks and web requests.
    """
    try:
        model = await asyncio.to_thread(_train, box)
    except Exception as error:
        metrics.TRAININGS.labels("failed").inc()
        log.error("training failed", extra={"user": box.user, "error": blame(error)})
        raise
    metrics.TRAININGS.labels("trained" if model else "unchanged").inc()
    return model


async def train_in_place(box: Mailbox) -> bool:
    """Say whether a new model serves."""
    try:
        model = await retrain(box)
    except Exception:  # logged already, and the old model goes on serving
        return False
    if model:
        box.adopt(model)
    return model is not None


def _train(box: Mailbox) -> Model | None:
    network, examples, version = box.network(), box.examples(), box.models.versions()[-1]
    digest = xxhash.xxh3_64(encode((network.addresses, examples)))
    for column in (network.source, network.target, network.count):
        digest.update(column.tobytes())
    last, model = box.models.read(version), None
    if last and last.inputs == digest.digest():
        return None
    from ...models.learning.pep.training import train  # scikit-learn takes a second to import

    with metrics.TRAINING_TIME.time():
        # The first model with labels starts afresh, so it does not matter when earlier ones came.
        if last and (last.labels or not any(example.explicit for example in examples)):
            with suppress(Exception):  # a bad model must not block the one that would replace it
                model = train(network, examples, last, box.clock)
        model = model or train(network, examples, None, box.clock)
    return replace(model, version=version + 1, inputs=digest.digest())
