"""With no trainer process, a model that shapes no list is made only when no event is waiting.

A replay thus trains such a user once, and not once for each window of their history.
"""

from contextlib import suppress

from ...models.settings import Settings
from ...state.cache import Cache
from ...state.errors import Unreadable
from ...state.store import Store
from .training import shapes_lists, train_in_place


async def catch_up(user: str, settings: Settings, store: Store, cache: Cache) -> None:
    """Call between two batches."""
    with suppress(Unreadable):  # their next event reports it
        entry = cache.take(user) or await store.entry(user, settings)
        if entry is None:
            return
        trained = not shapes_lists(entry.box) and await train_in_place(entry.box)
        if not trained or await store.save([entry.stage(changed=True)]) == [True]:
            cache.put(entry)
