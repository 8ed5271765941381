"""`inboxrank trainer`."""

import os

import click

from ..models.settings import Settings
from ..streams.connection import Connection
from ..streams.runtime.settings import TRAINER_FIELDS, ProcessSettings
from .options import options

NICENESS = 10
"""Lists are waited for and models are not, so a worker on the same machine comes first."""


@click.command()
@click.option("--once", is_flag=True, help="Train every user with something new, then exit.")
@options(Connection, "connection")
@options(ProcessSettings, "process_settings", only=TRAINER_FIELDS)
@options(Settings, "settings")
def command(
    once: bool, connection: Connection, process_settings: ProcessSettings, settings: Settings
) -> None:
    """Refresh graph features and retrain a user's SVMs when their time window closes.

    Workers take up each new model without a restart.
    """
    from ..streams.runtime import process

    connection.require_broker()
    connection.require_state()
    if hasattr(os, "nice"):
        os.nice(NICENESS)
    process.tune()
    from ..streams.trainer import service as trainer

    async def main() -> int:
        if not once:
            await trainer.serve(settings, connection, process_settings)
            return 0
        users = await trainer.once(settings, connection, process_settings)
        click.echo(", ".join(f"{users[o]:,} {o}" for o in ("trained", "unchanged", "failed")))
        return 1 if users["failed"] else 0

    process.run(main, process_settings)
