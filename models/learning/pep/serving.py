"""Which of a user's models serves."""

from msgspec import msgpack

from ...tables.pages import Damaged, Pages
from ...tables.rows import Head
from .model import Model

PREFIX = "model"
SKIPPED = 20
"""At most this many versions can have been stored and never adopted."""
_decode = msgpack.Decoder(Model).decode


def model_page(version: int) -> str:
    return f"{PREFIX}{version}"


class Models:
    """The trainer writes each version to a page of its own, and a `trained` event adopts it.

    So a list never depends on when its user was read from the store.
    """

    def __init__(self, pages: Pages, head: Head) -> None:
        self._pages, self._head = pages, head
        self.suspended = False

    def serving(self) -> Model | None:
        return None if self.suspended else self.read(self._head.model)

    def read(self, version: int) -> Model | None:
        """None if there is no such model, or it is damaged: ranking goes on without one."""
        try:
            return (version and self._pages.get(model_page(version), _decode, lambda: None)) or None
        except Damaged:
            return None

    def versions(self) -> list[int]:
        """All that are stored, adopted or not. This needs every page."""
        stored = [name for name, data in self._pages.stored.items() if data]
        found = {int(name.removeprefix(PREFIX)) for name in stored if name.startswith(PREFIX)}
        return sorted(found | {self._head.model})

    def add(self, model: Model) -> None:
        self._pages.put(model_page(model.version), model)

    def retire_before(self, version: int) -> None:
        for old in {self._head.model, *range(max(self._head.model, version - SKIPPED), version)}:
            if old and old != version:
                self._pages.drop(model_page(old))
