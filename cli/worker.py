"""`inboxrank worker`."""

import click

from ..models.settings import Settings
from ..streams.connection import Connection
from ..streams.operation import Operation
from .options import options


@click.command()
@options(Connection, "connection")
@options(Operation, "operation")
@options(Settings, "settings")
def command(connection: Connection, operation: Operation, settings: Settings) -> None:
    """Rank the events on Kafka, with each user's state in Redis.

    Start more workers to share the partitions. SIGTERM finishes the batch in hand.
    """
    from ..streams import process

    connection.require_broker()
    connection.require_state()
    process.tune()
    from ..streams.worker import work

    process.run(lambda: work(settings, connection, operation), operation)
