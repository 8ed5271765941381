"""Mail that is neither an answer nor a request: absence notes, bounces, receipts and reactions."""

import re
from typing import Literal

from ..contract.events import BODY_READ, MAX_ID, Message
from .addresses import DAEMONS, canonical, is_mail_system, is_unattended, names_command, plain
from .headers import DELIVERY_ACTION, FAILED_RECIPIENTS, ORIGINAL_ID, salvage
from .languages import mentions, phrases
from .subjects import Subject

Automatic = Literal["away", "bounce", "receipt", "reaction"]

_AWAY = phrases("away")
_ABSENT = phrases("absent")
_CLEARLY_ABSENT = tuple(phrase for phrase in _ABSENT if phrase.count(" ") > 1)
_FAILED = phrases("failed")
_DELAYED = phrases("delayed")
_RECEIVED = phrases("received")
_REACTED = phrases("reacted")
_COMMANDS = frozenset([*phrases("unsubscribe"), "subscribe", "unsubscribe me"])
_HEADS = frozenset(phrase[:4] for phrase in _AWAY + _ABSENT + _FAILED)
_STATUS = re.compile(r"\b(?:5\d\d[ -]+#?5\.\d\.\d|5[57][0-4][ -][A-Za-z<]|5\.[1-7]\.\d\d?\b(?!\.))")
_STILL_TRYING = re.compile(r"(?i)warning (?:message )?only|not need to resend|action: delayed")
_TICKET = re.compile(r"[#\[(][^\s\]\d]{0,12} ?#?\d{3}")
_UNKNOWN_LABEL = re.compile(r"[^\W\d][^\d\[:：]{2,40}[:：]")
_ORIGINAL_ID = re.compile(rf"\n[> \t]{{0,8}}Message-I[Dd]:\s{{0,8}}(<[^<>\s]{{1,{MAX_ID - 2}}}>)")
_FINAL_RECIPIENT = re.compile(r"Final-Recipient: ?(?:rfc|RFC)822; ?(.{1,320})")
_REPORT_READ = 3_000


def automatic_kind(
    event: Message,
    headers: dict[str, str],
    sender: str,
    subject: Subject,
    text: str,
    generated: bool,
) -> Automatic | None:
    """`generated` says that a program sent it, which it may also do with a person's words."""
    if _is_reaction(headers, text):
        return "reaction"
    retitled = event.in_reply_to and not subject.prefix
    marked = headers or generated or retitled or is_mail_system(sender)
    if marked or subject.lead or subject.topic[:4] in _HEADS:
        if kind := _report(event, headers, sender, subject):
            return kind
        if _is_away(event, headers, subject, generated):
            return "receipt" if _acknowledges(subject.topic, text) else "away"
    if event.type == "sent":
        return "receipt" if _is_command(event, subject, text) else None
    by_program = generated or "x-auto-response-suppress" in headers or "precedence" in headers
    if by_program and "list-id" not in headers:
        read = subject.lead == "read" and generated and not is_unattended(sender)
        answers = subject.prefix == "reply" or event.in_reply_to or _TICKET.search(subject.topic)
        acknowledges = _acknowledges(subject.topic, text if answers else "")
        if read or (acknowledges and "?" not in text):
            return "receipt"
    ticket = not subject.prefix and "#" in subject.topic and _TICKET.search(subject.topic)
    return "receipt" if ticket and mentions(subject.topic, _RECEIVED) else None


def failed_message(body: str, headers: dict[str, str]) -> str:
    """The id of the message that a bounce returns, if it says."""
    if named := headers.get(ORIGINAL_ID.lower(), "").strip():
        return named
    quoted = _ORIGINAL_ID.search(body)
    return quoted[1] if quoted else ""


def failed_recipient(event: Message, headers: dict[str, str]) -> str:
    """From the report, or else the first address in the text that is not one of ours or its own."""
    field = _FINAL_RECIPIENT.search(event.body, 0, BODY_READ)
    named = headers.get(FAILED_RECIPIENTS.lower()) or (field[1] if field else "")
    if found := salvage(named[:_REPORT_READ]):
        return plain(found[0])
    ours = {canonical(address) for address in (event.user, event.sender, *event.to[:5])}
    words = (word for word in event.body[:_REPORT_READ].split() if "@" in word)
    found = (plain(a.rstrip(".")) for word in words for a in salvage(word.strip('()"')))
    return next((a for a in found if canonical(a) not in ours and not is_mail_system(a)), "")


