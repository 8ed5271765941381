"""Who owes what in a conversation.

This is a function of the conversation's messages and marks alone. So a message that comes late,
an undo and a restored item need no rules of their own.
"""

from dataclasses import dataclass, field
from datetime import date

from msgspec import msgpack
from xxhash import xxh32_intdigest

from ..contract.events import Kind, Need
from ..settings import DAY, Settings
from ..tables.rows import FORGED, LIKELY, POSSIBLE, Filed, Mark
from .conversations import Thread, keys
from .errands import source_of
from .marks import CLOSING, FILING, RATING, in_force
from .numbers import item_key
from .people import People

UNASKED_PROMISE = 70
UNCLEAR = 35
EPOCH = date(1970, 1, 1).toordinal()
_encode = msgpack.Encoder().encode


@dataclass(slots=True)
class Obligation:
    """What waits between the user and one person. It becomes an item."""

    kind: Kind
    address: str
    holder: Filed
    """The message that holds the need, or else the newest."""
    members: list[Filed]
    need: Need | None = None
    chance: int = 0
    due: int = 0
    label: int = 0
    starred: bool = False
    snooze: Mark | None = None
    closed_by: Mark | None = None
    asked: set[int] = field(default_factory=set)
    """For a follow-up, all who may give the answer."""

    @property
    def key(self) -> int:
        return item_key(self.holder.key, self.kind == "follow_up")

    @property
    def newest(self) -> Filed:
        return self.members[-1]

    def holds(self, filed: Filed | None) -> bool:
        return any(member is filed for member in self.members)

    def stamp(self, private: bool) -> int:
        """A short hash of all that its item takes from the conversation."""
        holder, newest = self.holder, self.newest
        facts = (
            holder.time, holder.thread, holder.category, newest.key, newest.time, len(self.members),
            self.address, self.need, self.chance, self.due, self.label, self.starred, self.snooze,
            private,
        )  # fmt: skip
        return xxh32_intdigest(_encode(facts))

    def has_lapsed(self, now: float, settings: Settings, vip: bool = False) -> bool:
        """Whether it is plainly too old to list. `items.expiry` says exactly when an item goes."""
        if self.starred or self.snooze or self.label > 3 or self.due:
            return False
        days = max(settings.longest_keep, settings.need_days * bool(self.need or vip))
        waits = settings.follow_up_days * (self.kind == "follow_up")
        return now - self.newest.time > (days + waits) * DAY


@dataclass(slots=True)
class Account:
    """How a conversation stands."""

    owed: dict[str, Obligation] = field(default_factory=dict)
    """What is open of the kind `reply`, by party."""
    awaited: dict[str, Obligation] = field(default_factory=dict)
    """The same of the kind `follow_up`."""
    closed: list[Obligation] = field(default_factory=list)
    """By an action of the user's."""
    answered: dict[int, float] = field(default_factory=dict)
    """Each received message that the user answered, to the time of the answer."""
    settled: set[int] = field(default_factory=set)
    """Received messages that were dealt with in another way."""
    chased: set[int] = field(default_factory=set)
    private: bool = True
    """It came to the user, and not to everybody on a list."""

    @property
    def open(self) -> list[Obligation]:
        return [*self.owed.values(), *self.awaited.values()]


def account_of(thread: Thread, people: People, settings: Settings) -> Account:
    reckoning = _Reckoning(people, settings)
    marks = in_force(thread)
    for filed in thread:
        while marks and marks[0][0].time < filed.time and marks[0][1].key in reckoning.earlier:
            reckoning.mark(*marks.pop(0))
        reckoning.take(filed)
    for mark, filed in marks:
        reckoning.mark(mark, filed)
    return reckoning.account


