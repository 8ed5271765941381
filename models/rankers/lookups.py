"""Items that are not in the list: one message's verdict, and what the user has shelved."""

import copy
from datetime import UTC, datetime

import msgspec
from msgspec.structs import replace

from ..contract.events import Message
from ..contract.ranking import ShelvedItem
from ..contract.verdict import Verdict
from ..inbox.conversations import Conversations, Thread
from ..inbox.items import MUTE, Items, item_key, numbers_of, with_numbers
from ..inbox.obligations import Obligation, account_of, request_of
from ..inbox.people import People
from ..learning.prior import Prior
from ..settings import Settings
from ..tables.rows import LIKELY, Filed, Item
from .appraisal import Appraiser
from .listing import Listing
from .open_items import View
from .upkeep import threads_of

MAX_SHELVED = 200


class Lookups:
    """It changes nothing: scoring a message notes the score on it, so copies are scored."""

    def __init__(
        self,
        conversations: Conversations,
        items: Items,
        appraiser: Appraiser,
        people: People,
        settings: Settings,
        prior: Prior,
    ) -> None:
        self._conversations, self._appraiser, self._people = conversations, appraiser, people
        self._items, self._settings, self._prior = items, settings, prior

    def verdict(self, view: View, event: Message, key: int) -> Verdict:
        fields = {"user": view.user, "id": event.id, "ref": event.ref}
        found = self._conversations.find(key)
        if found is None or found[1].own:
            category = "automatic" if found is None else "person"
            thread = f"{key >> 15 if found is None else found[1].thread:012x}"
            reason = "Sent automatically" if found is None else "Your own message"
            fields |= {"category": category, "thread": thread, "need": None, "due": None}
            return Verdict.model_validate(
                fields | {"level": 1, "probability": 0, "reasons": [reason]}
            )
        subject, filed = found
        thread = copy.deepcopy(self._conversations.thread(subject, filed.thread))
        filed = next(each for each in thread if each.key == key and not each.echo)
        filed.id = event.id
        item = self._appraiser.item(subject, thread, _alone(filed))
        others = [other for other in view.items if other.newest != filed.key]
        return Verdict.model_validate(self._published(view, item, others) | fields)

    def shelved(self, view: View) -> list[ShelvedItem]:
        found: list[tuple[float, int, Thread, Obligation]] = []
        for subject, thread in threads_of(self._conversations, None, lambda filed: filed.marks):
            account = account_of(thread, self._people, self._settings)
            for one in (*account.closed, *account.open.values()):
                if mark := one.closed_by or (
                    one.snooze and one.snooze.value > view.head.clock and one.snooze
                ):
                    found.append((mark.time, subject, thread, one))
        found.sort(key=lambda entry: -entry[0])
        snoozed = [entry for entry in found if not entry[3].closed_by]
        closed = [entry for entry in found if entry[3].closed_by][:MAX_SHELVED]
        shelved = [self._shelve(view, *copy.deepcopy(entry[1:])) for entry in snoozed + closed]
        return sorted(shelved, key=lambda item: item.action_time, reverse=True)

    def _shelve(self, view: View, subject: int, thread: Thread, one: Obligation) -> ShelvedItem:
        mark = one.closed_by or one.snooze
        assert mark is not None
        key = item_key(one.holder.key, one.kind == "follow_up")
        before = self._items.get(key)
        one.snooze = None
        fields = self._published(view, self._appraiser.item(subject, thread, one, before), [])
        fields["action"], fields["action_time"] = mark.name, datetime.fromtimestamp(mark.time, UTC)
        fields["until"] = None if one.closed_by else datetime.fromtimestamp(mark.value, UTC)
        return ShelvedItem.model_validate(fields)

    def _published(self, view: View, item: Item, others: list[Item]) -> dict[str, object]:
        """The item as it would have been listed when it came, muted or not."""
        numbers = numbers_of(item)
        rule = numbers.rule * (numbers.rule != MUTE)
        item = with_numbers(item, shown_at=0, ends=0, rule=rule)
        then = view._replace(head=replace(view.head, clock=numbers.time), items=[item, *others])
        listing = Listing([then], self._settings, self._prior)
        (line,) = listing.lines((listing.open.places == 0).nonzero()[0])
        return msgspec.json.decode(line)


def _alone(filed: Filed) -> Obligation:
    """What a received message asks by itself."""
    chance = request_of(filed)
    need = filed.need if chance >= LIKELY else None
    return Obligation("reply", filed.address, filed, [filed], need, chance, filed.due)
