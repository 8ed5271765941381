"""What a message is to this user, given who sent it: a pitch, a fake, or what it seems."""

from ..contract.events import Category
from ..inbox.conversations import Thread
from ..inbox.people import People, name_key
from ..mail.addresses import organisation_of
from ..mail.words import words_of
from ..meaning.lookalikes import resembles
from ..tables.rows import FORGED, Contact, Filed
from .history import History, domain_key

PITCH, SEQUEL = 50, 15


def trust_in(contact: Contact, people: People) -> int:
    return 2 if contact.sent else int(contact.received > 2 or people.is_insider(contact.address))


def category_of(filed: Filed, thread: Thread, history: History, people: People) -> Category:
    if filed.own or filed.declared or filed.role == "bounce":
        return filed.sort
    if suspicion(filed, history, people):
        return "suspect"
    cold = filed.cues.cold if filed.cues and filed.sort == "person" else 0
    contact = history.contact(history.author(filed))
    if cold <= PITCH and not (contact.pitched and filed.sort == "person"):
        return filed.sort
    known = contact.sent or contact.rating_sum > 0 or filed.discussion
    if known or any(message.own for message in thread):
        return filed.sort
    if not filed.via and people.is_insider(filed.address):
        return filed.sort
    sequel = cold > SEQUEL or any(m.cues and m.cues.cold > PITCH for m in thread)
    client = _is_clients_colleague(filed, history)
    return "cold" if (cold > PITCH or sequel) and not (client and cold < 90) else filed.sort


def suspicion(filed: Filed, history: History, people: People) -> str:
    """Why a message is not from whom it says, or nothing."""
    person = people.person(filed.address)
    if filed.via == FORGED:
        real = history.contact(person)
        if real.sent or real.received or person == people.me or people.is_insider(person):
            return f"Failed the check that it really comes from {filed.address}"
    if (
        not filed.name
        or people.is_insider(person)
        or history.contact(history.author(filed)).answers > 1
    ):
        return ""
    namesake, own = people.namesake(filed.name), [f"@{domain}" for domain in people.domains[:20]]
    if namesake and namesake.trust and people.person(namesake.address) != person:
        if any(resembles(person, real) for real in (namesake.address, *own)):
            return f"Looks like {namesake.address}, but is from {filed.address}"
    elif name_key(filed.name) and people.names.issuperset(words_of(filed.name)):
        if any(resembles(person, real) for real in own):
            return f"Uses your name, but is from {filed.address}"
    return ""


def _is_clients_colleague(filed: Filed, history: History) -> bool:
    written = history.group(domain_key(filed.via or filed.address)).sent
    return bool(written and not filed.via and organisation_of(filed.address))
