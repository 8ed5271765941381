"""Who wrote a message that a list or a web form passed on, and whom it was delivered to."""

import re
from typing import NamedTuple

from ..contract.events import MAX_ADDRESS, Message
from .addresses import canonical, is_unattended, local_words, organisation_of, plain
from .headers import salvage
from .languages import mentions, phrases
from .words import words_of

_FORM_WORDS = frozenset(phrases("forms"))
_GROUP_WORDS = frozenset(phrases("groups"))
_ENQUIRIES = phrases("enquiries")
_FORM_SERVICES = frozenset(
    """formspree.io formsubmit.co web3forms.com getform.io formcarry.com usebasin.com jotform.com
    wufoo.com typeform.com tally.so formstack.com cognitoforms.com 123formbuilder.com wix-forms.com
    wixforms.com squarespace.info webflow.com jimdo.com""".split()  # noqa: SIM905
)
_VIA = re.compile(rf" \(?(?:{'|'.join(phrases('via'))}) ", re.IGNORECASE)
_TOKEN = re.compile(r"[0-9a-f]{16}|^reply\b|@reply\.")
"""An application takes answers at an address that it made up."""


class Person(NamedTuple):
    address: str
    name: str = ""


NOBODY = Person("")


def display_name(address: str) -> str:
    return address.partition("<")[0].strip(" \"'") if "<" in address else ""


def person_in(header: str) -> Person:
    """The first that a header names."""
    header = header[:MAX_ADDRESS]
    found = salvage(header) if header else ()
    return Person(plain(found[0]), display_name(header)) if found else NOBODY


def reply_target(event: Message, headers: dict[str, str]) -> Person:
    written = person_in(headers.get("reply-to", ""))
    given = person_in(event.reply_to[0]) if event.reply_to else written
    return written if given.address == written.address and not given.name else given


def behind_list(
    sender: Person, target: Person, recipients: list[str], headers: dict[str, str]
) -> Person | None:
    """The author of a post whose `From` the list has replaced with its own address."""
    posting = posting_address(headers)
    name, *via = _VIA.split(sender.name, 1)
    if not (via or sender.address == posting or sender.address in recipients):
        return None
    name = name.strip(" \"'")
    original = person_in(headers.get("x-original-from") or headers.get("x-original-sender", ""))
    # Where answers go to the list, Mailman adds the author to Cc.
    copied = (Person(address) for address in recipients[:20] if via and spells(address, name))
    for person in (original, target if via or posting else NOBODY, *copied):
        if person.address not in ("", sender.address, posting) and _is_personal(person.address):
            return Person(person.address, person.name or name)
    return None


def posting_address(headers: dict[str, str]) -> str:
    _, scheme, address = headers.get("list-post", "")[:MAX_ADDRESS].lower().partition("mailto:")
    return plain(re.split(r"[>?\s]", address)[0]) if scheme else ""


def behind_form(
    sender: Person, target: Person, user: str, recipients: list[str], subject: str, promoted: bool
) -> Person | None:
    """The visitor in `Reply-To`, if `From` only passed their words on.

    `promoted` is for mail with an unsubscribe link, which some hosts add to a form's mail too.
    """
    address, source = target.address, organisation_of(sender.address)
    if canonical(address) in (canonical(sender.address), canonical(user)):
        return None
    at_home = bool(source) and source == organisation_of(user)
    form = _names_form(local_words(sender.address)) and bool(source)
    if source and organisation_of(address) == source:
        # A colleague may fill in the form on their own site, but an application names its staff.
        return target if form and at_home and not _is_shared(address) else None
    if not _is_personal(address):
        return None
    if canonical(sender.address) == canonical(user):
        return target if _is_visitor(sender, target, recipients) else None
    if source in _FORM_SERVICES:
        return target
    if promoted and not at_home:
        return None
    name, *via = _VIA.split(sender.name, 1)
    if via and not is_unattended(sender.address) and spells(address, name):
        return Person(address, target.name or name.strip(" \"'"))
    impersonal = is_unattended(sender.address) or _is_shared(sender.address)
    described = _names_form(words_of(sender.name[:100])) or mentions(subject.lower(), _ENQUIRIES)
    return target if form or (impersonal and (at_home or described)) else None


def _is_visitor(user: Person, target: Person, recipients: list[str]) -> bool:
    """Mail from the user's address is a form's if it goes to nobody outside, for somebody else."""
    own, organisation = canonical(user.address), organisation_of(user.address)
    inward = all(
        canonical(other) == own or (organisation and organisation_of(other) == organisation)
        for other in recipients[:20]
    )
    if not (inward and recipients):
        return False
    if target.name and user.name and target.name != user.name:
        return True
    # Some forms put the visitor's name before both addresses.
    named_after_user = bool(target.name) and spells(user.address, target.name)
    return not (named_after_user or resembles(target.address, user.address))


def delivered_to(user: str, recipients: list[str], headers: dict[str, str]) -> list[str]:
    """A delivery header names a group's alias just as it does a person's, so the name decides."""
    found = (person_in(headers.get(name, "")).address for name in ("delivered-to", "x-original-to"))
    return [
        address
        for address in dict.fromkeys(found)
        if address in recipients and (resembles(address, user) or not organisation_of(address))
    ]


def resembles(address: str, user: str) -> bool:
    """Whether it spells the user's name another way: `areyes@` or `ana@` for `ana.reyes@`."""
    theirs, mine = local_words(address), local_words(user)
    if theirs == mine:
        return True
    if _is_shared(address):
        return False
    initialled = len(theirs) > 1 and theirs[0] == mine[0][:1]
    return initialled or spells(address, " ".join(mine)) or spells(user, " ".join(theirs))


def spells(address: str, name: str) -> bool:
    """Whether a word of the local part is made of the name's words, and perhaps an initial."""
    names = [word for word in words_of(name)[:6] if len(word) > 2]
    for word in local_words(address)[:6]:
        rest = word = word.rstrip("0123456789")
        for part in names:
            rest = rest.replace(part, "", 1)
        if rest != word and len(rest) < 2:
            return True
    return False


def _names_form(words: list[str]) -> bool:
    return not _FORM_WORDS.isdisjoint(words)


def _is_shared(address: str) -> bool:
    return not _GROUP_WORDS.isdisjoint(local_words(address))


def _is_personal(address: str) -> bool:
    return not is_unattended(address) and not _TOKEN.search(address)
