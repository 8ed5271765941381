"""A checkpoint never passes events that Redis has lost."""

import asyncio
from unittest.mock import AsyncMock

import pytest
import redis

from inboxrank.models.settings import Settings
from inboxrank.state.redis.checkpoints import Checkpoints
from inboxrank.state.redis.store import RedisStore
from inboxrank.streams.kafka.records import Record
from inboxrank.streams.runtime.retry import Retry
from inboxrank.streams.worker.agent import Agent
from inboxrank.streams.worker.progress import Behind, Progress
from inboxrank.streams.worker.user_batch import Mode

from .mail import ANA, received


@pytest.mark.parametrize("earlier", [0, 1])
def test_a_batch_that_is_lost_just_before_its_checkpoint_is_done_again(services, prefix, earlier):
    async def run(server):
        store = await RedisStore.open(services.redis, prefix)
        progress = Progress(Checkpoints(store.client, prefix))
        publisher = AsyncMock(**{"publish.return_value": None})
        agent = Agent(Mode(Settings()), store, publisher, Retry(5), 10, progress)
        records = [Record(0, n, 2 * 10**12, None, received(n)) for n in range(earlier + 1)]
        for record in records[:-1]:
            await agent.take([record])
        backup = {key: server.dump(key) for key in server.scan_iter(f"{prefix}:*")}

        async def after_a_rollback(*arguments):
            del progress.advance
            server.delete(*server.scan_iter(f"{prefix}:*"))
            for key, value in backup.items():
                server.restore(key, 0, value)
            await progress.advance(*arguments)

        progress.advance = after_a_rollback
        with pytest.raises(Behind):
            await agent.take(records[-1:])
        await agent.take(records[-1:])
        assert (await store.load(ANA, Settings())).sequence == len(records)
        assert (await progress.checkpoints.read([0]))[0].offset == len(records)
        await store.close()

    with redis.Redis.from_url(services.redis) as server:
        asyncio.run(run(server))
