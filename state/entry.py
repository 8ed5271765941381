"""A mailbox as read from Redis, and the write that brings Redis up to date with it."""

import logging
import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from ..models.learning.pep.model import Model
from ..models.mailbox import Mailbox
from ..models.settings import Settings
from . import codec
from .codec import FORMAT, Header
from .errors import NewerFormat

log = logging.getLogger(__name__)

MIN_LOG_BYTES = 32_000
PATCH_BYTES = 2_000
"""Added to each patch's size, since many small ones are slower to load than one large."""


def new_revision() -> bytes:
    """Random rather than counted, so none comes again after a forget or a rollback."""
    return secrets.token_hex(8).encode()


def check_format(stored: bytes | None) -> None:
    if stored and int(stored) > FORMAT:
        raise NewerFormat(
            f"The state in Redis has format {int(stored)}, and this release reads up to "
            f"{FORMAT}: upgrade inboxrank"
        )


@dataclass(eq=False, slots=True)
class Entry:
    user: str
    box: Mailbox
    revision: bytes | None = None
    born: bytes | None = None
    """The user's first revision. None while nothing is stored."""
    header: Header = field(default_factory=Header)
    damaged: bool = False
    snapshot_bytes: int = 0
    log_bytes: int = 0
    model_version: bytes = b""
    model_inputs: bytes = b""
    """A digest of what the stored model learned from."""
    model_bytes: int = 0

    changed: bool = False
    retrained: bool = False
    forgotten: bool = False
    staged: Sequence[Any] = ()
    """The arguments of `save.lua`."""

    @classmethod
    def decode(cls, user: str, settings: Settings, reply: list[Any]) -> Self:
        """From the reply of `load.lua`. Damage is noted, not raised, as it is one user's alone."""
        (revision, stored_format, born, header), patches, model = reply
        check_format(stored_format)
        if not born:
            return cls(user, Mailbox(user, settings), revision)
        try:
            box = Mailbox(user, settings, codec.decode_log(patches))
            entry = cls(user, box, revision, born, codec.decode_header(header))
        except Exception as error:
            log.error("state is damaged", extra={"user": user, "error": type(error).__name__})
            return cls(user, Mailbox(user, settings), revision, born, damaged=True)
        entry.snapshot_bytes = len(patches[0])
        entry.log_bytes = sum(PATCH_BYTES + len(patch) for patch in patches[1:])
        entry.take_model(*model)
        return entry

    def take_model(self, version: bytes | None, inputs: bytes | None, data: bytes | None) -> None:
        """From the fields of the model's key. Ranking goes on without one that is damaged."""
        self.model_version, self.model_inputs = version or b"", inputs or b""
        self.model_bytes, self.box.model = len(data or b""), None
        try:
            self.box.model = codec.decode_model(data) if data else None
        except Exception as error:
            log.error("model is damaged", extra={"user": self.user, "error": type(error).__name__})

    def stage(self) -> None:
        """Encode the write for `Store.save`. The entry then stands as if it had passed."""
        self.staged = self._arguments()

    def _arguments(self) -> list[Any]:
        read = self.revision or b""
        if self.forgotten or not (self.born or self.changed):
            self.revision = self.born = None
            return [read, b"erase"]
        if not self.changed:
            return [read, b"keep"]
        self.revision = new_revision()
        self.born = self.born or self.revision
        mode, patch = self._patch()
        arguments = [read, mode, self.revision, FORMAT, codec.encode(self.header), patch]
        if self.retrained and self.box.model:
            arguments += self.model_fields(self.box.model)
        self.changed = self.retrained = False
        return arguments

    def model_fields(self, model: Model) -> list[Any]:
        data = codec.encode_model(model)
        self.model_version, self.model_bytes = b"%d" % model.version, len(data)
        return [self.model_version, self.model_inputs, data]

    def _patch(self) -> tuple[bytes, bytes]:
        """Snapshots come further apart as they grow, so the cost of an event is flat."""
        changes = self.box.memory.changes()
        if self.snapshot_bytes:
            patch = codec.encode(changes)
            self.log_bytes += PATCH_BYTES + len(patch)
            if self.log_bytes <= max(self.snapshot_bytes // 2, MIN_LOG_BYTES):
                return b"append", patch
        snapshot = codec.compress(codec.encode(self.box.memory.snapshot()))
        self.snapshot_bytes, self.log_bytes = len(snapshot), 0
        return b"snapshot", snapshot
