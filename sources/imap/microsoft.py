"""Sign in to Microsoft 365 or Outlook.com by device code, and keep the tokens fresh."""

import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import msal

from ..files.tally import SourceError
from .account import Account

SCOPES = ["https://outlook.office.com/IMAP.AccessAsUser.All"]
TIMEOUT_SECONDS = 30
SIGN_IN_AGAIN = ("invalid_grant", "interaction_required")
CURES = {
    "AADSTS7000218": "Switch on 'Allow public client flows' in the app's registration",
    "AADSTS700016": "Check --client-id and --tenant",
    "AADSTS50059": "Give --tenant, since the app is registered for one organisation",
    "AADSTS65001": "An administrator may have to consent to the app",
    "AADSTS53003": "The organisation's access policy may block sign-in by device code",
}

Answer = dict[str, Any]


def access_token(account: Account, path: Path, say: Callable[[str], None]) -> str:
    """From the cache at `path`, refreshed if need be. Else `say` tells the user how to sign in."""
    cache = msal.SerializableTokenCache()
    with suppress(FileNotFoundError, ValueError):
        cache.deserialize(path.read_text())
    try:
        app = msal.PublicClientApplication(
            account.client_id,
            authority=f"{account.authority.rstrip('/')}/{account.tenant}",
            token_cache=cache,
            instance_discovery=False,
            verify=str(account.ca_file.expanduser()) if account.ca_file else True,  # type: ignore
            timeout=TIMEOUT_SECONDS,
        )
        answer = _cached(app) or _by_device_code(app, say)
    except (OSError, ValueError, RuntimeError) as error:
        reason = str(error)[:300] if isinstance(error, ValueError) else type(error).__name__
        raise ConnectionError(0, f"no sign-in at {account.authority} ({reason})") from None
    if "access_token" not in answer:
        raise SourceError(_explain(answer))
    if cache.has_state_changed:
        _save(path, cache.serialize())
    return answer["access_token"]


def _cached(app: msal.PublicClientApplication) -> Answer | None:
    for known in app.get_accounts():
        answer = app.acquire_token_silent_with_error(SCOPES, known)
        if answer and answer.get("error") not in SIGN_IN_AGAIN:
            return answer
        app.remove_account(known)
    return None


def _by_device_code(app: msal.PublicClientApplication, say: Callable[[str], None]) -> Answer:
    flow = app.initiate_device_flow(SCOPES)
    if "user_code" not in flow:
        return flow
    say(f"to sign in, open {flow['verification_uri']} and enter the code {flow['user_code']}")
    return app.acquire_token_by_device_flow(flow)


def _explain(answer: Answer) -> str:
    words = str(answer.get("error_description") or answer.get("error")).splitlines()[0][:300]
    cure = next((cure for code, cure in CURES.items() if f"{code}:" in words), "")
    return f'Microsoft refused the sign-in, saying "{words}". {cure}'.strip()


def _save(path: Path, text: str) -> None:
    """Whole or not at all, and readable by the owner alone, as a temporary file is."""
    with tempfile.NamedTemporaryFile("w", dir=path.parent, delete=False) as file:
        file.write(text)
    Path(file.name).replace(path)
