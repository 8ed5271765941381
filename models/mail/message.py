"""A message as one user sees it: people in place of addresses, features in place of text."""

import re

from ..contract.events import Message
from ..inbox.people import People
from .text import WORDS_HASHED, Text, address_tokens, digest, pack, word_token, words_of

SUBJECT_KEPT = 300
REFERENCES_READ = 10
RECIPIENTS_HASHED = 10

_ANSWER = "re|aw|sv|antw|odp|res|rif|ref|vs|回复|答复"
_FORWARD = "fwd?|wg|tr|rv|enc|转发"
_PREFIXES = re.compile(
    rf"(?:\s*(?:\[[^\]]*\]\s*)?(?:(?:{_ANSWER})|(?:{_FORWARD}))(?:\[\d+\])?\s*[:：])+", re.I
)
_FORWARDING = re.compile(rf"\s*(?:\[[^\]]*\]\s*)?(?:{_FORWARD})\s*[:：]", re.I)
_AUTOMATIC_SUBJECT = re.compile(
    r"(?:auto(?:matic)?[- ]?(?:reply|response)|out of (?:the )?office auto ?reply"
    r"|undeliverable|returned mail|automatische antwort|réponse automatique)\s*:"
    r"|delivery status notification|undelivered mail returned",
    re.I,
)
RECEIPT_PREFIX = re.compile(r"(?:(?:not )?read|out of (?:the )?office)\s*:\s*(?:re:\s*)*")
"""Programs put these before the subject that they answer, but people write them too."""
_MAIL_SYSTEM = ("mailer-daemon@", "postmaster@")
_NO_HEADERS: dict[str, str] = {}


def message_key(message_id: str) -> int:
    return digest(message_id.strip("<>"))


class Mail:
    def __init__(self, event: Message, time: float, people: People) -> None:
        headers = event.headers and {k.lower(): v.lower() for k, v in event.headers.items()}
        self.headers = headers or _NO_HEADERS
        self.id = event.id
        self.key = message_key(event.id)
        self.time = time
        self.attachments = event.attachments
        self.display_name = event.from_name or event.sender.rpartition("<")[0]
        self.sender = people.me if event.type == "sent" else people.person(event.sender)
        self.own = self.sender == people.me

        list_id = self.headers.get("list-id", "")
        self.list_id = list_id.rpartition("<")[2].strip("> ")
        self.to, self.cc = people.persons(event.to), people.persons(event.cc)
        if headers and not (list_id or self.own):
            self._count_delivery_as_addressing(people)
        self.recipients = list(dict.fromkeys(self.to + self.cc)) if self.cc else self.to

        self.subject = " ".join(event.subject[:SUBJECT_KEPT].split())
        prefixes = _PREFIXES.match(self.subject)
        self.topic = self.subject[prefixes.end() if prefixes else 0 :].strip().lower()
        self.is_forward = bool(prefixes and _FORWARDING.match(self.subject))
        self.says_re = bool(prefixes) and not self.is_forward
        ancestors = [event.in_reply_to, *event.references[: -REFERENCES_READ - 1 : -1]]
        self.ancestors = [message_key(a) for a in dict.fromkeys(ancestors) if a and a != event.id]
        """The messages that it follows, nearest first."""
        self.is_reply = not self.is_forward and (self.says_re or bool(self.ancestors))
        self.text = Text(event.body)

    def _count_delivery_as_addressing(self, people: People) -> None:
        for header in ("delivered-to", "x-original-to"):
            for alias in people.persons(self.headers.get(header, "").split(",")):
                self.to = list(dict.fromkeys(people.me if a == alias else a for a in self.to))
                self.cc = list(dict.fromkeys(people.me if a == alias else a for a in self.cc))

    @property
    def is_automatic_answer(self) -> bool:
        """An out-of-office, a bounce or a receipt that plainly says so."""
        headers = self.headers
        if _AUTOMATIC_SUBJECT.match(self.subject) or self.sender.startswith(_MAIL_SYSTEM):
            return True
        return bool(headers) and (
            headers.get("auto-submitted", "").startswith("auto-replied")
            or "x-autoreply" in headers
            or "x-autorespond" in headers
            or headers.get("precedence") == "auto_reply"
            or headers.get("content-type", "").startswith("multipart/report")
        )

    @property
    def is_generated(self) -> bool:
        """Written by a program, such as a tracker's notice."""
        return self.headers.get("auto-submitted", "no") != "no"

    def tokens(self) -> bytes:
        """PEP's basic features: From, To, Cc, and the stems of the subject and the text."""
        return pack(
            [
                *address_tokens([self.sender], 0),
                *address_tokens(self.to[:RECIPIENTS_HASHED], 1),
                *address_tokens(self.cc[:RECIPIENTS_HASHED], 2),
                *map(word_token, words_of(self.topic)),
                *map(word_token, self.text.words[:WORDS_HASHED]),
            ]
        )
