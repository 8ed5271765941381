"""Keeps the open items in step with the conversations that they come from."""

from collections import defaultdict
from collections.abc import Callable, Iterator

from ..inbox.conversations import Conversations, Thread
from ..inbox.filing import Draft
from ..inbox.items import Items, item_key, time_of
from ..inbox.obligations import Account
from ..inbox.people import key_of
from ..inbox.rules import Rules
from ..settings import Settings
from ..tables.rows import Contact, Head
from .appraisal import Appraiser


class Upkeep:
    """The one writer of the open items."""

    def __init__(
        self, items: Items, appraiser: Appraiser, rules: Rules, head: Head, settings: Settings
    ) -> None:
        self._items, self._appraiser, self._rules = items, appraiser, rules
        self._head, self._settings = head, settings

    def update(self, subject: int, thread: Thread, account: Account, new: Draft | None) -> None:
        """Replace a conversation's items with those of its account."""
        items, clock, settings = self._items, self._head.clock, self._settings
        stale = {
            key
            for filed in thread
            if filed.id
            for key in (item_key(filed.key, False), item_key(filed.key, True))
            if items.get(key)
        }
        for one in account.open.values():
            if one.has_lapsed(clock, settings) and one.has_lapsed(
                clock, settings, self._rules.of(one.address) == "vip"
            ):
                continue
            key = item_key(one.holder.key, one.kind == "follow_up")
            excerpts = new.excerpts if new and new.filed is one.holder else None
            items.put(key, self._appraiser.item(subject, thread, one, items.get(key), excerpts))
            stale.discard(key)
        for one in account.closed:
            if item := items.get(item_key(one.holder.key, one.kind == "follow_up")):
                one.holder.reasons = item.reasons
        for key in sorted(stale):
            items.drop(key)
        items.bound()

    def expire(self) -> None:
        self._items.expire(self._head.clock)

    def apply_rules(self) -> None:
        for key, item in self._items:
            self._items.put(key, self._appraiser.reruled(item))

    def apply_contacts(self, contacts: list[Contact]) -> None:
        by_key = {key_of(contact.address): contact for contact in contacts}
        for key, item in self._items.with_contacts(by_key):
            if (changed := self._appraiser.recontacted(item, by_key[item.contact])) is not item:
                self._items.put(key, changed)

    def subjects_with(self, contact: int, since: float) -> list[int]:
        """Where a contact's items of after a time are filed."""
        items = (item for _, item in self._items.with_contacts({contact}))
        return sorted({item.subject for item in items if time_of(item) > since})


def threads_of(
    conversations: Conversations, subjects: list[int] | None, wanted: Callable[..., bool]
) -> Iterator[tuple[int, Thread]]:
    """The conversations that have a wanted message, under these subjects or under any."""
    for subject in [key for key, _ in conversations.all()] if subjects is None else subjects:
        threads: dict[int, Thread] = defaultdict(list)
        for filed in conversations.under(subject):
            threads[filed.thread].append(filed)
        yield from ((subject, thread) for thread in threads.values() if any(map(wanted, thread)))
