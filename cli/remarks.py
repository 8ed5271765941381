"""What a replay had to guess or do without, said plainly at its end."""

from collections.abc import Iterator

import click

from ..models.contract.events import Event
from ..sources import Mail
from .inputs import printable
from .options import was_given


class Remarks:
    """Wraps the events of mail files, to see whose they are and whether any mail was sent."""

    def __init__(self, mail: Mail) -> None:
        self._mail = mail
        self._users: set[str] = set()
        self._any_sent = False

    def __iter__(self) -> Iterator[Event]:
        for event in self._mail:
            self._users.add(event.user)
            self._any_sent |= event.type == "sent"
            yield event

    def say(self) -> None:
        """Nothing of an events file, which names its users, or of a corpus of many."""
        if self._mail.total is None or len(self._users) != 1:
            return
        if not was_given("user"):
            (user,) = self._users
            guess = f"The owner is a guess: {user}. If that is wrong, give --user ADDRESS."
            click.echo(printable(guess), err=True)
        if not self._any_sent:
            click.echo(
                "No sent mail was found, so answered mail stays listed and there is little to "
                "learn from. Name the sent mail's file or folder too.",
                err=True,
            )
