"""The backend that a connection calls for."""

import math
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from ..models.settings import Settings
from ..streams.connection import Connection
from .backend import Backend, on_embedded
from .home import Home
from .lists import Lists


@asynccontextmanager
async def open_backend(
    settings: Settings, connection: Connection, state_dir: Path, serves: bool = True
) -> AsyncIterator[Backend]:
    connection.require_state()
    if connection.broker:
        from .brokered import on_kafka

        async with on_kafka(settings, connection, Home(state_dir, connection)) as backend:
            yield backend
    else:
        from ..streams.embedded import Embedded  # beside a broker, Faust is not needed

        lists = Lists()
        # A server outwaits any outage of Redis, and says meanwhile what is wrong.
        lasting = {"ticks": True, "patience": math.inf} if serves else {}
        async with Embedded(
            settings, connection, lists.put, state_dir=state_dir, **lasting
        ) as service:
            yield await on_embedded(settings, service, lists)
