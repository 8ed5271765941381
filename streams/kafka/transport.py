"""Faust's Kafka driver, changed so that it reads only committed records, and skips none."""

import logging
from collections.abc import Mapping
from typing import Any

from faust.transport.drivers import aiokafka as driver
from faust.types import TP

LIBRARY_LOG = logging.getLogger("faust.kafka")
"""Faust's messages can quote records. Under this module's name they would be logged in full."""


class ConsumerThread(driver.AIOKafkaConsumerThread):
    logger = LIBRARY_LOG

    def _create_worker_consumer(self, transport: driver.Transport) -> Any:
        # Faust asks for `read_committed` only while it believes that it writes transactions too.
        self.consumer.in_transaction = True
        try:
            return super()._create_worker_consumer(transport)
        finally:
            self.consumer.in_transaction = False


class Consumer(driver.Consumer):
    logger = LIBRARY_LOG

    def _new_consumer_thread(self) -> ConsumerThread:
        return ConsumerThread(self, loop=self.loop, beacon=self.beacon)

    async def seek_to_committed(self) -> Mapping[TP, int]:
        """After a rebalance, a partition with no commit yet must start over too.

        Faust leaves its position past the records that it fetched and dropped meanwhile, and
        goes on believing in a commit that the broker refused.
        """
        offsets = await super().seek_to_committed()
        fresh: list[Any] = [tp for tp, offset in offsets.items() if offset is None]
        if fresh:
            await self._thread.seek_to_beginning(*fresh)
        self._committed_offset.clear()
        return offsets

    def _new_offset(self, tp: TP) -> int | None:
        """Batches are acknowledged in order, so the last acknowledgement covers all before it.

        Faust looks for a run of consecutive offsets, and can wait for ever at an aborted record.
        """
        acknowledged = self._acked[tp]
        offset = max(acknowledged) + 1 if acknowledged else None
        acknowledged.clear()
        self._acked_index[tp].clear()
        return offset

    async def _add_gap(self, tp: TP, offset_from: int, offset_to: int) -> None:
        """Only Faust's own `_new_offset` reads, and frees, the gaps."""


class Transport(driver.Transport):
    Consumer = Consumer
