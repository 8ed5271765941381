"""What sort of mail it is: the text's odds, moved by what the headers say.

The training text has no headers, so their weights are set here, as log-odds.
"""

from typing import Literal

from ..mail.reading import Reading
from ..mail.words import words_of
from .model import UNIT, chance

Sort = Literal["person", "bulk", "notice", "automatic"]

GENERATED = -9.0
MAILING = -5.0
NO_MACHINE_HEADERS = 1.5
REPLY = 2.0
OWN_ADDRESS = 2.5
BOUNCE_ADDRESS = -4.0
"""These six are for a person having written it."""
MAILING_IS_BULK = 0.5
"""Small, because applications put `List-Unsubscribe` on their notices too."""
SURELY_AUTOMATIC = 0.9
"""Such mail is never listed, so a mistake would hide a message."""


def category_of(reading: Reading, scores: dict[str, int]) -> tuple[Sort, float]:
    """The sort, and the chance that a person wrote it."""
    if reading.automatic:
        return "automatic", 0.0
    relayed = reading.author != reading.sender
    if relayed or (not reading.generated and (reading.discussion or reading.event.type == "sent")):
        return "person", 1.0
    if not (reading.words or reading.generated or reading.bulk):
        return "person", 1.0
    human = chance(scores["human"] * bool(reading.words) + UNIT * _for_a_person(reading))
    automatic = chance(scores["automatic"])
    if automatic > SURELY_AUTOMATIC and reading.words:
        return "automatic", min(human, 1 - automatic)
    if human > 0.5:
        return "person", human
    return "bulk" if scores["bulk"] + UNIT * MAILING_IS_BULK * reading.bulk > 0 else "notice", human


def _for_a_person(reading: Reading) -> float:
    if reading.generated:
        return GENERATED
    is_reply = reading.says_re or reading.is_forward
    odds = MAILING if reading.bulk else NO_MACHINE_HEADERS + REPLY * is_reply
    if not is_reply and (headers := reading.event.headers):
        # A mailing service collects failures at an address of its own.
        return_path = headers.get("Return-Path") or headers.get("return-path", "")
        odds += BOUNCE_ADDRESS * ("bounce" in return_path.lower())
    return odds + OWN_ADDRESS * _has_own_address(reading)


def _has_own_address(reading: Reading) -> bool:
    """The address is made of the sender's name, as people's are and departments' seldom."""
    local, _, domain = reading.sender.partition("@")
    names = words_of(reading.name[:80]) or local.split(".")
    return 2 <= len(names) <= 4 and any(
        len(name) > 2 and name in local and name not in domain for name in names
    )
