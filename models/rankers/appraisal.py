"""From a conversation's obligations to items, with all that a list will need worked out."""

from bisect import bisect
from collections.abc import Mapping
from datetime import UTC, date, datetime, time, timedelta
from math import ceil, floor

from ..inbox.conversations import Thread
from ..inbox.faces import Face
from ..inbox.items import touch_of
from ..inbox.numbers import (
    HAS_TEXT,
    LONGEST_WAIT,
    MINUTE,
    MOST_MESSAGES,
    MUTE,
    NEED,
    OWN,
    PRIVATE,
    SNOOZED,
    STARRED,
    VIP,
    Numbers,
    short_key,
)
from ..inbox.obligations import Obligation
from ..inbox.people import People, key_of
from ..inbox.rules import Rules
from ..learning.context import Context, Papers
from ..learning.history import History, rating_of
from ..learning.learner import Learner
from ..learning.rates import logit
from ..learning.scorer import Scorer
from ..learning.senders import suspicion
from ..settings import DAY, Settings
from ..tables.rows import FORGED, Contact, Filed
from .reasons import headline

UNSCORED = -4.0
"""The log-odds of an answer to the user's own promise, or a chase of someone else's."""
UNANSWERED_SENDER = 3
DISMISSAL = 0.7
"""What is left of a sender's requests' chance, for each time that the user said there was none."""
LEVEL_STEPS = [logit(p) for p in (0.01, 0.05, 0.2, 0.6)]
_RULES = {"vip": VIP, "mute": MUTE, "none": 0}


