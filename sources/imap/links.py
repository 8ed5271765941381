"""A URL that opens a message, in Gmail's page or in a mail client."""

import sys
from urllib.parse import quote

from ...models.contract.events import MAX_ID
from ...models.mail.mime import DERIVED_ID
from .account import Account


def link_to(id_: str, gmail_thread: int | None, account: Account) -> str | None:
    form = account.links
    if form == "auto" and gmail_thread:
        user = quote(account.name, safe="@")
        return f"https://mail.google.com/mail/?authuser={user}#all/{gmail_thread:x}"
    if form == "none" or id_.endswith(DERIVED_ID):
        return None
    if form == "message" or (form == "auto" and sys.platform == "darwin"):
        link = f"message:{quote(id_, safe='@')}"
    else:
        link = f"mid:{quote(id_[1:-1], safe='@')}"  # RFC 2392
    return link if len(link) <= MAX_ID else None
