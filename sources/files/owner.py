"""Whose mailbox it is."""

import re
from collections import Counter
from datetime import UTC, datetime
from typing import cast

from ...models.contract.events import MAX_RECIPIENTS, InvalidEvent, Message
from ...models.mail.decoding import validate
from ...models.mail.headers import salvage
from ...models.mail.mime import Parsed
from ...models.mail.reading import read
from .tally import SourceError

ANY_TIME = datetime(2000, 1, 1, tzinfo=UTC)
TAG = re.compile(r"(?<=.)\+[^@]*(?=@)")


def can_be_user(address: str) -> bool:
    try:
        validate({"type": "tick", "user": address, "time": ANY_TIME})
    except InvalidEvent:
        return False
    return not address.endswith("@sender.invalid")


def untagged(address: str) -> str:
    return TAG.sub("", address, count=1) if "+" in address else address


def is_relayed(message: Parsed) -> bool:
    """Whether the owner of its `From` address did not write it, as with their website's form."""
    fields = message.fields
    if "reply_to" not in fields and "Authentication-Results" not in fields["headers"]:
        return False
    try:
        as_theirs = {"type": "received", "user": fields["from"], "time": ANY_TIME, "body": ""}
        reading = read(cast(Message, validate(fields | as_theirs)))
    except InvalidEvent:  # it is from no address that an owner can have
        return False
    return not reading.list_id and (reading.forged or reading.author != reading.sender)


class Evidence:
    """The addresses that sent mail is from, and that other mail was delivered to."""

    def __init__(self) -> None:
        self._sent: Counter[str] = Counter()
        self._delivered: Counter[str] = Counter()
        self._addressed: Counter[str] = Counter()

    def take(self, message: Parsed, filed_as_sent: bool) -> None:
        if filed_as_sent:
            self._sent[untagged(message.fields["from"])] += 1
        elif delivered := salvage(
            message.header("delivered-to") or message.header("x-original-to")
        ):
            self._delivered[untagged(delivered[0])] += 1
        elif "list-id" not in message.headers:
            self._addressed.update(map(untagged, message.fields["to"][:20]))

    def owner(self) -> str:
        """The address with twice the votes of any other, or `SourceError`."""
        votes = self._sent + self._delivered or self._addressed
        leaders = [vote for vote in votes.most_common(5) if can_be_user(vote[0])]
        if leaders and all(leaders[0][1] >= 2 * count for _, count in leaders[1:]):
            return leaders[0][0]
        guesses = f" (perhaps {' or '.join(name for name, _ in leaders[:3])})" if leaders else ""
        raise SourceError(f"Cannot tell whose mail this is{guesses}. Name them with --user ADDRESS")

    def aliases(self, user: str) -> list[str]:
        """One message is not enough: a redirected one is filed under its first sender's name."""
        often = (address for address, count in self._sent.most_common(MAX_RECIPIENTS) if count > 1)
        return [address for address in often if address != user and can_be_user(address)]
