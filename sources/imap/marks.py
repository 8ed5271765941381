"""Write-back: a mark on the top items. The ledger says which marks are the bridge's own."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import partial

from .copies import LABEL, with_flag
from .download import batches, identify
from .folders import INBOX, Role
from .ledger import Ledger
from .mirror import Mirror
from .refusals import Refused

KEYWORD = "$Important"
FLAG = "\\Flagged"
CLEARED_LEVEL = 2
"""What taking a mark off says: not important, though not worthless either."""
WAITING_ROLES = (Role.INBOX, Role.OWN)


class Marks:
    """A mark is named as a keyword or flag is, or as `label:` and one of Gmail's labels."""

    def __init__(self, mirror: Mirror, ledger: Ledger) -> None:
        self._mirror, self._ledger, self._record = mirror, ledger, ledger.record

    def choose(self) -> str:
        """The mark that this server keeps and its users see, unless the account names one."""
        session = self._mirror.session
        keyword = session.account.keyword
        if not keyword and session.is_gmail:
            return LABEL + session.account.label
        kept = self._mirror.select(INBOX, readonly=False).get(b"PERMANENTFLAGS", (b"\\*",))
        flags = {flag.decode("latin-1").lower() for flag in kept}
        if "\\*" in flags or (keyword or KEYWORD).lower() in flags:
            return keyword or KEYWORD
        if not keyword and FLAG.lower() in flags:
            return FLAG
        raise Refused(f"this server does not keep the keyword {keyword or KEYWORD}")

    def observe(self) -> list[dict[str, object]]:
        """Settle the ledger against the server, and give a label for each mark that was cleared."""
        record, known = self._record, self._record.progress.known
        # A rebuilt folder can lose its keywords, which is not the user's doing.
        checked = record.validities
        record.validities = {name: each.validity for name, each in self._mirror.stored.items()}
        labels: list[dict[str, object]] = []
        for mark, states in record.marks.items():
            for id_, flags in self._waiting(states).items():
                if states[id_] == "cleared":
                    continue
                folders = (name for name, _ in flags)
                rebuilt = any(checked.get(name) != record.validities[name] for name in folders)
                if any(mark.lower() in each for each in flags.values()):
                    states[id_] = "set"
                elif states[id_] == "set" and not rebuilt:
                    states[id_] = "cleared"
                else:
                    del states[id_]
            for id_ in [id_ for id_, state in states.items() if state == "cleared"]:
                if id_ not in known:
                    del states[id_]
                elif not known[id_].demoted:
                    known[id_].demoted = True
                    labels.append({"type": "label", "id": id_, "level": CLEARED_LEVEL})
        return labels

    def plan(self, mark: str, top: Collection[str]) -> tuple[list[str], list[str]]:
        """The ids to mark and to unmark. A mark that somebody else has set is left alone."""
        states, waiting = self._record.marks.get(mark, {}), self._waiting(top)
        bare = {i for i in waiting if not any(mark.lower() in f for f in waiting[i].values())}
        stale = (id_ for id_, state in states.items() if state != "cleared" and id_ not in top)
        return [id_ for id_ in top if id_ in bare and id_ not in states], list(stale)

    def put(self, mark: str, ids: Collection[str]) -> None:
        states = self._record.marks.setdefault(mark, {})
        states |= dict.fromkeys(ids, "changing")
        self._ledger.save()
        places = [place for copies in self._waiting(ids).values() for place in copies]
        self._store(mark, places, present=True)
        states |= dict.fromkeys(ids, "set")
        self._ledger.save()

    def remove(self, mark: str, ids: Collection[str], search: bool) -> None:
        """A mark moves with its message. To `search` finds it where the mirror does not look."""
        states, mirror = self._record.marks[mark], self._mirror
        states |= dict.fromkeys(ids, "changing")
        self._ledger.save()
        copies = {} if search else mirror.copies(ids)
        marked = [p for of in copies.values() for p, c in of.items() if mark.lower() in c.flags]
        self._store(mark, marked, present=False)
        if lost := set(ids) - copies.keys():
            for name in mirror.read if mirror.by_label else mirror.roles:
                with suppress(Refused):
                    self._store(mark, self._find(mark, name, lost), present=False)
        for id_ in ids:
            del states[id_]
        self._ledger.save()

    def _waiting(self, ids: Collection[str]) -> dict[str, dict[tuple[str, int], frozenset[str]]]:
        """The flags of each copy, for those of `ids` that wait in this account."""
        known = self._record.progress.known
        waiting = {id_ for id_ in ids if id_ in known and known[id_].place == "open"}
        return {
            id_: {place: c.flags for place, c in copies.items() if c.role in WAITING_ROLES}
            for id_, copies in self._mirror.copies(waiting).items()
        }

    def _find(self, mark: str, name: str, ids: Collection[str]) -> list[tuple[str, int]]:
        if mark.startswith(LABEL):
            terms, charset = ["X-GM-LABELS", mark.removeprefix(LABEL)], "UTF-8"
        else:
            terms, charset = ["FLAGGED"] if mark == FLAG else ["KEYWORD", mark], None
        self._mirror.select(name)
        uids = self._mirror.session.ask("search", terms, None if mark.isascii() else charset)
        holders = identify(partial(self._mirror.fetch, name), uids)
        return [(name, uid) for uid, id_ in holders.items() if id_ in ids]

    def _store(self, mark: str, places: Sequence[tuple[str, int]], present: bool) -> None:
        mirror, folders = self._mirror, defaultdict(list)
        for name, uid in places:
            folders[name].append(uid)
        kind = "gmail_labels" if mark.startswith(LABEL) else "flags"
        command = f"{'add' if present else 'remove'}_{kind}"
        for name, uids in folders.items():
            mirror.select(name, readonly=False)
            for batch in batches(uids):
                mirror.session.ask(command, batch, [mark.removeprefix(LABEL)], True)
            flags = mirror.stored[name].flags if name in mirror.stored else {}
            for uid in flags.keys() & uids:
                flags[uid] = with_flag(flags[uid], mark, present)
