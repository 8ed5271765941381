"""What is known when a message arrives or is sent, gathered once for all of its features."""

from collections.abc import Sequence
from functools import cached_property
from math import log
from typing import TYPE_CHECKING

from ..mail.message import Mail
from ..mail.text import digest, short_digest
from ..tables.rows import Contact, Conversation, Known
from .habits import NO_OUTCOMES, OVERALL, sender_group, written_domain
from .pep.model import NO_SIGNALS

if TYPE_CHECKING:
    from ..mailbox import Mailbox

GREETINGS = frozenset({"hi", "hello", "hey", "dear", "good", "morning", "mr", "ms", "mrs", "dr"})
USUAL_RATE = 0.05


def logit(probability: float) -> float:
    return log(probability / (1 - probability))


class Situation:
    """A message beside the user's history before it."""

    def __init__(
        self, box: "Mailbox", mail: Mail, person: str, conversation: Conversation, overall: int
    ) -> None:
        self.box, self.mail, self.text = box, mail, mail.text
        self.head = box.memory.head
        self.person = person
        self.contact: Contact = box.habits.contact(person)
        self.conversation = conversation
        self.rates = box.memory.rates
        yes, total = self.rates.get(overall, NO_OUTCOMES)
        self.base = (yes + 20 * USUAL_RATE) / (total + 20)
        self.base_logit = logit(self.base)

    def lift(self, group: int, doubt: float = 4.0) -> float:
        """How far this group's rate is from the user's own, in log-odds."""
        outcomes = self.rates.get(group)
        if outcomes is None:
            return 0.0
        rate = (outcomes[0] + doubt * self.base) / (outcomes[1] + doubt)
        return log(rate / (1 - rate)) - self.base_logit


class Arrival(Situation):
    def __init__(self, box: "Mailbox", mail: Mail, conversation: Conversation) -> None:
        super().__init__(box, mail, mail.sender, conversation, OVERALL)
        me = box.people.me
        self.parent: Known | None = box.conversations.parent(mail)
        self.answers_user = (
            self.parent.sender == me
            if self.parent and self.parent.sender
            else mail.is_reply and conversation.sent > 0 and not conversation.unanswered
        )
        self.in_to, self.in_cc = me in mail.to, me in mail.cc
        self.addressed = self.in_to or self.in_cc
        self.alone = self.in_to and len(mail.to) == 1
        self.crowd = len(mail.recipients)
        self.opening = next((word for word in self.text.words[:3] if word not in GREETINGS), "")
        self.tokens = mail.tokens()
        self.written_to_domain = written_domain(mail.sender) in self.rates

        # Kinds within a kind differ from it in their lowest bits.
        on_list, reply = short_digest(mail.list_id), mail.is_reply
        shape = self.in_to | self.in_cc << 1 | reply << 2 | mail.is_forward << 3
        self.sender = sender_group(mail.sender)
        self.sender_so = self.sender ^ (2 | shape & 0b101)
        self.domain = written_domain(mail.sender) ^ 1
        self.addressing = on_list ^ (shape | min(self.crowd, 16).bit_length() << 4)
        self.audience = 0 if self.alone else on_list ^ digest(" ".join(["to", *mail.to[:2]]))
        self.subject = on_list ^ short_digest(f"{mail.topic.partition(' ')[0]}:") ^ reply
        self.greeting = short_digest(self.opening) if self.opening else 0
        self.groups = [
            self.sender,
            self.sender_so,
            self.domain,
            self.addressing,
            self.audience,
            self.subject,
            self.greeting,
        ]
        """The kinds of mail that this is one of. The user has an answer rate for each."""

    @cached_property
    def level(self) -> int:
        return self.box.svm_level(self.mail.sender, self.tokens)

    @cached_property
    def signals(self) -> Sequence[float]:
        model = self.box.model
        return model.signals(self.mail.sender) if model else NO_SIGNALS


CHASED = 2


def chase_groups(person: str, asks: bool) -> list[int]:
    """The kinds of sent mail that a follow-up is one of. The user has a chase rate for each."""
    return [digest(f"chase {person}"), digest(f"chase asks {asks:d}")]


class Departure(Situation):
    def __init__(self, box: "Mailbox", mail: Mail, person: str, conversation: Conversation) -> None:
        super().__init__(box, mail, person, conversation, CHASED)
        self.recipient, self.kind = chase_groups(person, mail.text.asks)
