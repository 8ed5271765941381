"""The reading stage: all that a message says of itself, whoever its user is."""

from typing import Literal

from msgspec import Struct

from ..contract.events import Message
from .addresses import plain
from .words import digest, words_of

Automatic = Literal["away", "bounce", "receipt", "reaction"]


class Calendar(Struct, frozen=True):
    method: Literal["request", "reply", "cancel"]
    uid: str = ""
    title: str = ""
    """In lower case, and alike in an invitation, its updates and its answers."""
    start: float = 0.0
    """Seconds since 1970, or 0 if unknown. For a series, that of the last known occurrence."""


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
    words: list[str] = []
    """`words_of(text)`."""
    has_patch: bool = False


def message_key(message_id: str) -> int:
    return digest(message_id.strip("<>"))


def read(event: Message) -> Reading:
    from .message import _FORWARDING, _PREFIXES
    from .text import Text

    subject = " ".join(event.subject[:300].split())
    prefixes = _PREFIXES.match(subject)
    is_forward = bool(prefixes and _FORWARDING.match(subject))
    ancestors = [event.in_reply_to, *event.references[:-11:-1]]
    text, sender = Text(event.body), plain(event.sender)
    headers = {name.lower(): value.lower() for name, value in event.headers.items()}
    return Reading(
        event=event,
        key=message_key(event.id),
        sender=sender,
        author=sender,
        name=event.from_name or event.sender.rpartition("<")[0].strip(' "'),
        to=[plain(address) for address in event.to if address],
        cc=[plain(address) for address in event.cc if address],
        list_id=headers.get("list-id", "").rpartition("<")[2].strip("> "),
        discussion="list-id" in headers,
        generated=headers.get("auto-submitted", "no") != "no",
        subject=subject,
        topic=subject[prefixes.end() if prefixes else 0 :].strip().lower(),
        says_re=bool(prefixes) and not is_forward,
        is_forward=is_forward,
        ancestors=[message_key(a) for a in dict.fromkeys(ancestors) if a and a != event.id],
        text=text.own,
        words=words_of(text.own),
        has_patch=text.has_patch,
    )
