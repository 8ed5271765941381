"""The trainer: a second agent, told by a topic whose time window has closed."""

import asyncio
import logging
from collections import Counter
from datetime import UTC, datetime
from functools import partial

from ..models.events import Trained
from ..models.settings import Settings
from ..state.errors import Unreadable
from ..state.store import Store
from .connection import Connection
from .operation import Operation
from .outlet import KafkaOutlet
from .patience import Patience
from .records import Record
from .service import Service
from .topics import ensure_topics
from .training import retrain

log = logging.getLogger(__name__)


async def refresh(user: str, settings: Settings, store: Store, outlet: KafkaOutlet) -> str:
    """Train, store, then tell the worker. Returns `trained`, `unchanged` or `failed`."""
    try:
        entry = await store.entry(user, settings)
    except Unreadable:
        return "failed"
    if entry is None:
        return "unchanged"
    try:
        model = await retrain(entry)
    except Exception:
        return "failed"
    if model and not await store.save_model(entry, model):
        return "unchanged"
    serving = model or entry.box.model
    # A stored model that the worker has not heard of was left by a trainer that died just here.
    if serving and (model or serving.version != entry.header.adopted):
        time = datetime.fromtimestamp(serving.trained_at, UTC)
        event = Trained(type="trained", user=user, time=time, version=serving.version)
        await outlet.inject([(event, entry.header.partition)])
    if model:
        log.debug("trained", extra={"user": user, "version": model.version})
    return "trained" if model else "unchanged"


class Trainer(Service):
    batch_limit = 100
    """A rebalance waits for the batch in hand."""

    def __init__(
        self, settings: Settings, connection: Connection, operation: Operation, store: Store
    ) -> None:
        topic, group = connection.windows_topic, connection.trainer_group
        super().__init__(connection, operation, store, topic, group)
        self._settings = settings

    async def handle(self, records: list[Record]) -> None:
        for key in dict.fromkeys(record.key for record in records if record.value):
            user = (key or b"").decode(errors="replace")
            await self.patiently(partial(refresh, user, self._settings, self.store, self.outlet))
            self.health.progressed()


async def serve(settings: Settings, connection: Connection, operation: Operation) -> None:
    store = await Store.open(connection.redis, connection.prefix)
    await asyncio.to_thread(ensure_topics, connection)
    await Trainer(settings, connection, operation, store).run()


async def once(settings: Settings, connection: Connection, operation: Operation) -> Counter[str]:
    """Refresh every user with something new, whether or not their window has closed."""
    store = await Store.open(connection.redis, connection.prefix)
    await asyncio.to_thread(ensure_topics, connection)
    outlet, patiently = KafkaOutlet(connection), Patience(operation.stall_seconds)
    outcomes: Counter[str] = Counter()
    for user in await patiently(store.users):
        outcomes[await patiently(partial(refresh, user, settings, store, outlet))] += 1
    await outlet.close()
    await store.close()
    return outcomes
