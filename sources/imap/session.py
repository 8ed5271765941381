"""A signed-in connection, and the folders that matter."""

import imaplib
import ssl
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from imapclient import IMAPClient
from imapclient.exceptions import LoginError

from ..files.filing import Filing, of_folder_name
from ..files.tally import SourceError
from .account import Account

INBOX = "INBOX"
TIMEOUT_SECONDS = 60
FAILURES = (OSError, imaplib.IMAP4.error, SourceError)
SPECIAL_USE = {
    b"\\sent": Filing.SENT,
    b"\\junk": Filing.JUNK,
    b"\\trash": Filing.DELETED,
    b"\\archive": Filing.ARCHIVED,
    b"\\all": Filing.ARCHIVED,
    b"\\drafts": Filing.DRAFT,
}

Client = Any
"""An `IMAPClient`, whose annotations are too loose to check against."""


class Undelivered(ConnectionError):
    """The service did not take the events, and may yet. The text says why."""


@contextmanager
def connect(account: Account, secret: str) -> Iterator[Client]:
    try:
        context = ssl.create_default_context(
            cafile=account.ca_file and account.ca_file.expanduser()
        )
    except OSError as error:
        raise SourceError(f"{account.ca_file}: {error.strerror}") from None
    try:
        client: Client = IMAPClient(
            *account.address,
            ssl=account.security == "tls",
            ssl_context=context,
            timeout=TIMEOUT_SECONDS,
        )
    except UnicodeError:
        raise SourceError("host: not a host name") from None
    try:
        client.normalise_times = False
        if account.security == "starttls":
            client.starttls(context)
        _sign_in(client, account, secret)
        yield client
    finally:
        # Never CLOSE a folder: that would expunge what the user has flagged as deleted.
        with suppress(OSError):
            client.shutdown()


def explain(error: Exception, account: Account) -> str:
    """One line, with no secret in it."""
    server = "{}:{}".format(*account.address)
    if isinstance(error, SourceError | Undelivered):
        return str(error)
    if isinstance(error, ssl.SSLCertVerificationError):
        return f"the certificate of {server} is not trusted ({error.verify_message}); see --ca-file"
    if isinstance(error, ssl.SSLError):
        return f"TLS to {server} failed ({error.reason}); check --port and --security"
    return f"{server}: {getattr(error, 'strerror', None) or str(error)[:200]}"


def folders(client: Client, account: Account) -> dict[str, Filing]:
    """Every folder with its use: by its special-use flag, or else by its name."""
    flagged: dict[str, Filing] = {}
    named: dict[str, Filing] = {}
    for flags, delimiter, name in client.list_folders():
        marks = {flag.lower() for flag in flags}
        if name.upper() != INBOX and marks.isdisjoint((b"\\noselect", b"\\nonexistent")):
            flagged[name] = next((SPECIAL_USE[m] for m in marks if m in SPECIAL_USE), Filing.NONE)
            named[name] = of_folder_name(name.removeprefix(INBOX + (delimiter or b"").decode()))
    found = {
        name: use or (Filing.NONE if named[name] in flagged.values() else named[name])
        for name, use in flagged.items()
    }
    if account.sent_folder:
        if account.sent_folder not in found:
            raise SourceError(f"there is no folder named {account.sent_folder!r}")
        found[account.sent_folder] = Filing.SENT
    return {INBOX: Filing.NONE, **found}


def opens(client: Client, folder: str) -> bool:
    """Select a folder read-only, unless the server refuses: a shared one can be closed to us."""
    try:
        client.select_folder(folder, readonly=True)
    except imaplib.IMAP4.abort:
        raise
    except imaplib.IMAP4.error:
        return False
    return True


def _sign_in(client: Client, account: Account, secret: str) -> None:
    login = account.login or account.user
    try:
        if account.auth == "oauth2" and client.has_capability("AUTH=XOAUTH2"):
            client.oauth2_login(login, secret)
        elif account.auth == "oauth2":
            client.oauthbearer_login(login, secret)
        elif client.has_capability("AUTH=PLAIN"):
            client.plain_login(login, secret)
        else:
            client.login(login, secret)
    except (LoginError, UnicodeError):
        kind = "token" if account.auth == "oauth2" else "password"
        raise SourceError(f"{account.host} refused the login or {kind}") from None
