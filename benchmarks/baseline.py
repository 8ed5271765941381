"""The ceilings: a plain Faust agent that does nothing, or that echoes each event, confirmed.

They run on the worker's own Faust settings and event loop, with no decoding and no Redis.
"""

import asyncio
import logging
import os
import sys
from typing import Any

from inboxrank.streams.connection import Connection
from inboxrank.streams.kafka.app import kafka_app
from inboxrank.streams.runtime import process
from inboxrank.streams.runtime.settings import ProcessSettings

log = logging.getLogger("inboxrank.baseline")


async def main(kind: str, count: int) -> None:
    connection = Connection(os.environ["INBOXRANK_BROKER"], prefix=os.environ["INBOXRANK_PREFIX"])
    app: Any = kafka_app(connection, f"{connection.prefix}.{kind}", ProcessSettings())
    app.conf.producer_max_request_size = 10_000_000
    output = app.topic(connection.rankings_topic)

    async def idle(stream: Any) -> None:
        seen = 0
        async for _ in stream:
            if (seen := seen + 1) == count:
                log.info("finished")

    async def echo(stream: Any) -> None:
        seen = 0
        async for batch in stream.noack_take(500, within=0.002):
            sent = [await output.send(key=event.key, value=event.value) for event in batch]
            await asyncio.gather(*sent)
            for event in batch:
                event.ack()
            if (seen := seen + len(batch)) == count:
                log.info("finished")

    async def assigned(*_: object, **__: object) -> None:
        log.info("assigned")

    app.agent(app.topic(connection.events_topic), name=kind)({"idle": idle, "echo": echo}[kind])
    app.on_partitions_assigned.connect(assigned)
    await app.producer.start()
    await app.start()
    await asyncio.Event().wait()


if __name__ == "__main__":
    process.tune()
    process.run(lambda: main(sys.argv[1], int(sys.argv[-1])), ProcessSettings())
