"""What a message is to this user, given who sent it: a pitch, a fake, or what it seems."""

from ..contract.events import Category
from ..inbox.conversations import Thread
from ..inbox.people import People, name_key
from ..mail.addresses import organisation_of
from ..mail.words import words_of
from ..tables.rows import FORGED, Contact, Filed
from .history import History, domain_key, rating_of

PITCH, SEQUEL = 60, 25


def trust_in(contact: Contact, people: People) -> int:
    return 2 if contact.sent else int(contact.received > 2 or people.is_insider(contact.address))


def category_of(filed: Filed, thread: Thread, history: History, people: People) -> Category:
    if filed.own or filed.declared or filed.role == "bounce":
        return filed.sort
    if suspicion(filed, history, people):
        return "suspect"
    return (
        "cold"
        if filed.sort == "person" and _is_pitch(filed, thread, history, people)
        else filed.sort
    )


def _is_pitch(filed: Filed, thread: Thread, history: History, people: People) -> bool:
    """A chaser reads alike from a seller and from a customer, so it goes by what it chases."""
    contact, cold = history.contact(history.author(filed)), _cold(filed)
    first = next(
        message for message in thread if message.address == filed.address or message is filed
    )
    if first is not filed:
        pitch = _cold(first) > PITCH or (_cold(first) > SEQUEL and cold > SEQUEL)
    else:
        pitch = cold > PITCH or (contact.pitched and cold > SEQUEL)
    if not pitch or rating_of(contact) < -1:
        return pitch
    known = contact.sent or contact.rating_sum > 0 or filed.discussion
    colleague = not filed.via and people.is_insider(filed.address)
    if known or colleague or any(message.own for message in thread):
        return False
    return cold >= 90 or not _is_clients_colleague(filed, history)


def _cold(filed: Filed) -> int:
    return filed.cues.cold if filed.cues else 0


def suspicion(filed: Filed, history: History, people: People) -> str:
    """Why a message is not from whom it says, or nothing."""
    person = people.person(filed.address)
    if filed.via == FORGED:
        real = history.contact(person)
        if real.sent or real.received or person == people.me or people.is_insider(person):
            return f"Failed the check that it really comes from {filed.address}"
    if not filed.name or people.is_insider(person):
        return ""
    namesake = people.namesake(filed.name)
    if namesake and namesake.trust and people.person(namesake.address) != person:
        claim, real = f"Looks like {namesake.address}", [namesake.address]
    elif name_key(filed.name) and people.names.issuperset(words_of(filed.name)):
        claim, real = "Uses your name", []
    else:
        return ""
    answered = history.contact(history.author(filed)).answers > 1
    fake = not answered and people.imitates(person, *real)
    return f"{claim}, but is from {filed.address}" if fake else ""


def _is_clients_colleague(filed: Filed, history: History) -> bool:
    written = history.group(domain_key(filed.via or filed.address)).sent
    return bool(written and not filed.via and organisation_of(filed.address))
