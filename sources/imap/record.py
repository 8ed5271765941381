"""What a bridge remembers of an account: the server's folders, and what it has published."""

from typing import Literal

from msgspec import Struct, field

Place = Literal["open", "archived", "deleted", "spam"]
"""Where a received message is. All but `open` are also the action that puts it there."""
MarkState = Literal["changing", "set", "cleared"]
"""`changing`: the server may or may not have it. `cleared`: the user took it off."""


class Folder(Struct):
    validity: int = 0
    ids: dict[int, str] = {}
    """UID to message id, which is empty for what is not to be ranked."""
    flags: dict[int, str] = {}
    modseq: int = 0
    version: str = ""
    """Changes with the folder's contents, and under CONDSTORE with its flags."""


class Known(Struct, array_like=True):
    """A published message, as the service has been told of it."""

    time: float
    sent: bool
    parent: str = ""
    """The message that a sent one answers."""
    place: Place | None = None
    """None until the server's copies of it have first been compared."""
    home: str = ""
    """The folder that it waits in, if that is not the inbox."""
    opened: bool = False
    starred: bool = False
    answered: bool = False
    demoted: bool = False
    """The user cleared its mark."""


class Progress(Struct):
    """How far one destination has been told of the account."""

    destination: str = ""
    listed: bool = False
    """The service has had a list for the user. If it has none now, they were forgotten."""
    days: int = 0
    aliases: list[str] = []
    """As last published."""
    senders: dict[str, list[str]] = {}
    """The addresses that sent mail is from, each with its first message ids."""
    folders: dict[str, Folder] = {}
    filtered: set[str] = set()
    """The user's folders that mail has been seen to arrive in."""
    known: dict[str, Known] = {}
    gmail_ids: dict[int, str] = {}
    """X-GM-MSGID, which is the same in every folder, to message id."""
    outbox: list[bytes] = []
    """Actions are stored before they are sent, so that a repeat is the very same event."""


class Record(Struct):
    progress: Progress = field(default_factory=Progress)
    marks: dict[str, dict[str, MarkState]] = {}
    """By keyword, flag or label, then by message id."""
    validities: dict[str, int] = {}
    """Each folder's UIDVALIDITY when the marks were last checked."""

    @property
    def has_worked(self) -> bool:
        return bool(self.validities)
