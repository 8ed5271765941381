"""Keeps the open items in step with the conversations that they come from."""

from collections import defaultdict
from collections.abc import Callable, Iterator

from ..inbox.conversations import Conversations, Thread
from ..inbox.filing import Draft
from ..inbox.items import Items
from ..inbox.numbers import item_key
from ..inbox.obligations import Account
from ..inbox.people import key_of
from ..inbox.rules import Rules
from ..settings import Settings
from ..tables.rows import Contact, Head
from .appraisal import Appraiser, record_of


class Upkeep:
    """The one writer of the open items."""

    def __init__(
        self, items: Items, appraiser: Appraiser, rules: Rules, head: Head, settings: Settings
    ) -> None:
        self._items, self._appraiser, self._rules = items, appraiser, rules
        self._head, self._settings = head, settings

    def update(
        self, subject: int, thread: Thread, account: Account, new: Draft | None, afresh: bool
    ) -> None:
        """Make a conversation's items those of its account.

        Unless they are wanted `afresh`, one whose obligation stands as it did is left alone.
        """
        items, clock, settings = self._items, self._head.clock, self._settings
        stale = {
            key
            for filed in thread
            if filed.id
            for key in (item_key(filed.key, False), item_key(filed.key, True))
            if key in items
        }
        for one in account.open:
            if one.has_lapsed(clock, settings) and one.has_lapsed(
                clock, settings, self._rules.of(one.address) == "vip"
            ):
                continue
            key, private = one.key, account.private
            stale.discard(key)
            if afresh or items.stamp(key) != one.stamp(private):
                excerpts = new.excerpts if new and new.filed is one.holder else None
                before = items.face(key)
                items.put(*self._appraiser.item(subject, thread, one, private, before, excerpts))
        for one in account.closed:
            if face := items.face(one.key):
                one.holder.reasons = list(face.reasons)
        for key in sorted(stale):
            items.drop(key)
        items.bound()

    def expire(self) -> None:
        self._items.expire(self._head.clock)

    def apply_rules(self) -> None:
        """This reads every item's face."""
        for numbers in self._items:
            face = self._items.face(numbers.key)
            assert face is not None
            numbers.rule = self._appraiser.rule(face.contact, face.via)
            self._items.put(numbers)

    def apply_model(self) -> None:
        """This reads the examples and the contacts of all items."""
        for numbers in self._items:
            before = numbers.svm_level, numbers.rated_level
            self._appraiser.set_levels(numbers)
            if (numbers.svm_level, numbers.rated_level) != before:
                self._items.put(numbers)

    def apply_contacts(self, contacts: list[Contact]) -> None:
        for contact in contacts:
            self._items.follow(key_of(contact.address), *record_of(contact))

    def subjects_with(self, contact: int, since: float) -> list[int]:
        """Where a contact's items of after a time are filed."""
        items = self._items.with_contact(contact)
        return sorted({item.subject for item in items if item.time > since})


def threads_of(
    conversations: Conversations, subjects: list[int] | None, wanted: Callable[..., bool]
) -> Iterator[tuple[int, Thread]]:
    """The conversations that have a wanted message, under these subjects or under any."""
    for subject in [key for key, _ in conversations.all()] if subjects is None else subjects:
        threads: dict[int, Thread] = defaultdict(list)
        for filed in conversations.under(subject):
            threads[filed.thread].append(filed)
        yield from ((subject, thread) for thread in threads.values() if any(map(wanted, thread)))
