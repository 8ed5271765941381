"""`inboxrank trainer`."""

import os

import click

from ..models.settings import Settings
from ..streams.connection import Connection
from ..streams.operation import TRAINER_FIELDS, Operation
from .options import options

NICENESS = 10
"""Lists are waited for and models are not, so a worker on the same machine comes first."""


@click.command()
@click.option("--once", is_flag=True, help="Train every user with something new, then exit.")
@options(Connection, "connection")
@options(Operation, "operation", only=TRAINER_FIELDS)
@options(Settings, "settings")
def command(once: bool, connection: Connection, operation: Operation, settings: Settings) -> None:
    """Refresh graph features and retrain a user's SVMs when their time window closes.

    Workers take up each new model without a restart.
    """
    from ..streams import process

    connection.require_broker()
    connection.require_state()
    if hasattr(os, "nice"):
        os.nice(NICENESS)
    process.tune()
    from ..streams import trainer

    async def main() -> int:
        if not once:
            await trainer.serve(settings, connection, operation)
            return 0
        users = await trainer.once(settings, connection, operation)
        click.echo(", ".join(f"{users[o]:,} {o}" for o in ("trained", "unchanged", "failed")))
        return 1 if users["failed"] else 0

    process.run(main, operation)