class _Reckoning:
    def __init__(self, people: People, settings: Settings) -> None:
        self._people, self._settings = people, settings
        self.account = Account()
        self._owed, self._awaited = self.account.owed, self.account.awaited
        self._took_part = False
        self.earlier: dict[int, Filed] = {}
        self._label = 0

    def take(self, filed: Filed) -> None:
        if filed.role:
            self._errand(filed)
        elif filed.own:
            self._sent(filed)
        else:
            self._received(filed)
        self.earlier[filed.key] = filed
        self._took_part |= filed.own
        if filed.discussion or (filed.listed and not (filed.in_to or filed.in_cc)):
            self.account.private = False

    def mark(self, mark: Mark, filed: Filed) -> None:
        # Somebody else's mail can be in no other `reply` item than their own.
        parties = list(self._owed) if filed.own or filed.role else [self._party(filed)]
        places = [(self._owed, party) for party in parties if party in self._owed]
        for side, party in places + [(self._awaited, party) for party in self._awaited]:
            one = side[party]
            if not one.holds(filed) or (mark.kind or one.kind) != one.kind:
                continue
            if mark.name in FILING and one.need == "promise" and not mark.kind:
                continue  # filing a promise away, or the thanks for it, is not keeping it
            if mark.name in CLOSING:
                # Filing an earlier message says nothing of one that came after it.
                if filed is one.holder or filed is one.newest or mark.name == "spam":
                    one.closed_by = mark
                    self.account.closed.append(side.pop(party))
            elif mark.name == "snoozed":
                one.snooze = mark if mark.value > mark.time else None
            elif mark.name in RATING:
                one.label = int(mark.value)
            elif mark.name in ("starred", "unstarred"):
                one.starred = mark.name == "starred"
        if mark.name in RATING and not filed.own:
            self._label = int(mark.value)

    def _received(self, filed: Filed) -> None:
        party = self._party(filed)
        personal = filed.category in ("person", "cold") and not filed.generated
        if (self._owed or self._awaited) and personal and (not filed.via or filed.discussion):
            self._hear(filed, party)
            self._answer_for_the_group(filed, party)
        if (mine := self._owed.get(party)) and _shows_kept(filed, mine):
            self._settle(party)
        if filed.withdraws and (mine := self._owed.get(party)) and mine.need:
            self._settle(party)
        if not filed.id or party == self._people.me:
            return
        self._add("reply", party, filed, filed.need, request_of(filed), filed.due)
        promised = filed.promise >= (LIKELY if self._took_part else UNASKED_PROMISE)
        to_user = (filed.in_to and filed.to_count <= 2 and not filed.discussion) or filed.certain
        if promised and to_user and filed.category == "person":
            self._await_promise(filed, party)

    def _hear(self, filed: Filed, party: str) -> None:
        """What the user waited for may have come, or have been promised."""
        for other, wait in list(self._awaited.items()):
            if not self._may_answer(filed, party, other, wait):
                continue
            if wait.need and _changes_the_subject(filed):
                continue
            if filed.promise >= LIKELY and filed.id:
                self._awaited[party] = self._awaited.pop(other)
                wait.address = filed.address
                self._await_promise(filed, party)
            elif not _leaves_open(filed, wait):
                del self._awaited[other]

    def _may_answer(self, filed: Filed, party: str, asked: str, wait: Obligation) -> bool:
        people = self._people
        if party == asked or not wait.asked.isdisjoint(keys(filed, people)):
            return True
        question = wait.holder
        threaded = filed.parent in self.earlier
        if filed.discussion and threaded and question.own:
            return filed.parent == question.key or filed.delivers
        fellow = not keys(filed, people).isdisjoint(question.cc)
        colleague = source_of(filed.address) == source_of(wait.address)
        if colleague and not people.is_insider(filed.address):
            return (not filed.thanks and wait.need != "promise") or filed.delivers
        settles = filed.delivers or filed.promise >= LIKELY or not wait.need
        return settles and (fellow or (colleague and threaded))

    def _answer_for_the_group(self, filed: Filed, party: str) -> None:
        """A fellow recipient may deal with a request that singled nobody out."""
        if not (filed.delivers or filed.promise >= LIKELY) or filed.request >= LIKELY:
            return
        author, written = keys(filed, self._people), {*filed.to, *filed.cc}
        for other, one in list(self._owed.items()):
            request = one.holder
            if other == party or one.need in (None, "promise"):
                continue
            if request.singled_out or one.starred or one.snooze or one.label > 3:
                continue
            to_both = not author.isdisjoint(request.to) and request.to_count > 1
            to_alias = not request.in_to and filed.parent == request.key
            to_alias &= self._people.is_insider(filed.address) or filed.discussion
            if (to_both or to_alias) and not written.isdisjoint(keys(request, self._people)):
                self._settle(other)

    def _sent(self, filed: Filed) -> None:
        answered = None if filed.is_forward else self._answer(filed)
        if not (filed.id and filed.address):
            return
        address = answered.address if answered else filed.address
        party = self._party(answered) if answered else self._people.person(address)
        if filed.promise >= LIKELY:
            self._add("reply", party, filed, "promise", filed.promise, filed.promised_for, address)
        self._ask(filed)

    def _answer(self, filed: Filed) -> Filed | None:
        """Close what the user's message answers, and give the message that it replies to."""
        people, written = self._people, {*filed.to, *filed.cc}
        parent = self.earlier.get(filed.parent)

        def reaches(other: Filed) -> bool:
            if other.reply_to in written or not written.isdisjoint(keys(other, people)):
                return True
            indirect = other.via or other.discussion or other.role or other.request < LIKELY
            return other is parent and bool(indirect or not written)

        if _changes_the_subject(filed) and parent and parent.request >= LIKELY:
            return None
        received = [m for m in reversed(self.earlier.values()) if not m.own and reaches(m)]
        answered = parent if parent in received else next(iter(received), None)
        if answered and not answered.echo:
            self.account.answered.setdefault(answered.key, filed.time)
        promises = filed.promise >= LIKELY and not filed.echo
        for party, one in list(self._owed.items()):
            holder = one.holder
            in_the_open = holder.to_count + holder.cc_count > 1 or not holder.in_to
            chatter = not one.need and in_the_open and answered and not (one.starred or one.snooze)
            if holder.role == "bounce" and not reaches(holder):
                continue
            if chatter or any(map(reaches, one.members)):
                if one.need and (promises or _leaves_open(filed, one)):
                    continue
                self._settle(party)
        return answered

    def _ask(self, filed: Filed) -> None:
        party, asked = self._people.person(filed.address), {*(filed.to or filed.cc)}
        unread = not filed.certain and not (filed.cues and filed.cues.length)
        asks = filed.request >= LIKELY or unread or _is_pinned(filed)
        for other, wait in list(self._awaited.items()):
            if other == party or not asked.isdisjoint(wait.asked):
                if filed.time - wait.holder.time >= DAY and wait.holder.own:
                    self.account.chased.add(wait.holder.key)
                if (filed.withdraws and not asks) or _shows_kept(filed, wait):
                    del self._awaited[other]
                elif asks:
                    self._awaited[party] = self._awaited.pop(other)
        if asks:
            self._add(
                "follow_up", party, filed, filed.need, filed.request, filed.due
            ).asked |= asked

    def _errand(self, filed: Filed) -> None:
        """Only its own source, or the user, closes a program's task or an invitation."""
        if filed.own:
            if filed.role == "reply":
                for party in list(self._owed):
                    self._settle(party)
                self._awaited.clear()
            return
        party = f"{source_of(filed.address)} {filed.via}"
        chance = request_of(filed)
        if filed.role == "bounce":
            party = f"bounce of {filed.address}"
            if not (filed.certain or self._took_part):
                return
        elif party in self._owed and _closes_errand(filed):
            self._settle(party)
        elif filed.role == "request" and self._already_answered(filed):
            chance = 0
        self._add("reply", party, filed, filed.need, chance, filed.due)

    def _already_answered(self, invitation: Filed) -> bool:
        """An update that leaves the time as it was needs no second answer."""
        start = invitation.errand and invitation.errand.ends
        earlier = self.earlier.values()
        same_time = any(
            m.role == "request" and m.errand and m.errand.ends == start for m in earlier
        )
        return same_time and any(m.own and m.role == "reply" for m in earlier)

    def _await_promise(self, filed: Filed, party: str) -> None:
        wait = self._awaited.get(party)
        if not (wait and wait.holder is filed):
            self._add("follow_up", party, filed, "promise", filed.promise, filed.promised_for)

    def _add(
        self, kind: Kind, party: str, filed: Filed, need: Need, chance: int, due: int, to: str = ""
    ) -> Obligation:
        side = self._owed if kind == "reply" else self._awaited
        one = side.get(party)
        if one is None or one.has_lapsed(filed.time, self._settings):
            one = side[party] = Obligation(kind, to or filed.address, filed, [])
            one.label = self._label * (kind == "reply")
        if not one.need or chance >= POSSIBLE or filed.own:
            one.holder = filed
            if chance >= LIKELY:
                one.need, one.chance, one.due = need, chance, due or one.due
            elif not one.need:
                one.chance, one.due = chance, due
        one.members.append(filed)
        if one.snooze and one.snooze.value > filed.time and not filed.own:
            one.snooze = Mark(one.snooze.time, "snoozed", filed.time)  # new mail ends a snooze
        return one

    def _settle(self, party: str) -> None:
        self.account.settled.update(m.key for m in self._owed.pop(party).members)

    def _party(self, filed: Filed) -> str:
        """Mail that only claims an address never shares an item with that person's own."""
        person = self._people.person(filed.address)
        doubtful = filed.via or (filed.category == "suspect" and FORGED)
        return f"{person} {doubtful}" if doubtful else person


