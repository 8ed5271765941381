"""The reading stage: all that a message says of itself, whoever its user is."""

import re

from msgspec import Struct

from ..contract.events import BODY_READ, Message
from . import authors
from .addresses import NULL_SENDER, is_unattended, plain
from .authors import Person
from .automatic import Automatic, automatic_kind, failed_message, failed_recipient
from .invitations import OUTLOOK_RULE, Calendar, calendar_of
from .own_words import own_words
from .subjects import SUBJECT_KEPT, split_subject
from .tokens import conciseness, stems
from .words import digest, words_of

__all__ = ["Automatic", "Calendar", "Reading", "message_key", "read"]

REFERENCES_READ = 10
_COMMENT = re.compile(r'\([^()]*\)|"[^"]*"')
_DMARC = re.compile(r"(?:^|;)\s*dmarc\s*=\s*(\w+)")


class Reading(Struct, kw_only=True):
    """It lasts only as long as its event. Addresses are `plain`."""

    event: Message
    key: int
    sender: str
    """The address in `From`."""
    author: str
    """Who wrote it: `sender`, or the person behind a web form or a list that rewrites `From`."""
    name: str = ""
    """The author's display name."""
    reply_to: str = ""
    forged: bool = False
    """The topmost `Authentication-Results` says `dmarc=fail`."""
    to: list[str]
    cc: list[str]
    delivered_to: list[str] = []
    """A few of `to` and `cc` that the delivery headers show to be this mailbox's own."""
    list_id: str = ""
    discussion: bool = False
    """It came through a list where people talk, and not as a newsletter or a notice."""
    generated: bool = False
    """`Auto-Submitted`, or a no-reply sender, says that a program wrote it."""
    bulk: bool = False
    """Its headers say that it is a mailing, and it is no `discussion`."""
    automatic: Automatic | None = None
    """Neither an answer nor a request. A delay warning is a `receipt`, and only a failure a
    `bounce`, whose `ancestors` start with the message that failed, if it names one."""
    undelivered: str = ""
    """The address that a bounce could not reach."""
    receipt_for: str | None = None
    """For a subject like "Read: Budget", which people write too, the topic after the prefix."""
    calendar: Calendar | None = None
    subject: str
    topic: str
    """The subject in lower case, without prefixes and gateway tags."""
    says_re: bool = False
    is_forward: bool = False
    ancestors: list[int] = []
    """The keys of the messages that it follows, nearest first."""
    text: str = ""
    """The author's own words: no quotation, signature or footer."""
    words: str = ""
    """`words_of(text)`, with spaces between. A batch's worth of lists would be slow to free."""
    word_count: int = 0
    conciseness: float = 0.5
    signed: bool = False
    """A word of the author's address is among the last."""
    stems: bytes = b""
    """Those of the topic and the text, unless it is plainly the user's own."""
    has_patch: bool = False


def message_key(message_id: str) -> int:
    return digest(message_id.strip("<>"))


