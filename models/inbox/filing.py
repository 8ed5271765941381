"""From a message that has been read and understood, to the row that is kept of it."""

from datetime import UTC, datetime
from typing import NamedTuple

from ..contract.events import Category
from ..mail.addresses import canonical, is_unattended
from ..mail.reading import Reading
from ..mail.tokens import tokens
from ..mail.words import digest, topic_key
from ..meaning.actions import action_in
from ..meaning.understanding import Claim, Meaning, addressees, deadline
from ..tables.rows import FORGED, LIKELY, POSSIBLE, Cues, Filed
from . import errands
from .conversations import Conversations
from .deliveries import words_about
from .intake import Mail
from .people import People, key_of, name_words

RECIPIENTS_KEPT = 25
OTHERS_KEPT = 12
NAME_KEPT = 100
EXCERPT_KEPT = 200
SURE, VERY_SURE = 0.5, 0.8

# How much of a request's chance is left, when nothing but its addressing says whose it is.
TO_A_FEW, TO_MANY, UNADDRESSED, IN_COPY, TO_ANOTHER = 0.85, 0.55, 0.55, 0.3, 0.15


class Draft(NamedTuple):
    """A message on its way into a mailbox."""

    filed: Filed
    subject: int
    tokens: bytes
    recipients: list[str]
    """As people, the user included."""
    excerpts: dict[str, str]
    """The sentences of its `request` and its `promise`."""


def subject_key(reading: Reading, own: bool) -> int:
    """Mail is filed by subject, and mail without one by its other party."""
    other = "".join((reading.to or reading.cc)[:1]) if own else reading.author
    return topic_key(reading.topic or f"with {canonical(other)}")


def list_key(reading: Reading) -> int:
    return digest(reading.list_id) % (1 << 20)


def is_own(reading: Reading, people: People) -> bool:
    if reading.event.type == "sent" and reading.author == reading.sender:
        return True
    return people.person(reading.author) == people.me and not reading.forged


def is_automatic(mail: Mail, own: bool, conversations: Conversations) -> bool:
    """Whether it is neither an answer nor a request, and is not listed. A bounce is."""
    reading, meaning = mail
    if reading.calendar or reading.event.need or reading.event.category:
        return False
    if own:
        return bool(reading.automatic) or reading.generated
    if reading.automatic:
        return reading.automatic != "bounce"
    if reading.receipt_for is not None:
        sender = key_of(canonical(reading.author))
        about = conversations.under(topic_key(reading.receipt_for))
        return bool(reading.ancestors) or any(m.own and sender in m.to + m.cc for m in about)
    # By its words alone, only an answer or a program's mail is left out: a mistake would lose mail.
    answers = reading.says_re or reading.ancestors or reading.generated
    return meaning.category == "automatic" and bool(answers) and meaning.request < SURE


def draft(mail: Mail, time: float, own: bool, people: People, correspondent: bool) -> Draft:
    """`correspondent` says that the user has written to the author."""
    (reading, meaning), me = mail, people.me
    event = reading.event
    to, cc = people.persons(reading.to), people.persons(reading.cc)
    if reading.delivered_to and not own:
        mine = people.persons(reading.delivered_to)
        to, cc = ([*dict.fromkeys(me if p in mine else p for p in field)] for field in (to, cc))
    recipients = list(dict.fromkeys(to + cc)) if cc else to
    kept = RECIPIENTS_KEPT if own else OTHERS_KEPT
    filed = Filed(
        reading.key, event.id, time, reading.author, reading.subject, own,
        to=[key_of(person) for person in to[:kept] if person != me],
        cc=[key_of(person) for person in cc[:kept] if person != me],
        to_count=len(to), cc_count=len(cc), in_to=me in to, in_cc=me in cc,
        says_re=reading.says_re, is_forward=reading.is_forward,
        listed=bool(reading.list_id), discussion=reading.discussion,
        cues=_cues(mail, people, to, recipients),
        settles=round(100 * max(meaning.done, meaning.withdraws * (meaning.category == "notice"))),
        holding=meaning.holding > max(VERY_SURE, meaning.done),
        withdraws=meaning.withdraws > SURE, thanks=meaning.thanks > SURE,
        attached=event.attachments > 0, ref=event.ref, link=event.link,
    )  # fmt: skip
    if reading.ancestors:
        filed.parent, filed.root = reading.ancestors[0], reading.ancestors[-1]
    if own:
        written = (a for a in (*reading.to, *reading.cc) if people.person(a) != me)
        filed.address = next(written, "")
    else:
        _describe_source(filed, mail, people, correspondent)
    excerpts = _read_needs(filed, mail, people, recipients)
    errands.describe(filed, reading, people.zone)
    _take_producers_reading(filed, reading)
    subject = errands.subject_key(reading) if filed.errand else subject_key(reading, own)
    hashed = b"" if own else tokens(people.person(filed.address), to, cc, reading.stems)
    return Draft(filed, subject, hashed, recipients, excerpts)


def _describe_source(filed: Filed, mail: Mail, people: People, correspondent: bool) -> None:
    reading = mail.reading
    filed.name = reading.name[:NAME_KEPT]
    filed.generated, filed.bulk = reading.generated, reading.bulk
    if reading.reply_to:
        filed.reply_to = key_of(people.person(reading.reply_to))
    if reading.forged and not reading.discussion:  # lists break signatures as a matter of course
        filed.via = FORGED
    elif reading.author != reading.sender:
        filed.via, filed.generated, filed.bulk = canonical(reading.sender), False, False
    filed.sort = filed.category = _sort(filed, mail.meaning, correspondent)
    shape = filed.in_to | filed.in_cc << 1 | filed.says_re << 2 | filed.is_forward << 3
    crowd = min(filed.to_count + filed.cc_count, 16).bit_length()
    filed.group = list_key(reading) | (shape | crowd << 4) << 20


