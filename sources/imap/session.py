"""A signed-in connection, which goes no faster than the server allows."""

import imaplib
import ssl
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from imapclient import IMAPClient
from imapclient.response_parser import parse_fetch_response

from ..files.tally import SourceError
from . import providers
from .account import Account
from .refusals import NOT_CONNECTED, Refused, Throttled, sign_in_refusal, wait_asked

TIMEOUT_SECONDS = 60
LONGEST_WAIT = 300
"""Seconds. For a longer pause the connection is closed."""
ATTEMPTS = 5
PAUSE_SECONDS = (0.1, 8)
"""Before each command, doubling for as long as Gmail marks its replies as throttled."""

imaplib._MAXLINE = 20_000_000  # type: ignore  # a search lists all its UIDs in one line

Fetched = dict[int, dict[str, Any]]
"""By UID, then by item, named as in the reply but with no byte range."""


class _Client(IMAPClient):
    """Keeps the reply that ended the last command, which the library drops or rewords."""

    status = words = ""

    def _create_IMAP4(self) -> Any:
        imap: Any = super()._create_IMAP4()
        read = imap._get_tagged_response

        def recording(*args: Any, **options: Any) -> Any:
            self.status, data = reply = read(*args, **options)
            self.words = (data[-1] or b"").decode(errors="replace")[:300]
            return reply

        imap._get_tagged_response = recording
        return imap

    def _raw_command_untagged(self, command: bytes, *args: Any, **options: Any) -> Any:
        """The library cannot read a search in several lines, or Cyrus's lone `(MODSEQ 7)`."""
        lines = super()._raw_command_untagged(command, *args, **options)
        if command != b"SEARCH":
            return lines
        return [b" ".join(uid for line in lines if line for uid in line.split(b"(")[0].split())]


class Session:
    """Each command raises `Refused` if the server turns it down."""

    def __init__(self, client: Any, account: Account, say: Callable[[str], None]) -> None:
        self.client, self.account, self.say = client, account, say
        self._pause = 0.0

    @property
    def is_gmail(self) -> bool:
        return self.client.has_capability("X-GM-EXT-1")

    @property
    def is_exchange(self) -> bool:
        hosted = providers.of_host(self.account.host) is providers.MICROSOFT
        return hosted or bool(self.account.client_id) or b"Exchange" in self.client.welcome

    def ask(self, command: str, *arguments: Any) -> Any:
        """Call a method of the `IMAPClient`, again after each short pause that is asked for."""
        client = self.client
        for attempts_left in reversed(range(ATTEMPTS)):
            time.sleep(self._pause)
            client.status = client.words = ""
            try:
                answer = getattr(client, command)(*arguments)
            except imaplib.IMAP4.readonly:
                raise Refused("the folder is read-only") from None
            except imaplib.IMAP4.error as error:
                if isinstance(error, imaplib.IMAP4.abort) or client.status in ("", "OK"):
                    raise
                self._wait_or_raise(client.words, attempts_left)
            else:
                self._adjust_pause("[THROTTLED]" in client.words)
                return answer

    def fetch(self, uids: Sequence[int], items: Sequence[str]) -> tuple[Fetched, Refused | None]:
        """The messages that came with all of `items`. A refusal can follow a part of them."""
        refusal = None
        try:
            answer = self.ask("fetch", uids, items)
        except Refused as error:
            partial = self.client._imap.untagged_responses.pop("FETCH", [None])
            answer, refusal = parse_fetch_response(partial, normalise_times=False), error
        names, found = {_plain(item) for item in items}, {}
        for uid in uids:
            data = {_plain(name.decode()): value for name, value in answer.get(uid, {}).items()}
            if names <= data.keys():
                found[uid] = data
        return found, refusal

    def sign_in(self, secret: str) -> None:
        account, offers = self.account, self.client.has_capability
        if account.uses_token:
            command = "oauth2_login" if offers("AUTH=XOAUTH2") else "oauthbearer_login"
        else:
            command = "plain_login" if offers("AUTH=PLAIN") else "login"
        try:
            getattr(self.client, command)(account.name, secret)
        except UnicodeError:
            raise SourceError("this server takes only ASCII in a login or password") from None
        except imaplib.IMAP4.error as error:
            answered = self.client.status in ("NO", "BAD")
            words = (self.client.words if answered else str(error)[:300]).replace(secret, "...")
            if wait_asked(words):
                raise Throttled(words) from None
            if not answered:
                raise ConnectionError(0, words) from None
            raise SourceError(sign_in_refusal(account, words, self._provider())) from None

    def _provider(self) -> providers.Provider | None:
        if self.is_gmail:
            return providers.GMAIL
        return providers.MICROSOFT if self.is_exchange else providers.of_host(self.account.host)

    def _wait_or_raise(self, words: str, attempts_left: int) -> None:
        if NOT_CONNECTED in words:
            raise SourceError(sign_in_refusal(self.account, words, None))
        if not (seconds := wait_asked(words)):
            raise Refused(words)
        if seconds > LONGEST_WAIT or not attempts_left:
            raise Throttled(words)
        self.say(f'waiting {seconds:.0f} s, since the server says "{words}"')
        time.sleep(seconds)

    def _adjust_pause(self, throttled: bool) -> None:
        least, most = PAUSE_SECONDS
        if throttled:
            self._pause = min(most, max(least, 2 * self._pause))
        else:
            self._pause = self._pause / 2 if self._pause > least else 0


@contextmanager
def connect(account: Account, secret: str, say: Callable[[str], None]) -> Iterator[Session]:
    try:
        context = ssl.create_default_context(
            cafile=account.ca_file and account.ca_file.expanduser()
        )
    except OSError as error:
        raise SourceError(f"{account.ca_file}: {error.strerror}") from None
    try:
        client = _Client(
            *account.address,
            ssl=account.security == "tls",
            ssl_context=context,
            timeout=TIMEOUT_SECONDS,
        )
    except UnicodeError:
        raise SourceError("host: not a host name") from None
    try:
        client.normalise_times = False
        client._imap.debug = 0  # the library formats every line for a log, passwords included
        if account.security == "starttls":
            client.starttls(context)
        session = Session(client, account, say)
        session.sign_in(secret)
        yield session
    finally:
        # Never CLOSE a folder: that would expunge what the user has flagged as deleted.
        with suppress(OSError):
            client.shutdown()


def _plain(item: str) -> str:
    return item.replace(".PEEK", "").partition("<")[0]
