"""Failures that an operator can act on."""

from ..models.tables.pages import Damaged


class ServiceError(Exception):
    """The service cannot go on. The text is one line, and holds no secret and no mail."""


class NewerFormat(ServiceError):
    """A later release wrote the stored state."""


class Unreadable(ServiceError, Damaged):
    """One user's stored state is damaged."""

    def __init__(self, user: str) -> None:
        super().__init__(f"The stored state of {user} is damaged: a forget event clears it")
