"""`inboxrank convert`."""

from typing import TYPE_CHECKING

import click

from .inputs import mail_options, report

if TYPE_CHECKING:
    from ..sources import Mail


@click.command("convert")
@mail_options
def command(mail: "Mail") -> None:
    """Print mail as events, in JSON Lines.

    PATH is an mbox, a Maildir, .eml files, the Enron corpus, an archive of any of them, or an
    events file (- is standard input).
    """
    from ..models.contract.events import encode

    output = click.get_binary_stream("stdout")
    output.writelines(encode(event) + b"\n" for event in mail)
    output.flush()
    report(mail)