def read(event: Message) -> Reading:
    headers = event.headers and {name.lower(): value for name, value in event.headers.items()}
    sender = plain(event.sender) or NULL_SENDER
    subject = " ".join(event.subject[:SUBJECT_KEPT].split())
    reading = Reading(
        event=event,
        key=message_key(event.id),
        sender=sender,
        author=sender,
        name=event.from_name or authors.display_name(event.sender),
        to=_distinct(event.to),
        cc=_distinct(event.cc),
        generated=is_unattended(sender),
        subject=subject,
        topic="",
    )
    if headers or event.reply_to:
        _read_origin(reading, headers)
    parts = split_subject(subject, event, reading.list_id)
    reading.topic = parts.topic
    reading.says_re, reading.is_forward = parts.prefix == "reply", parts.prefix == "forward"
    ancestors = [event.in_reply_to, *event.references[: -REFERENCES_READ - 1 : -1]]

    body = event.body[:BODY_READ]
    follows = bool(parts.prefix or any(ancestors))
    signer = reading.name if reading.author == sender else ""  # a form lists the name as a field
    reading.text = text = own_words(body, follows, signer)
    reading.has_patch = "+" in body and "\n+++ " in body

    if headers or parts.lead or OUTLOOK_RULE in text:
        mailing = reading.generated or reading.bulk
        reading.calendar = calendar_of(event, headers, parts, text, mailing)
    if not reading.calendar:
        reading.automatic = automatic_kind(event, headers, sender, parts, text, reading.generated)
    if reading.automatic == "bounce":
        ancestors.insert(0, failed_message(body, headers))
        reading.undelivered = failed_recipient(event, headers)
    if parts.lead in ("read", "absent"):
        reading.receipt_for = parts.after_lead
    if parts.lead and (reading.automatic or reading.calendar):
        reading.topic = reading.calendar.title if reading.calendar else parts.after_lead
    _read_words(reading)
    if any(ancestors):
        keys = dict.fromkeys(message_key(ancestor) for ancestor in ancestors if ancestor)
        reading.ancestors = [key for key in keys if key != reading.key]
    return reading


def _read_words(reading: Reading) -> None:
    words = words_of(reading.text)
    reading.words, reading.word_count = " ".join(words), len(words)
    reading.conciseness = conciseness(words)
    reading.signed = not set(words_of(reading.author.partition("@")[0])).isdisjoint(words[-12:])
    if reading.event.type == "received" or reading.author != reading.sender:
        reading.stems = stems(reading.topic, words)


def _distinct(addresses: list[str]) -> list[str]:
    return list(filter(None, dict.fromkeys(map(plain, addresses)))) if addresses else []


def _read_origin(reading: Reading, headers: dict[str, str]) -> None:
    """Fill in how the message came, and from whom."""
    event, recipients = reading.event, reading.to + reading.cc
    user, sender = plain(event.user), Person(reading.sender, reading.name)
    target = authors.reply_target(event, headers)
    reading.reply_to = target.address
    reading.forged = _fails_dmarc(headers.get("authentication-results", ""))
    reading.list_id = headers.get("list-id", "").rpartition("<")[2].strip("> ").lower()[:255]
    submitted = headers.get("auto-submitted", "").partition(";")[0].strip().lower()
    reading.generated |= submitted not in ("", "no")
    listed = bool(reading.list_id) or "list-post" in headers
    promoted = "list-unsubscribe" in headers
    precedence = headers.get("precedence", "").strip().lower()

    author = None
    if listed:
        author = authors.behind_list(sender, target, recipients, headers)
        reading.discussion = not reading.generated and (
            author is not None or _is_discussion(reading, headers)
        )
    else:
        reading.delivered_to = authors.delivered_to(user, recipients, headers)
        if target.address:
            author = authors.behind_form(
                sender, target, user, recipients, reading.subject, promoted
            )
            reading.generated &= author is None
    if author:
        reading.author, reading.name = author
    else:
        mailing = listed or promoted or precedence in ("bulk", "list", "junk")
        reading.bulk = mailing and not reading.discussion


def _is_discussion(reading: Reading, headers: dict[str, str]) -> bool:
    """Its members can post to it, and the writer is one of them and not the list itself."""
    name = f"{reading.list_id.partition('.')[0]}@"
    posting = authors.posting_address(headers)
    answers = bool(reading.event.in_reply_to or reading.event.references)
    if reading.sender == posting or reading.sender.startswith(name):
        return answers
    if "list-post" in headers:
        return bool(posting)
    recipients = reading.to + reading.cc
    if answers or any(address.startswith(name) for address in recipients):
        return True
    return "list-unsubscribe" not in headers and plain(reading.event.user) not in recipients


def _fails_dmarc(results: str) -> bool:
    """Comments and quoted strings are left out, because a sender chooses some of their text."""
    verdict = results and _DMARC.search(_COMMENT.sub("", results[:4_000].lower()))
    return bool(verdict and verdict[1] == "fail")
