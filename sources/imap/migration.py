"""Read a ledger of format 1, which version 0.1 wrote."""

import msgspec

from .folders import INBOX
from .record import Folder, Known, MarkState, Place, Progress, Record

OPENED, STARRED, ANSWERED = 16, 32, 64
PLACES: dict[int, Place] = {4: "spam", 256: "deleted", 128: "archived"}


class _Progress(msgspec.Struct):
    destination: str
    aliases: list[str]
    folders: dict[str, Folder]
    known: dict[str, tuple[float, bool, int, bool]]
    outbox: list[bytes]


class _State(msgspec.Struct):
    progress: _Progress
    marks: dict[str, dict[str, MarkState]]
    validity: int


def from_format_1(value: bytes) -> Record:
    state = msgspec.msgpack.decode(value, type=_State)
    old = state.progress
    known = {id_: _known(*fields) for id_, fields in old.known.items()}
    # The headers of sent mail are read again, for its senders and for what it answers.
    sent = {id_ for id_, message in known.items() if message.sent}
    for folder in old.folders.values():
        folder.ids = {uid: id_ for uid, id_ in folder.ids.items() if id_ not in sent}
    progress = Progress(
        old.destination, aliases=old.aliases, folders=old.folders, known=known, outbox=old.outbox
    )
    return Record(progress, state.marks, {INBOX: state.validity} if state.validity else {})


def _known(time: float, sent: bool, bits: int, demoted: bool) -> Known:
    places: list[Place] = [place for bit, place in PLACES.items() if bits & bit]
    return Known(
        time,
        sent,
        place=places[0] if places else "open",
        opened=bool(bits & OPENED),
        starred=bool(bits & STARRED),
        answered=bool(bits & ANSWERED),
        demoted=demoted,
    )
