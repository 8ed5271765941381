"""Who is asking. A user's token is signed with the operator's, so none needs to be stored."""

import hmac
import math
import secrets
from dataclasses import dataclass

from ..models.settings import DAY

TOKEN_DAYS = 30


@dataclass(frozen=True)
class Bearer:
    user: str | None
    """None for the operator."""
    expires: float = math.inf
    issued: float = 0.0
    """0 for a token that does not say, which any revocation therefore ends."""

    def sees(self, user: str) -> bool:
        return self.user in (None, user)


def new_secret() -> str:
    return secrets.token_urlsafe(24)


class Tokens:
    def __init__(self, operator: str | None) -> None:
        self.operator = operator or new_secret()
        self._ticket: str | None = None

    def issue(self, user: str, now: float, days: float = TOKEN_DAYS) -> str:
        return self._signed(f"{user.encode().hex()}.{int(now + days * DAY)}.{int(now * 1e6)}")

    def bearer(self, token: str, now: float) -> Bearer | None:
        if _same(token, self.operator):
            return Bearer(None)
        claim = token.rpartition(".")[0]
        if not _same(token, self._signed(claim)):
            return None
        user, expires, *issued = claim.split(".")
        bearer = Bearer(bytes.fromhex(user).decode(), int(expires), *(int(i) / 1e6 for i in issued))
        return bearer if now < bearer.expires else None

    def ticket(self) -> str:
        """Stands for the operator's token once. Other users can read a browser's command line."""
        self._ticket = new_secret()
        return self._ticket

    def redeem(self, ticket: str) -> str | None:
        if not (self._ticket and _same(ticket, self._ticket)):
            return None
        self._ticket = None
        return self.operator

    def _signed(self, claim: str) -> str:
        signature = hmac.new(self.operator.encode(), claim.encode(), "sha256").hexdigest()
        return f"{claim}.{signature[:40]}"


def _same(given: str, expected: str) -> bool:
    return hmac.compare_digest(given.encode(), expected.encode())
