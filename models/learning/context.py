"""A message beside the user's history before it, gathered once for all of its features.

It is the history as of the message's own time, so the message can be scored again when more of
that history comes.
"""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import log1p

from ..inbox.conversations import Thread
from ..inbox.people import People
from ..settings import DAY, HOUR
from ..tables.rows import Contact, Cues, Filed
from .history import History, domain_key
from .pep.model import NO_SIGNALS, Model
from .rates import Hindsight, logit

USUAL_RATE = 0.05
IGNORED_PER_ANSWER = 3
"""An answer forgives a sender any more ignored messages than this."""
LATELY = 14 * DAY
NO_CUES = Cues()


@dataclass(frozen=True)
class Papers:
    """The papers' signals, for a prior that is trained with them. They need the whole mailbox."""

    model: Callable[[], Model | None]
    closeness: Callable[[list[Contact]], list[float]]


def recency(then: float, now: float) -> float:
    """1 for just now, falling with the logarithm of time to 0 for a year ago or never."""
    return max(0.0, 1 - log1p(max(0.0, now - then) / HOUR) / 9)


class Context:
    def __init__(
        self, filed: Filed, thread: Thread, history: History, people: People, papers: Papers
    ) -> None:
        self.mail, self.cues, self.activity = filed, filed.cues or NO_CUES, history.activity
        self.papers, self.tokens = papers, b""
        self.contact = contact = history.contact(history.author(filed))
        self.person = people.shown(filed.address)
        self.insider = not filed.via and people.is_insider(filed.address)
        self.domain = history.group(domain_key(filed.via or filed.address))
        self._history = history

        time, heard, wrote = int(filed.time), contact.heard, contact.wrote
        heard_before, wrote_before = bisect_left(heard, time), bisect_left(wrote, time)
        self.received = contact.received - len(heard) + heard_before
        self.sent = contact.sent - len(wrote) + wrote_before
        self.last_sent = wrote[wrote_before - 1] if wrote_before else 0
        self.inflow = heard_before - bisect_left(heard, time - LATELY)
        self.outflow = wrote_before - bisect_left(wrote, time - LATELY)
        self.unreturned = max(0, heard_before - bisect_left(heard, self.last_sent))

        self.earlier = earlier = thread[: next(n for n, m in enumerate(thread) if m is filed)]
        own = [place for place, message in enumerate(earlier) if message.own]
        self.took_part, self.unanswered = len(own), len(earlier) - 1 - max(own, default=-1)
        self.is_reply = not filed.is_forward and (filed.says_re or bool(filed.parent))
        parent = next((m for m in earlier if m.key == filed.parent), None)
        self.answers_user = parent.own if parent else bool(own) and not self.unanswered
        self.follows_answer = parent is not None and any(
            earlier[place].key == parent.parent for place in own
        )
        self.addressed = filed.in_to or filed.in_cc
        self.alone = filed.in_to and filed.to_count == 1
        self.crowd = filed.to_count + filed.cc_count

        self.hindsight = Hindsight(self.activity, filed.time)
        answers, messages = self.hindsight.rate(self.activity.outcomes, 0.95)
        self.base = (answers + 20 * USUAL_RATE) / (messages + 20)
        self.base_logit = logit(self.base)
        self.sender_answers, self.sender_settled = self.hindsight.rate(contact.outcomes)
        self.sender_rate = self._sender_rate()

    def sender_lift(self) -> float:
        return logit(self.sender_rate) - self.base_logit

    def _sender_rate(self) -> float:
        answers, messages = self.sender_answers, self.sender_settled
        heard = self.contact.heard[-3:]
        if answers and heard and self.contact.answered_at >= heard[0]:
            messages = min(messages, answers * (1 + IGNORED_PER_ANSWER))
        return (answers + 4 * self.base) / (messages + 4)

    def domain_lift(self) -> float:
        return self._lift(*self.hindsight.rate(self.domain.outcomes), 8)

    def addressing_lift(self) -> float:
        return self._lift(*self.hindsight.rate(self._history.group(self.mail.group).outcomes), 8)

    def _lift(self, answers: float, messages: float, doubt: float) -> float:
        """How far a rate is from the user's own, in log-odds."""
        rate = (answers + doubt * self.base) / (messages + doubt)
        return logit(rate) - self.base_logit

    @cached_property
    def signals(self) -> Sequence[float]:
        """PEP's `SIGNALS`, and then the two degrees and the SVMs' level."""
        model, person = self.papers.model(), self.contact.address
        if model is None:
            return (*NO_SIGNALS, 0.0, 0.0, 2)
        return (
            *model.signals(person),
            *model.degrees(person),
            model.level(person, self.tokens) or 2,
        )
