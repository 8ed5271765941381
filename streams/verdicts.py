"""A verdict on a message that is not, or not yet, published."""

import time

from ..models.contract.events import Message
from ..models.contract.verdict import Verdict
from ..models.inbox.intake import read_all
from ..models.settings import Settings
from ..models.tables.pages import Damaged, Missing
from ..state import prefetch
from ..state.entry import Entry
from ..state.errors import Unreadable
from ..state.store import Store


async def verdict_of(store: Store, settings: Settings, event: Message) -> Verdict:
    """The message is taken by a private copy of the pages that it needs, and nothing is saved."""
    (mail,) = read_all([event])
    entry, wanted = Entry(event.user, settings), [*prefetch.CORE, *prefetch.named_by(event, mail)]
    names: list[str] | None = None if settings.uses_papers else wanted
    while True:
        entry.absorb(*await store.read([(event.user, names)], reserve=False))
        try:
            entry.box.apply(event, time.time(), mail)
            return entry.box.verdict(event)
        except Missing as missing:
            entry.roll_back()
            more = prefetch.following(missing.page)
            names = more and entry.pages.lacking(wanted := wanted + more)
        except Damaged:
            raise Unreadable(event.user) from None
