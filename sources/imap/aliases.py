"""The user's other addresses, as their sent mail shows them."""

from ...models.mail.addresses import plain
from ...models.mail.headers import salvage
from ...models.mail.mime import Parsed
from ..files.owner import can_be_user
from .record import Progress

NEEDED = 2
"""One message is not enough: other people's mail gets filed as sent by mistake."""
MAX_SENDERS = 1_000


def note_sender(progress: Progress, sent: Parsed) -> None:
    """Mail that was redirected, or sent for somebody else, bears another person's address."""
    address, senders = plain(sent.fields["from"]), progress.senders
    agents = {plain(agent) for agent in salvage(sent.header("sender"))}
    if agents - {address} or sent.header("resent-from"):
        return
    if address not in senders and len(senders) < MAX_SENDERS and can_be_user(address):
        senders[address] = []
    if address in senders and sent.fields["id"] not in senders[address]:
        senders[address] = [*senders[address], sent.fields["id"]][:NEEDED]


def learned(progress: Progress) -> list[str]:
    return [address for address, ids in progress.senders.items() if len(ids) >= NEEDED]