class Appraiser:
    def __init__(
        self,
        settings: Settings,
        people: People,
        rules: Rules,
        history: History,
        learner: Learner,
        scorer: Scorer,
        papers: Papers,
    ) -> None:
        self._settings, self._people, self._rules = settings, people, rules
        self._history, self._learner, self._scorer, self._papers = history, learner, scorer, papers

    def item(
        self,
        subject: int,
        thread: Thread,
        one: Obligation,
        private: bool,
        before: Face | None = None,
        excerpts: Mapping[str, str] | None = None,
    ) -> tuple[Numbers, Face]:
        """`before` is of the item that the same message held, and `excerpts` that message's."""
        holder, newest, history = one.holder, one.newest, self._history
        contact = history.contact(self._party(one))
        scored = [m for m in (holder, newest) if m.own == (one.kind == "follow_up")]
        told = before.reasons if before else holder.reasons or None
        reasons = None if holder.score is None else told
        for filed in scored:
            if filed.score is None or (filed is holder and reasons is None):
                found = self._score(filed, thread)
                reasons = found if filed is holder else reasons
        score = max((m.score or 0 for m in scored), default=1_000 * UNSCORED) / 1_000

        chance = one.chance / 100
        if one.kind == "reply" and not (holder.own or holder.certain or holder.role == "bounce"):
            chance *= DISMISSAL ** max(0, contact.dismissals - contact.answers // 2)
        need = one.need if chance >= 0.5 else None
        waits = self._settings.follow_up_days * DAY if holder.own and one.kind == "follow_up" else 0
        via = FORGED if holder.category == "suspect" else holder.via
        shown_at = one.snooze.value if one.snooze else holder.time + waits
        has_text = bool(holder.cues and holder.cues.length) or holder.certain
        rating, known, wrote, heard = record_of(contact)
        numbers = Numbers(
            key=one.key,
            time=newest.time,
            stamp=one.stamp(private),
            contact=key_of(contact.address),
            subject=subject,
            newest=short_key(newest.key),
            wait=max(-LONGEST_WAIT, min(LONGEST_WAIT, floor(shown_at - newest.time))),
            due=_minute(self._end_of(one.due)) if need and one.due else 0,
            ends=_minute(holder.errand.ends) if need and holder.errand else 0,
            score=score,
            owed=chance * _weight(one, thread, contact, self._people),
            delay=(contact.delays - contact.answers * history.delay) / (contact.answers + 3),
            messages=min(len(one.members), MOST_MESSAGES),
            flags=NEED * (need is not None)
            | HAS_TEXT * has_text
            | PRIVATE * private
            | OWN * holder.own
            | STARRED * one.starred
            | SNOOZED * (one.snooze is not None),
            label=one.label,
            rule=self.rule(one.address, via),
            rating=rating,
            touch=touch_of(newest.time, known, wrote, heard),
        )
        self.set_levels(numbers, contact)
        fresh = (excerpts or {}).get("promise" if need == "promise" else "request")
        excerpt = (
            (fresh or (before.excerpt if before else None))
            if need and self._settings.excerpts
            else None
        )
        doubt = holder.category == "suspect" and suspicion(holder, history, self._people)
        return numbers, Face(
            holder.id,
            one.kind,
            self._people.shown(one.address),
            holder.subject,
            datetime.fromtimestamp(holder.time, UTC),
            need,
            date.fromordinal(one.due) if need and one.due else None,
            holder.category,
            f"{holder.thread:012x}",
            (not holder.own and holder.name) or contact.name or None,
            holder.ref,
            holder.link,
            excerpt or None,
            via,
            doubt or headline(one, need),
            tuple(reasons or ()),
        )

    def set_levels(self, numbers: Numbers, contact: Contact | None = None) -> None:
        """What the SVMs say, and that within the range of the user's labels. Each may be 0."""
        numbers.svm_level = numbers.rated_level = 0
        if numbers.flags & OWN or not (self._history.activity.labels or self._settings.uses_papers):
            return
        model, contact = self._papers.model(), contact or self._history.contact_by(numbers.contact)
        if model and (level := model.level(contact.address, self._learner.tokens(numbers.key))):
            lowest, highest = (model.labels and model.rated(contact.address)) or (0, 0)
            blend = round((2 * level + 1 + bisect(LEVEL_STEPS, numbers.score)) / 3)
            numbers.svm_level, numbers.rated_level = level, max(lowest, min(highest, blend))

    def rule(self, address: str, via: str) -> int:
        """An address that is only claimed can be muted, but earns no VIP's place."""
        rule = _RULES[self._rules.of(address)]
        return (min(rule, 0) or _RULES[self._rules.of(via)]) if via else rule

    def _score(self, filed: Filed, thread: Thread) -> list[str]:
        """A message keeps its first score, so that an undo puts its item back as it was."""
        context = Context(filed, thread, self._history, self._people, self._papers)
        if filed.own:
            score, reasons = self._scorer.sent(context)
        else:
            context.tokens = self._learner.tokens(filed.key)
            wording = self._learner.wording.lift(context.tokens)
            score, reasons = self._scorer.received(context, wording)
        if filed.score is None:
            filed.score = round(1_000 * score)
        return reasons

    def _party(self, one: Obligation) -> str:
        holder = one.holder
        return self._people.person(one.address) if holder.own else self._history.author(holder)

    def _end_of(self, ordinal: int) -> float:
        day = date.fromordinal(min(ordinal, date.max.toordinal() - 2)) + timedelta(1)
        return datetime.combine(day, time(), self._people.zone or UTC).timestamp()


def _minute(time: float) -> int:
    """A calendar may name any time, and one before 1970 has passed all the same."""
    return max(1, ceil(time / MINUTE)) if time else 0


def record_of(contact: Contact) -> tuple[float, bool, int, int]:
    """What a contact's items follow: their rating, `KNOWN`, and the latest mail each way."""
    wrote, heard = contact.wrote or (0,), contact.heard or (0,)
    return rating_of(contact), contact.sent > 0, wrote[-1], heard[-1]


def _weight(one: Obligation, thread: Thread, contact: Contact, people: People) -> float:
    """Who asks: someone whom the user writes to counts for more than a stranger or a program."""
    holder = one.holder
    if holder.own or holder.certain or contact.sent or contact.rating_sum > 0:
        return 1.0
    if people.is_insider(one.address) and not holder.via:
        return 0.95
    keeps_writing = not holder.role and contact.received - len(thread) >= UNANSWERED_SENDER
    return 0.4 if keeps_writing else 0.9
