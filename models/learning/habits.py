"""What the user tends to do: with each contact, and with each kind of mail."""

from math import log1p

from ..inbox.people import domain_of
from ..mail.message import Mail
from ..mail.text import digest
from ..memo import memoised
from ..settings import DAY, HOUR, Settings
from ..tables.memory import Memory
from ..tables.rows import Contact

FLOW_HALF_LIFE = 14 * DAY
RATE_FADES = 0.97
"""Each outcome fades the earlier ones, so a rate follows the last thirty or so."""
OVERALL_FADES = 0.995
OVERALL = 1
IGNORED_PER_ANSWER = 3
"""An answer forgives a sender any more ignored messages than this."""
OUTCOMES_KEPT = 10
RECIPIENTS_COUNTED = 25
FREQUENCY_COUNTED = 50
ANSWERS_KEPT = 12
NO_OUTCOMES = (0.0, 0.0)


def faded(flow: float, seconds: float) -> float:
    return flow * 0.5 ** (seconds / FLOW_HALF_LIFE) if seconds > 0 else flow


def last_outcomes(contact: Contact) -> tuple[int, int]:
    """How many of the contact's latest settled messages were answered, and of how many."""
    return contact.outcomes.bit_count() - 1, contact.outcomes.bit_length() - 1


@memoised
def sender_group(sender: str) -> int:
    return digest(f"from {sender}")


@memoised
def written_domain(address: str) -> int:
    """The group that has a rate once the user has written to the address's domain."""
    return digest(f"wrote {domain_of(address)}")


class Habits:
    def __init__(self, memory: Memory, settings: Settings) -> None:
        self._memory = memory
        self._frequency_span = settings.mosr_frequency_hours * HOUR

    def contact(self, person: str) -> Contact:
        return self._memory.contacts.get(person) or Contact()

    def save(self, person: str, contact: Contact) -> None:
        contact.touched = self._memory.head.clock
        self._memory.contacts.put(person, contact)

    def received(self, mail: Mail, contact: Contact) -> None:
        self._memory.head.received += 1
        contact.received += 1
        contact.unreturned += mail.time >= contact.last_sent
        contact.inflow = faded(contact.inflow, mail.time - contact.last_received) + 1
        contact.last_received = max(contact.last_received, mail.time)
        contact.conciseness = mail.text.conciseness
        contact.recent_received = self._with_recent(contact.recent_received, mail.time)
        self.save(mail.sender, contact)

    def sent(self, mail: Mail, recipients: list[str]) -> None:
        head = self._memory.head
        head.sent += 1
        head.last_sent = max(head.last_sent, mail.time)
        conciseness = mail.text.conciseness
        self.count([written_domain(person) for person in recipients[:1]], True)
        for person in recipients[:RECIPIENTS_COUNTED]:
            contact = self.contact(person)
            contact.replies += mail.is_reply and person == recipients[0]
            contact.sent += 1
            contact.unreturned = 0
            contact.outflow = faded(contact.outflow, mail.time - contact.last_sent) + 1
            contact.last_sent = max(contact.last_sent, mail.time)
            contact.conciseness = conciseness
            contact.recent_sent = self._with_recent(contact.recent_sent, mail.time)
            self.save(person, contact)

    def answered(self, sender: str, arrived: float, time: float) -> None:
        """An answer sets the pace expected of the user, and undoes any demotion of the sender."""
        head, contact = self._memory.head, self.contact(sender)
        delay = log1p(max(0.0, time - arrived) / HOUR)
        head.answers += 1
        head.answered_times = [*head.answered_times[1 - ANSWERS_KEPT :], arrived]
        contact.delay += 0.25 * (delay - head.delay - contact.delay)
        head.delay += 0.05 * (delay - head.delay)
        contact.regard, contact.surprise = max(contact.regard, 0.0), max(contact.surprise, 0.0)
        rates, group = self._memory.rates, sender_group(sender)
        yes, total = rates.get(group, NO_OUTCOMES)
        if total > yes * (1 + IGNORED_PER_ANSWER) > 0:
            rates.put(group, (yes, yes * (1 + IGNORED_PER_ANSWER)))
        self.save(sender, contact)

    def settled(self, sender: str, contact: Contact, groups: list[int], acted: bool) -> None:
        outcomes = contact.outcomes << 1 | acted
        if outcomes >> OUTCOMES_KEPT > 1:
            outcomes = outcomes & (1 << OUTCOMES_KEPT) - 1 | 1 << OUTCOMES_KEPT
        contact.outcomes = outcomes
        self.save(sender, contact)
        self.count([OVERALL], acted, OVERALL_FADES)
        self.count(groups, acted)

    def count(self, groups: list[int], acted: bool, fades: float = RATE_FADES) -> None:
        rates = self._memory.rates
        for group in groups:
            if group:
                yes, total = rates.get(group, NO_OUTCOMES)
                rates.put(group, (yes * fades + acted, total * fades + 1))

    def _with_recent(self, times: list[int], time: float) -> list[int]:
        since = self._memory.head.clock - self._frequency_span
        return [t for t in (*times[1 - FREQUENCY_COUNTED :], int(time)) if t >= since]
