"""CPU microseconds for a cached user's event: `python cached.py REDIS PREFIX HISTORY BATCHES`.

It uses only what the first release has too, so that either's interpreter can run it. Both files
are JSON Lines, and an empty line ends each batch.
"""

import asyncio
import gc
import sys
import time
from pathlib import Path

from inboxrank.models.settings import Settings
from inboxrank.streams.connection import Connection
from inboxrank.streams.embedded import Embedded


async def main(redis: str, prefix: str, *files: str) -> None:
    connection = Connection(redis=redis, prefix=prefix)
    async with Embedded(Settings(), connection, training=False, cache_mb=10_000) as service:
        for file in files:
            batches = [batch.splitlines() for batch in Path(file).read_bytes().split(b"\n\n")]
            gc.freeze()
            began = time.thread_time()
            for batch in batches:
                for event in batch:
                    await service.publish(event)
                await service.drain()
        print(1e6 * (time.thread_time() - began) / sum(map(len, batches)))


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
