"""Where an account's password or token comes from."""

import os
import subprocess
from collections.abc import Callable
from pathlib import Path

from ..files.tally import SourceError
from . import providers
from .account import Account

PASSWORD_VARIABLE = "INBOXRANK_IMAP_PASSWORD"
COMMAND_SECONDS = 120


def must_be_asked(account: Account) -> bool:
    """Whether there is no other way to the password, and one is of any use."""
    ways = (account.password_env, account.password_file, account.password_command)
    given = any(ways) or account.client_id or os.getenv(PASSWORD_VARIABLE)
    return not given and not _password_is_useless(account)


def secret(account: Account, typed: str | None, tokens: Path, say: Callable[[str], None]) -> str:
    """The password or token, for each connection anew, because tokens expire."""
    if account.client_id:
        from .microsoft import access_token  # msal is slow to import

        return access_token(account, tokens, say)
    variable = account.password_env or PASSWORD_VARIABLE
    if account.password_file:
        try:
            text = account.password_file.expanduser().read_text("utf-8-sig", "replace")
        except OSError as error:
            raise SourceError(f"{account.password_file}: {error.strerror}") from None
    elif account.password_command:
        text = _output(account.password_command)
    elif not (text := typed or os.getenv(variable)):
        if _password_is_useless(account):
            raise SourceError(providers.MICROSOFT.advice)
        raise SourceError(f"set {variable}, or give a password file or command")
    if not (line := text.partition("\n")[0].rstrip("\r")):
        raise SourceError("the password is empty")
    return line


def _password_is_useless(account: Account) -> bool:
    return providers.of_host(account.host) is providers.MICROSOFT and not account.uses_token


def _output(command: str) -> str:
    try:
        done = subprocess.run(
            command, shell=True, stdout=subprocess.PIPE, timeout=COMMAND_SECONDS, check=False
        )
    except subprocess.TimeoutExpired:
        raise SourceError(f"the password command took over {COMMAND_SECONDS} s") from None
    if done.returncode:
        raise SourceError(f"the password command ended with status {done.returncode}")
    return done.stdout.decode(errors="replace")
