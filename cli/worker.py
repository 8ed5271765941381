"""`inboxrank worker`."""

import click

from ..models.settings import Settings
from ..streams.connection import Connection
from ..streams.runtime.settings import ProcessSettings
from .options import options


@click.command()
@options(Connection, "connection")
@options(ProcessSettings, "process_settings")
@options(Settings, "settings")
def command(connection: Connection, process_settings: ProcessSettings, settings: Settings) -> None:
    """Rank the events on Kafka, with each user's state in Redis.

    Start more workers to share the partitions. SIGTERM finishes the batch in hand.
    """
    from ..streams.runtime import process

    connection.require_broker()
    connection.require_state()
    process.tune()
    from ..streams.worker.service import work

    process.run(lambda: work(settings, connection, process_settings), process_settings)
