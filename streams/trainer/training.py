"""Training one user, for the trainer and for the embedded service alike."""

import asyncio
import logging
from contextlib import suppress

import xxhash
from msgspec.structs import replace

from ...models.learning.pep.model import Model
from ...models.mailbox import Mailbox
from ...state.codec import encode
from ...state.entry import Entry
from ..runtime import metrics
from ..runtime.logs import blame

log = logging.getLogger(__name__)


async def retrain(entry: Entry) -> Model | None:
    """The next model, or None if the inputs are those of the last. A failure is logged and raised.

    It runs in a thread, so that the loop still answers health checks and web requests.
    """
    try:
        result = await asyncio.to_thread(_train, entry.box, entry.model_inputs)
    except Exception as error:
        metrics.TRAININGS.labels("failed").inc()
        log.error("training failed", extra={"user": entry.user, "error": blame(error)})
        raise
    metrics.TRAININGS.labels("trained" if result else "unchanged").inc()
    if not result:
        return None
    model, entry.model_inputs = result
    # A damaged model leaves training nothing to count on from.
    return replace(model, version=max(model.version, int(entry.model_version or 0) + 1))


def _train(box: Mailbox, last_inputs: bytes) -> tuple[Model, bytes] | None:
    network, examples = box.network(), box.examples()
    digest = xxhash.xxh3_64(encode((network.addresses, examples)))
    for column in (network.source, network.target, network.count):
        digest.update(column.tobytes())
    if box.model and digest.digest() == last_inputs:
        return None
    from ...models.learning.pep.training import train  # scikit-learn takes a second to import

    with metrics.TRAINING_TIME.time():
        if box.model:
            with suppress(Exception):  # a bad model must not block the one that would replace it
                return train(network, examples, box.model, box.clock), digest.digest()
        return train(network, examples, None, box.clock), digest.digest()