def _sort(filed: Filed, meaning: Meaning, correspondent: bool) -> Category:
    """A form's enquiry, and mail from a correspondent, are a person's unless plainly not."""
    if meaning.category == "automatic":
        return "notice"
    if meaning.category == "person":
        return "bulk" if filed.bulk and filed.listed and not correspondent else "person"
    personal = correspondent or filed.via not in ("", FORGED)
    if personal and not (filed.generated or filed.bulk) and meaning.human > 0.05:
        return "person"
    return meaning.category


def _read_needs(filed: Filed, mail: Mail, people: People, recipients: list[str]) -> dict[str, str]:
    reading, meaning = mail
    excerpts: dict[str, str] = {}
    if filed.own and (not filed.address or is_unattended(filed.address)):
        return excerpts

    def due(name: str, claim: Claim, chance: int) -> int:
        if chance < POSSIBLE:
            return 0
        excerpts[name] = " ".join(claim.sentence.split())[:EXCERPT_KEPT]
        if chance < LIKELY:
            return 0
        filed.about = words_about(f"{reading.topic} {claim.sentence}")
        zone = people.zone or reading.event.time.tzinfo or UTC
        today = datetime.fromtimestamp(filed.time, zone).date()
        day = deadline(reading, claim, today, people.owner.timezone)
        return day.toordinal() if day else 0

    if meaning.requests:
        claim, share = meaning.requests[0], 1.0
        if not filed.own:
            claim, share = _put_to_user(filed, mail, people, recipients)
        filed.request, filed.need = round(100 * meaning.request * share), claim.need
        if filed.request >= LIKELY and (claim.need == "task" or filed.sort == "notice"):
            filed.action = action_in(claim.sentence)
        filed.due = due("request", claim, filed.request)
    if meaning.promise and filed.sort == "person":
        filed.promise = round(100 * meaning.promise.chance)
        filed.promised_for = due("promise", meaning.promise, filed.promise)
    return excerpts


def _put_to_user(
    filed: Filed, mail: Mail, people: People, recipients: list[str]
) -> tuple[Claim, float]:
    """The request that is likeliest the user's, and the share of its chance that is theirs."""
    claims = mail.meaning.requests
    others = [person for person in recipients[:OTHERS_KEPT] if person != people.me]
    if filed.sort != "person" or not (others or filed.listed):
        return claims[0], 1.0
    if filed.in_to:
        usual = 1.0 if filed.to_count == 1 else TO_A_FEW if filed.to_count <= 5 else TO_MANY
    else:
        usual = IN_COPY if filed.in_cc else UNADDRESSED

    def share(addressee: tuple[str, ...]) -> float:
        if not addressee:
            return usual
        if _names_one_of(addressee, people.names):
            return 1.0
        names = {word for person in others for word in name_words(person.partition("@")[0])}
        return TO_ANOTHER if _names_one_of(addressee, names) else usual

    called = addressees(mail.reading, claims)
    shares = [*map(share, called)]
    best = max(range(len(claims)), key=lambda at: claims[at].chance * shares[at])
    filed.singled_out = _names_one_of(called[best], people.names)
    sureness = claims[best].chance / max(SURE, claims[0].chance)
    return claims[best], shares[best] * min(1.0, sureness + 0.2)


def _names_one_of(words: tuple[str, ...], names: set[str] | frozenset[str]) -> bool:
    """A short form, such as Alex for Alexandra, counts."""
    return any(
        word == name or (len(word) > 2 and name.startswith(word))
        for word in words
        for name in names
    )


def _take_producers_reading(filed: Filed, reading: Reading) -> None:
    event = reading.event
    if event.category:
        filed.sort = filed.category = event.category
        filed.declared = True
    if event.need:
        filed.certain = True
        filed.promise = 100 * (event.need == "promise")
        filed.request = 100 * (event.need in ("answer", "task"))
        if event.need in ("answer", "task"):
            filed.need = event.need
    if event.due:
        filed.due = filed.promised_for = event.due.toordinal()


def _cues(mail: Mail, people: People, to: list[str], recipients: list[str]) -> Cues:
    reading, meaning = mail
    text, words, names, surname = reading.text, f" {reading.words} ", people.names, people.surname
    question = "?" in text
    return Cues(
        words=reading.word_count,
        length=min(len(reading.event.body), 20_000),
        question=question,
        early_question=question and "?" in text[:250],
        closing_question=question and "?" in text[-150:],
        signed=reading.signed,
        opens_with_name=not names.isdisjoint(words.split(None, 3)[:3]),
        mentions_name=any(f" {name} " in words for name in names),
        patch=reading.has_patch,
        request=round(100 * meaning.request),
        human=round(100 * meaning.human),
        cold=round(100 * meaning.cold),
        conciseness=round(100 * reading.conciseness),
        subject_length=len(reading.topic),
        subject_tag=reading.topic.startswith("["),
        likely_alias=len(surname) > 3 and surname in " ".join(recipients[:4]),
        first_in_to=to[:1] == [people.me],
    )
