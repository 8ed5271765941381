"""A verdict on a message that is not, or not yet, published."""

import time

from ..models.contract.events import Message
from ..models.contract.verdict import Verdict
from ..models.inbox.intake import read_all
from ..models.settings import Settings
from ..models.tables.pages import Missing
from ..state.entry import Entry
from ..state.prefetch import Prefetch
from ..state.store import Store


async def verdict_of(store: Store, settings: Settings, event: Message) -> Verdict:
    """The message is taken by a private copy of the pages that it needs, and nothing is saved."""
    (mail,) = read_all([event])
    entry, prefetch = Entry(event.user, settings), Prefetch([(event, mail)], settings.uses_papers)
    while True:
        await store.fetch([(entry, prefetch)], reserve=False)
        try:
            entry.box.apply(event, time.time(), mail)
            return entry.box.verdict(event)
        except Missing as missing:
            prefetch.missed(missing.page)
            entry.roll_back()
