"""Items that are not in the list: one message's verdict, and what the user has shelved."""

import copy
from datetime import UTC, datetime

import msgspec
import numpy as np
from msgspec.structs import replace

from ..contract.events import Message
from ..contract.ranking import ShelvedItem
from ..contract.verdict import Verdict
from ..inbox import faces
from ..inbox.conversations import Conversations, Thread, thread_key
from ..inbox.faces import Face
from ..inbox.items import Items
from ..inbox.numbers import MUTE, ROW, Numbers, pack
from ..inbox.obligations import Obligation, account_of, request_of
from ..inbox.people import People
from ..learning.prior import Prior
from ..settings import Settings
from ..tables.rows import LIKELY, Filed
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
            thread = f"{thread_key(key) if found is None else found[1].thread:012x}"
            reason = "Sent automatically" if found is None else "Your own message"
            fields |= {"category": category, "thread": thread, "need": None, "due": None}
            return Verdict.model_validate(
                fields | {"level": 1, "probability": 0, "reasons": [reason]}
            )
        subject, filed = found
        thread = copy.deepcopy(self._conversations.thread(subject, filed.thread))
        filed = next(each for each in thread if each.key == key and not each.echo)
        filed.id = event.id
        private = account_of(thread, self._people, self._settings).private
        numbers, face = self._appraiser.item(subject, thread, _alone(filed), private)
        return Verdict.model_validate(self._published(view, numbers, face) | fields)

    def shelved(self, view: View) -> list[ShelvedItem]:
        found: list[tuple[float, int, Thread, Obligation, bool]] = []
        for subject, thread in threads_of(self._conversations, None, lambda filed: filed.marks):
            account = account_of(thread, self._people, self._settings)
            for one in (*account.closed, *account.open):
                if mark := one.closed_by or (
                    one.snooze and one.snooze.value > view.head.clock and one.snooze
                ):
                    found.append((mark.time, subject, thread, one, account.private))
        found.sort(key=lambda entry: -entry[0])
        snoozed = [entry for entry in found if not entry[3].closed_by]
        closed = [entry for entry in found if entry[3].closed_by][:MAX_SHELVED]
        shelved = [self._shelve(view, *copy.deepcopy(entry[1:])) for entry in snoozed + closed]
        return sorted(shelved, key=lambda item: item.action_time, reverse=True)

    def _shelve(
        self, view: View, subject: int, thread: Thread, one: Obligation, private: bool
    ) -> ShelvedItem:
        mark = one.closed_by or one.snooze
        assert mark is not None
        before = self._items.face(one.key)
        one.snooze = None
        item = self._appraiser.item(subject, thread, one, private, before)
        fields = self._published(view._replace(numbers=b""), *item)
        fields["action"], fields["action_time"] = mark.name, datetime.fromtimestamp(mark.time, UTC)
        fields["until"] = None if one.closed_by else datetime.fromtimestamp(mark.value, UTC)
        return ShelvedItem.model_validate(fields)

    def _published(self, view: View, numbers: Numbers, face: Face) -> dict[str, object]:
        """The item as it would have been listed when it came, muted or not."""
        numbers.wait, numbers.ends, numbers.rule = 0, 0, numbers.rule * (numbers.rule != MUTE)
        rows = np.frombuffer(view.numbers, ROW)
        earlier = rows.compress((rows["newest"] != numbers.newest) & (rows["time"] <= numbers.time))
        head = replace(view.head, clock=numbers.time)
        then = view._replace(
            head=head,
            numbers=earlier.tobytes() + pack(numbers),
            read=lambda _: [faces.encode(face)],
        )
        listing, newest = Listing([then], self._settings, self._prior), np.zeros(1, np.intp)
        (line,) = listing.lines(listing.open.only(newest), newest)
        return msgspec.json.decode(line)


def _alone(filed: Filed) -> Obligation:
    """What a received message asks by itself."""
    chance = request_of(filed)
    need = filed.need if chance >= LIKELY else None
    return Obligation("reply", filed.address, filed, [filed], need, chance, filed.due)
