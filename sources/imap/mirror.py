"""The UIDs and flags of an account's recent mail, as the server has them now."""

import time
from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any

from .copies import Copy, copy_of, flags_of
from .download import fetch
from .folders import Role, roles
from .record import Folder, Progress
from .refusals import Refused
from .session import Fetched, Session

UNREAD_ROLES = (Role.DRAFTS, Role.IGNORED)
GMAIL_ROLES = (Role.ALL, Role.TRASH, Role.JUNK)
"""These hold each of Gmail's messages exactly once."""


class Mirror:
    """Lives as long as one connection. What it knows of each folder is kept in `progress`."""

    def __init__(self, session: Session, progress: Progress) -> None:
        self.session, self.stored, self._progress = session, progress.folders, progress
        self.changed: set[str] = set(progress.known)
        """The ids whose copies have come, gone or changed flags. The reader empties it."""
        self.unsettled: set[str] = set()
        """The folders that may hold mail which is not yet published. Likewise."""
        self.refused: set[str] = set()
        """The folders that the server does not show whole."""
        self._flags_read: dict[str, float] = {}
        self._selected: str | None = None
        offers = session.client.has_capability
        if offers("CONDSTORE") and offers("ENABLE"):
            with suppress(Refused):
                session.ask("enable", "CONDSTORE")
        self.list_folders()

    def list_folders(self) -> None:
        self.roles = roles(self.session)
        self.by_label = self.session.is_gmail and Role.ALL in self.roles.values()
        self.read = [
            name
            for name, role in self.roles.items()
            if (role in GMAIL_ROLES if self.by_label else role not in UNREAD_ROLES)
        ]
        """The folders that are mirrored."""
        others = (name for name, role in self.roles.items() if role is not Role.OWN)
        self._not_folders = frozenset(name.lower() for name in others)
        self.refused &= set(self.read)
        for name in self.stored.keys() - set(self.read):
            self.changed.update(self.stored.pop(name).ids.values())

    def with_role(self, *wanted: Role) -> list[str]:
        return [name for name, role in self.roles.items() if role in wanted]

    def look(self, name: str, since: datetime, max_age: float) -> None:
        """Bring a folder up to date. Without CONDSTORE, its flags may be `max_age` seconds old."""
        try:
            self._look(name, since, max_age)
        except Refused as refusal:
            self.skip(name, f"the folder {name}", refusal)

    def skip(self, name: str, what: str, refusal: Refused) -> None:
        self.refused.add(name)
        self.session.say(f'skipped {what}, since the server says "{refusal}"')

    def fetch(self, name: str, uids: Sequence[int], items: Sequence[str]) -> Fetched:
        """Less the messages that have gone, and those that the server refuses."""
        if not uids:
            return {}
        try:
            if name != self._selected:
                self.select(name)
        except Refused as refusal:
            self.skip(name, f"the folder {name}", refusal)
            return {}
        found, refusals = fetch(self.session, uids, items)
        if refusals:
            uid, refusal = min(refusals.items())
            more = f" and {len(refusals) - 1:,} more" if len(refusals) > 1 else ""
            self.skip(name, f"message {uid}{more} of {name}", refusal)
        return found

    def select(self, name: str, readonly: bool = True) -> dict[bytes, Any]:
        """Open a folder again, making sure that its UIDs still mean what they did."""
        status = self._open(name, readonly)
        if name in self._flags_read and status[b"UIDVALIDITY"] != self.stored[name].validity:
            raise ConnectionResetError(0, "a folder was rebuilt while it was being read")
        return status

    def copy(self, name: str, uid: int) -> Copy:
        return copy_of(name, self.roles[name], self.stored[name].flags[uid], self._not_folders)

    def copies(self, ids: Collection[str]) -> dict[str, dict[tuple[str, int], Copy]]:
        """Those of each id by folder and UID. One that is flagged as deleted has gone."""
        found: dict[str, dict[tuple[str, int], Copy]] = defaultdict(dict)
        for name, folder in self.stored.items() if ids else ():
            for uid, id_ in folder.ids.items():
                if id_ in ids and uid in folder.flags:
                    copy = self.copy(name, uid)
                    if "\\deleted" not in copy.flags:
                        found[id_][name, uid] = copy
        return found

    def _open(self, name: str, readonly: bool) -> dict[bytes, Any]:
        self._selected = None
        status = self.session.ask("select_folder", name, readonly)
        self._selected = name
        return status

    def _look(self, name: str, since: datetime, max_age: float) -> None:
        status = self._open(name, readonly=True)
        validity, modseq = status[b"UIDVALIDITY"], status.get(b"HIGHESTMODSEQ", 0)
        folder = self.stored.setdefault(name, Folder(validity))
        if folder.validity != validity:
            self.changed.update(folder.ids.values())
            folder = self.stored[name] = Folder(validity)
        # SINCE goes by the server's calendar, so ask for more than the period.
        day = (since - timedelta(days=2)).date()
        version = f"{day} {status.get(b'UIDNEXT')} {status.get(b'EXISTS')} {modseq}"
        if name not in self._flags_read:
            self.unsettled.add(name)
        age = time.monotonic() - self._flags_read.setdefault(name, -float("inf"))
        if version == folder.version and (modseq or (age < max_age and b"UIDNEXT" in status)):
            return
        uids = self.session.ask("search", ["SINCE", day])
        stale = uids
        if modseq >= folder.modseq > 0:  # RFC 7162
            with suppress(Refused):
                touched = set(self.session.ask("search", ["MODSEQ", folder.modseq + 1]))
                stale = [uid for uid in uids if uid in touched or uid not in folder.flags]
        for uid in (folder.flags.keys() | folder.ids.keys()) - set(uids):
            folder.flags.pop(uid, None)
            self.changed.add(folder.ids.pop(uid, ""))
        if self._read_flags(name, stale):
            folder.version, folder.modseq = version, modseq
        self._flags_read[name] = time.monotonic()

    def _read_flags(self, name: str, uids: Sequence[int]) -> bool:
        """Say whether all were read. Gmail's own id tells a known message with no download."""
        folder, gmail_ids = self.stored[name], self._progress.gmail_ids
        items = ["FLAGS", "X-GM-LABELS", "X-GM-MSGID"] if self.session.is_gmail else ["FLAGS"]
        found = self.fetch(name, uids, items)
        for uid, data in found.items():
            if gmail_id := data.get("X-GM-MSGID"):
                if folder.ids.get(uid):
                    gmail_ids[gmail_id] = folder.ids[uid]
                elif gmail_id in gmail_ids:
                    folder.ids[uid] = gmail_ids[gmail_id]
            if (flags := flags_of(data)) != folder.flags.get(uid):
                folder.flags[uid] = flags
                self.changed.add(folder.ids.get(uid, ""))
                self.unsettled.add(name)
        return len(found) == len(uids)
