"""The trainer: a second agent, told by a topic whose time window has closed."""

import asyncio
import logging
from collections import Counter
from datetime import UTC, datetime
from functools import partial

from ...models.contract.events import Trained
from ...models.learning.pep.serving import model_page
from ...models.settings import Settings
from ...models.tables.pages import pack
from ...state.errors import Unreadable
from ...state.opening import open_store
from ...state.store import Store
from ..connection import Connection
from ..kafka.publisher import KafkaPublisher
from ..kafka.records import Record
from ..kafka.service import Service
from ..kafka.topics import ensure_topics
from ..runtime.retry import Retry
from ..runtime.settings import ProcessSettings
from .training import retrain

log = logging.getLogger(__name__)


async def refresh(user: str, settings: Settings, store: Store, publisher: KafkaPublisher) -> str:
    """Train, store, then tell the worker. Returns `trained`, `unchanged` or `failed`."""
    try:
        entry = await store.entry(user, settings)
    except Unreadable:
        return "failed"
    if entry is None:
        return "unchanged"
    try:
        model = await retrain(entry.box)
    except Exception:
        return "failed"
    if model and not await store.add_page(entry, model_page(model.version), pack(model)):
        return "unchanged"
    # A stored model that the worker has not heard of was left by a trainer that died just here.
    newest = model.version if model else entry.box.models.versions()[-1]
    if newest != entry.box.head.model:
        # Versions start again when Redis is rebuilt, so it is the time that makes this no repeat.
        event = Trained(type="trained", user=user, time=datetime.now(UTC), version=newest)
        await publisher.inject([(event, entry.header.partition)])
    if model:
        log.debug("trained", extra={"user": user, "version": model.version})
    return "trained" if model else "unchanged"


class Trainer(Service):
    batch_limit = 100
    """A rebalance waits for the batch in hand."""

    def __init__(
        self,
        settings: Settings,
        connection: Connection,
        process_settings: ProcessSettings,
        store: Store,
    ) -> None:
        topic, group = connection.windows_topic, connection.trainer_group
        super().__init__(connection, process_settings, store, topic, group)
        self._settings = settings

    async def handle(self, records: list[Record]) -> None:
        for key in dict.fromkeys(record.key for record in records if record.value):
            user = (key or b"").decode(errors="replace")
            await self.retrying(partial(refresh, user, self._settings, self.store, self.publisher))
            self.health.progressed()


async def serve(
    settings: Settings, connection: Connection, process_settings: ProcessSettings
) -> None:
    store = await open_store(connection.redis, connection.prefix)
    await asyncio.to_thread(ensure_topics, connection)
    await Trainer(settings, connection, process_settings, store).run()


async def once(
    settings: Settings, connection: Connection, process_settings: ProcessSettings
) -> Counter[str]:
    """Refresh every user with something new, whether or not their window has closed."""
    store = await open_store(connection.redis, connection.prefix)
    await asyncio.to_thread(ensure_topics, connection)
    publisher, retrying = KafkaPublisher(connection), Retry(process_settings.stall_seconds)
    outcomes: Counter[str] = Counter()
    for user in await retrying(store.users):
        outcomes[await retrying(partial(refresh, user, settings, store, publisher))] += 1
    await publisher.close()
    await store.close()
    return outcomes
