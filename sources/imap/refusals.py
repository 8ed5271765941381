"""The ways in which a server says no, and what each calls for."""

import imaplib
import re
import ssl

from ..files.tally import SourceError
from . import providers
from .account import Account

BACKOFF = re.compile(r"backoff time: (\d{1,9}) milliseconds", re.IGNORECASE)
WAITS = {
    "[overquota]": 3_600,
    "too many simultaneous connections": 60,
    "[unavailable]": 15,
    "is throttled": 60,
}
"""Seconds to stay away after these words, where the server names no time."""
NOT_CONNECTED = "authenticated but not connected"
FAILURES = (OSError, imaplib.IMAP4.error, SourceError)


class Refused(imaplib.IMAP4.error):
    """The server turned down one command, in these words. The connection is still good."""


class Throttled(ConnectionError):
    """The server wants to be left alone for longer than a connection is worth keeping."""


class Undelivered(ConnectionError):
    """The service did not take the events, and may yet. The text says why."""


def wait_asked(words: str) -> float:
    """For how many seconds these words of a server ask a client to stay away."""
    if named := BACKOFF.search(words):
        return int(named[1]) / 1_000
    return next((seconds for sign, seconds in WAITS.items() if sign in words.lower()), 0)


def sign_in_refusal(account: Account, words: str, provider: providers.Provider | None) -> str:
    if NOT_CONNECTED in words:
        cure = "Check that IMAP is switched on for this mailbox, and that you signed in as its user"
    elif account.uses_token:
        cure = "Check that the token is for this mailbox and for IMAP, and that IMAP is switched on"
    else:
        cure = provider.advice if provider else "Check the password, and whether it needs --login"
    kind = "token" if account.uses_token else "password"
    return f'{account.host} refused the login or {kind}, saying "{words}". {cure}'


def explain(error: Exception, account: Account) -> str:
    """One line, with no secret in it."""
    server = "{}:{}".format(*account.address)
    if isinstance(error, SourceError | Undelivered):
        return str(error)
    if isinstance(error, Throttled):
        return f'{server} asks for a pause, saying "{error}"'
    if isinstance(error, ssl.SSLCertVerificationError):
        return f"the certificate of {server} is not trusted ({error.verify_message}); see --ca-file"
    if isinstance(error, ssl.SSLError):
        return f"TLS to {server} failed ({error.reason}); check --port and --security"
    return f"{server}: {getattr(error, 'strerror', None) or str(error)[:200]}"