def request_of(filed: Filed) -> int:
    """The chance that a received message asks something, now that its sender is weighed too."""
    if filed.certain or filed.category in ("person", "notice", "calendar"):
        return filed.request
    doubt = 100 - filed.cues.cold if filed.category == "cold" and filed.cues else 0
    return min(LIKELY - 1, filed.request * doubt // 200)


def _leaves_open(filed: Filed, one: Obligation) -> bool:
    """Whether a message from the one who owes something falls short of delivering it."""
    if filed.holding:
        return one.need == "promise" or filed.request < LIKELY
    if one.need != "promise" or filed.attached or not (filed.cues and filed.cues.length):
        return False
    aside = filed.thanks or filed.request >= LIKELY
    return filed.settles < (LIKELY if aside else UNCLEAR)


def _shows_kept(filed: Filed, one: Obligation) -> bool:
    """Thanks for a promise come at once. Thanks that come once it is due are for the thing."""
    if not (filed.thanks and one.need == "promise") or filed.time - one.holder.time < 1.5 * DAY:
        return False
    day = EPOCH + filed.time // DAY
    return day >= one.due if one.due else filed.time - one.holder.time > 5 * DAY


def _closes_errand(filed: Filed) -> bool:
    if filed.role != "notice":
        return filed.role == "cancel"
    return (
        filed.request < LIKELY
        if filed.delivers
        else filed.settles >= POSSIBLE // 2 and filed.request < 30
    )


def _changes_the_subject(filed: Filed) -> bool:
    """A new topic, begun with Reply. A patch's next version and "(was: ...)" are still answers."""
    subject = filed.subject
    continues = filed.says_re or not subject or subject.startswith("[") or "(was" in subject
    return filed.echo and not (continues or filed.delivers)


def _is_pinned(filed: Filed) -> bool:
    return any(m.name in ("starred", "snoozed") or m.value > 3 for m in filed.marks)
