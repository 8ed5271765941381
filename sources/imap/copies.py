"""One copy of a message on the server, and what its folder, flags and labels say of it."""

from functools import lru_cache
from typing import Any, NamedTuple

from imapclient.imap_utf7 import decode as decode_utf7

from .account import JUNK_KEYWORDS, NOT_JUNK_KEYWORDS
from .folders import Role

LABEL = "label:"
"""Gmail's labels are kept among the flags, behind this prefix."""
LABELLED = {"\\draft": Role.DRAFTS, "\\inbox": Role.INBOX, "\\sent": Role.SENT}


class Copy(NamedTuple):
    folder: str
    role: Role
    flags: frozenset[str]
    """In lower case."""
    filed_under: frozenset[str]
    """The user's own folder that it is in, or its labels, in lower case."""
    sent: bool


def flags_of(data: dict[str, Any]) -> str:
    """The flags and labels of a FETCH reply in one string, as the ledger keeps them."""
    flags = [_text(flag) for flag in data["FLAGS"]]
    labels = [LABEL + _text(label) for label in data.get("X-GM-LABELS") or ()]
    return "\n".join(sorted(flags + labels))


def with_flag(flags: str, flag: str, present: bool) -> str:
    others = set(flags.splitlines()) - {flag.lower()}
    return "\n".join(sorted(others | {flag.lower()} if present else others))


@lru_cache(maxsize=10_000)
def copy_of(folder: str, role: Role, stored: str, not_folders: frozenset[str]) -> Copy:
    """`not_folders` are the labels that file nothing, such as the bridge's own."""
    flags = frozenset(stored.splitlines())
    labels = {flag.removeprefix(LABEL) for flag in flags if flag.startswith(LABEL)}
    filed_under = {folder.lower()} if role is Role.OWN else set()
    if role is Role.ALL:
        filed_under = {label for label in labels - not_folders if not label.startswith("\\")}
        role = Role.OWN if filed_under else Role.ARCHIVE
        role = next((LABELLED[label] for label in LABELLED if label in labels), role)
    if "\\draft" in flags | labels:
        role = Role.DRAFTS
    elif flags & JUNK_KEYWORDS and not flags & NOT_JUNK_KEYWORDS:
        role = Role.JUNK
    sent = role is Role.SENT or "\\sent" in labels
    return Copy(folder, role, flags, frozenset(filed_under), sent)


def _text(word: object) -> str:
    """A label that is a number is parsed as one."""
    try:
        return (decode_utf7(word) if isinstance(word, bytes) else str(word)).lower()
    except UnicodeError:
        return repr(word)
