"""An account's folders, and the part that each plays."""

from contextlib import suppress
from enum import Enum, auto

from ..files.filing import Filing, of_folder_name
from ..files.tally import SourceError
from .refusals import Refused
from .session import Session

INBOX = "INBOX"


class Role(Enum):
    INBOX = auto()
    SENT = auto()
    OWN = auto()
    """The user made it, to file mail in or for a filter to deliver to."""
    ARCHIVE = auto()
    ALL = auto()
    TRASH = auto()
    JUNK = auto()
    DRAFTS = auto()
    IGNORED = auto()


SPECIAL_USE = {
    b"\\sent": Role.SENT,
    b"\\junk": Role.JUNK,
    b"\\trash": Role.TRASH,
    b"\\archive": Role.ARCHIVE,
    b"\\all": Role.ALL,
    b"\\drafts": Role.DRAFTS,
    b"\\flagged": Role.IGNORED,
    b"\\important": Role.IGNORED,
}
NAMED = {
    Filing.SENT: Role.SENT,
    Filing.JUNK: Role.JUNK,
    Filing.DELETED: Role.TRASH,
    Filing.ARCHIVED: Role.ARCHIVE,
    Filing.DRAFT: Role.DRAFTS,
}
NOT_MAIL = {
    name
    for names in (
        "calendar, contacts, tasks, notes, journal, conversation history, sync issues, rss feeds",
        "kalender, kontakte, aufgaben, notizen, synchronisierungsprobleme",
        "calendrier, tâches, problèmes de synchronisation",
        "calendario, contactos, tareas, notas, diario, contatti, attività, note",
        "calendário, contatos, tarefas, diário, agenda, contactpersonen, taken, notities, logboek",
    )
    for name in names.split(", ")
}
"""Exchange lists these among the mail folders, and tells them apart by nothing but the name."""


def roles(session: Session) -> dict[str, Role]:
    """By special-use flag (RFC 6154), or else by name, or else as the folder above."""
    account, paths, found = session.account, {}, {}
    for flags, delimiter, name in session.ask("list_folders"):
        marks = {flag.lower() for flag in flags}
        if name.upper() != INBOX and marks.isdisjoint((b"\\noselect", b"\\nonexistent")):
            paths[name] = tuple(name.split(delimiter.decode())) if delimiter else (name,)
            found[name] = next((SPECIAL_USE[m] for m in SPECIAL_USE if m in marks), Role.OWN)
    for name in filter(None, (account.sent_folder, *account.folders, *account.skip_folders)):
        if name not in found:
            raise SourceError(f"there is no folder named {name!r}")
    flagged, shared = set(found.values()), _shared_prefixes(session)
    tops = {path[0].lower() for path in paths.values()}
    exchange = session.is_exchange or len(tops & NOT_MAIL) > 3
    skipped = {*account.skip_folders, account.label if session.is_gmail else None}
    by_path: dict[tuple[str, ...], Role] = {}
    for name, path in sorted(paths.items(), key=lambda pair: len(pair[1])):
        if name == account.sent_folder:
            found[name] = Role.SENT
        elif name in account.folders:
            found[name] = Role.OWN
        elif name in skipped or name.startswith(shared):
            found[name] = Role.IGNORED
        elif found[name] is Role.OWN:
            role = by_path.get(path[:-1], Role.OWN)
            if exchange and path[0].lower() in NOT_MAIL:
                role = Role.IGNORED
            elif len(path) == 1 + (path[0].upper() == INBOX):
                named = NAMED.get(of_folder_name(path[-1]), role)
                role = named if named not in flagged or named is Role.ARCHIVE else role
            found[name] = role
        by_path[path] = found[name]
    return {INBOX: Role.INBOX, **found}


def _shared_prefixes(session: Session) -> tuple[str, ...]:
    """Mail in other people's folders, and in public ones, does not wait for this user."""
    if session.client.has_capability("NAMESPACE"):
        with suppress(Refused):
            _, others, public = session.ask("namespace")
            return tuple(prefix for prefix, _ in (*(others or ()), *(public or ())) if prefix)
    return ()
