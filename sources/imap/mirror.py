"""The UIDs and flags of an account's recent mail, as the server has them now."""

from datetime import datetime, timedelta
from typing import Any, NamedTuple

from ..files.filing import Filing
from .account import JUNK_KEYWORDS, Account
from .download import fetch
from .ledger import Folder
from .session import INBOX, Client, folders

FLAGS = {
    "\\seen": Filing.OPENED,
    "\\flagged": Filing.STARRED,
    "\\answered": Filing.ANSWERED,
    "\\deleted": Filing.DELETED,
    "\\draft": Filing.DRAFT,
    **dict.fromkeys(JUNK_KEYWORDS, Filing.JUNK),
}

Flags = frozenset[str]
"""In lower case."""


class Arrival(NamedTuple):
    time: datetime
    folder: str
    uid: int


def filing_of(flags: Flags) -> Filing:
    return Filing(sum({FLAGS[flag] for flag in flags if flag in FLAGS}))


class Mirror:
    """Lives as long as one connection. `stored` outlives it."""

    def __init__(self, client: Client, account: Account, stored: dict[str, Folder]) -> None:
        self.client, self.stored, self._account = client, stored, account
        self.flags: dict[str, dict[int, Flags]] = {}
        self._modseqs: dict[str, int | None] = {}
        self.list_folders()
        if client.has_capability("CONDSTORE") and client.has_capability("ENABLE"):
            client.enable("CONDSTORE")

    def list_folders(self) -> None:
        self.uses = folders(self.client, self._account)

    def with_use(self, uses: Filing) -> list[str]:
        return [name for name, use in self.uses.items() if use & uses]

    def look(self, name: str, since: datetime, now: datetime) -> list[Arrival]:
        """Bring a folder's flags up to date, and list what is new in it."""
        status = self.client.select_folder(name, readonly=True)
        if name not in self.stored or self.stored[name].validity != status[b"UIDVALIDITY"]:
            self.stored[name], self.flags[name] = Folder(status[b"UIDVALIDITY"]), {}
        folder = self.stored[name]
        # SINCE goes by the server's calendar, so ask for more than the period.
        uids = self.client.search(["SINCE", (since - timedelta(days=2)).date()])
        folder.ids = {uid: folder.ids[uid] for uid in uids if uid in folder.ids}
        self._refresh_flags(name, uids, status.get(b"HIGHESTMODSEQ"))
        new = [uid for uid in self.flags[name] if uid not in folder.ids]
        arrivals: list[Arrival] = []
        for uid, data in fetch(self.client, new, ["INTERNALDATE"]).items():
            if (delivered := data[b"INTERNALDATE"] or now) >= since:
                arrivals.append(Arrival(min(delivered, now), name, uid))
            else:
                folder.ids[uid] = ""
        return arrivals

    def select(self, name: str, readonly: bool = True) -> dict[bytes, Any]:
        """Open a folder again, making sure that its UIDs still mean what they did."""
        status = self.client.select_folder(name, readonly=readonly)
        if name in self.flags and status[b"UIDVALIDITY"] != self.stored[name].validity:
            raise ConnectionResetError(0, "a folder was rebuilt while it was being read")
        return status

    def contents(self, name: str = INBOX) -> dict[str, Flags]:
        """The flags of each message, by id. In the inbox, one flagged as deleted has gone."""
        found: dict[str, Flags] = {}
        for uid, flags in self.flags.get(name, {}).items():
            id_ = self.stored[name].ids.get(uid)
            if id_ and not (name == INBOX and "\\deleted" in flags):
                found[id_] = found[id_] | flags if id_ in found else flags
        return found

    def _refresh_flags(self, name: str, uids: list[int], modseq: int | None) -> None:
        """With CONDSTORE (RFC 7162), only flags that have changed are fetched."""
        last, before = self._modseqs.get(name), self.flags.get(name, {})
        flags = {uid: before[uid] for uid in uids if uid in before} if last and modseq else {}
        if last and flags:
            for uid in self.client.search(["MODSEQ", last + 1]):
                flags.pop(uid, None)
        for uid, data in fetch(self.client, [u for u in uids if u not in flags], ["FLAGS"]).items():
            words = (flag for flag in data[b"FLAGS"] if isinstance(flag, bytes))
            flags[uid] = frozenset(word.decode("latin-1").lower() for word in words)
        self.flags[name], self._modseqs[name] = flags, modseq
