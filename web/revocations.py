"""Whose tokens were ended, and when."""

import hashlib
from collections.abc import Mapping

import msgspec

from ..state.store import Store
from .home import Home
from .tokens import Bearer

STEP = 0.001
NOTE = "revocations"


def key_of(user: str) -> str:
    """A revocation outlives its user's erasure, so it does not name them."""
    return hashlib.sha256(user.encode()).hexdigest()[:32]


class Revocations:
    """Times only rise, so copies can be merged in any order, any number of times."""

    def __init__(self) -> None:
        self.times: dict[str, float] = {}

    def merge(self, times: Mapping[str, float]) -> None:
        for key, time in times.items():
            self.times[key] = max(time, self.times.get(key, time))

    def ends(self, bearer: Bearer) -> bool:
        return bool(bearer.user) and bearer.issued <= self.times.get(key_of(bearer.user), -1)

    def after(self, user: str, now: float) -> float:
        """`now`, unless a server with a faster clock has revoked this user's tokens since."""
        return max(now, self.times.get(key_of(user), 0) + STEP)

    async def share(self, store: Store, home: Home | None) -> None:
        """With no broker, the store tells other processes, and the folder outlasts a Redis."""
        filed = home.revocations() if home else {}
        self.merge(filed)
        noted = msgspec.json.decode(await store.note(NOTE) or b"{}", type=dict[str, float])
        self.merge(noted)
        if home and filed != self.times:
            home.keep_revocations(self.times)
        if noted != self.times:
            await store.set_notes({NOTE: msgspec.json.encode(self.times)})