def _report(
    event: Message, headers: dict[str, str], sender: str, subject: Subject
) -> Automatic | None:
    """What a mail system says of a message's delivery."""
    if action := headers.get(DELIVERY_ACTION.lower()):
        return "bounce" if action.strip().lower() == "failed" else "receipt"
    kind = headers.get("content-type", "").lower()
    report = kind.startswith("multipart/report")
    if report and ("disposition-notification" in kind or subject.lead == "read"):
        return "receipt"
    if subject.lead in ("away", "absent") or "feedback-report" in kind:
        return None
    system = is_mail_system(sender) or headers.get("return-path", "").strip() == "<>"
    says_so = not subject.prefix and subject.topic.startswith(_FAILED)
    certain = report or sender.startswith(DAEMONS) or FAILED_RECIPIENTS.lower() in headers
    if not (certain or system or says_so):
        return None
    opening = event.body[:_REPORT_READ]
    # The subject of the returned message may speak of a delay too.
    own = subject.topic.partition(":")[0]
    if (certain or system) and (mentions(own, _DELAYED) or _STILL_TRYING.search(opening)):
        return "receipt" if certain or is_mail_system(sender) else None
    # A courier also writes "Undeliverable: your parcel".
    returned = says_so and (event.in_reply_to or not opening.strip())
    signs = bool(system) + says_so + bool(_STATUS.search(opening))
    return "bounce" if certain or returned or signs > 1 else None


def _is_away(event: Message, headers: dict[str, str], subject: Subject, generated: bool) -> bool:
    if (
        subject.lead == "away"
        or headers.get("auto-submitted", "").lower().startswith("auto-replied")
        or headers.get("precedence", "").lower() == "auto_reply"
        or "x-autoreply" in headers
        or "x-autorespond" in headers
    ):
        return True
    answers = bool(event.in_reply_to or event.references)
    if answers and headers.get("return-path", "").strip() == "<>":
        return True
    if subject.prefix or "list-id" in headers:
        return False
    if subject.topic in _AWAY or (answers and subject.topic.startswith(_AWAY)):
        return True
    silenced = headers.get("x-auto-response-suppress", "").lower() == "all"
    by_program = silenced or (generated and not is_unattended(plain(event.sender)))
    if subject.lead == "absent" or subject.topic in _ABSENT:
        return by_program or answers
    if answers and "?" not in subject.topic and mentions(subject.topic, _CLEARLY_ABSENT):
        return True
    # Exchange marks them so in every language, and puts its own label before the subject.
    return silenced and answers and not subject.lead and bool(_UNKNOWN_LABEL.match(subject.topic))


def _acknowledges(topic: str, text: str) -> bool:
    return mentions(f"{topic} {' '.join(text[:300].lower().split())}", _RECEIVED)


def _is_reaction(headers: dict[str, str], text: str) -> bool:
    """By its part, or by the text that Gmail and Outlook write for other programs to show."""
    if headers.get("content-disposition", "").lower().startswith("reaction"):
        return True
    if not text or len(text) > 200 or "?" in text[:100]:
        return False
    first, *others = text.split(None, 1)
    if not others or first[0].isalnum():
        return False
    if not first.isascii() and " Gmail" in others[0] and text.startswith(f"{first}\n"):
        return "\n" not in others[0].partition("<")[0].strip()
    return mentions(others[0].lower(), _REACTED)


def _is_command(event: Message, subject: Subject, text: str) -> bool:
    """The user's order to a list's program, whatever its address."""
    if subject.topic in _COMMANDS and not subject.prefix:
        return "?" not in text
    terse = len(text) + len(subject.topic) < 30 and "?" not in text
    return terse and len(event.to) == 1 and names_command(plain(event.to[0]))
