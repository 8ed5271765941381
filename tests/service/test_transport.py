"""Where the consumer resumes after a rebalance. On a broker, this race is too rare to stage."""

import asyncio
from collections import defaultdict
from unittest.mock import AsyncMock

from faust.types import TP

from inboxrank.streams.kafka.transport import Consumer


def test_a_partition_with_no_commit_is_read_from_its_start_and_can_be_committed():
    fresh, known = TP("events", 0), TP("events", 1)
    consumer = object.__new__(Consumer)
    consumer._thread = AsyncMock()
    consumer._thread.seek_to_committed.return_value = {fresh: None, known: 7}
    consumer._read_offset = {fresh: 0, known: 9}
    consumer._committed_offset = defaultdict(lambda: None, {fresh: 1, known: 10})
    asyncio.run(consumer.perform_seek())
    consumer._thread.seek_to_beginning.assert_awaited_once_with(fresh)
    assert (consumer._committed_offset[fresh], consumer._committed_offset[known]) == (None, 7)
