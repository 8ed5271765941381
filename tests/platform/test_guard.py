"""An event that kills the worker is found, and no other is blamed."""

import asyncio
import json
import signal
import sys
from itertools import count

import pytest
from redis.exceptions import NoPermissionError

from inboxrank.models.mailbox import Mailbox
from inboxrank.models.settings import Settings
from inboxrank.state.errors import ServiceError
from inboxrank.state.redis.checkpoints import Checkpoints
from inboxrank.state.redis.store import RedisStore
from inboxrank.streams.kafka.records import Record
from inboxrank.streams.runtime.retry import Retry
from inboxrank.streams.worker.guard import REASON, GuardedAgent
from inboxrank.streams.worker.progress import Progress
from inboxrank.streams.worker.user_batch import Mode
from tests.service.mail import assert_as_a_clean_run, received
from tests.service.systems import until

from .segfault import DEATHS, POISON


class Death(BaseException):
    """Stands for the end of the process: nothing catches it."""


class Workers:
    """One worker after another on two partitions, each reading them from the start."""

    def __init__(self, redis, prefix):
        self.redis, self.prefix = redis, prefix
        self.dead, self.lists, self.subjects = {}, {}, {}

    async def reject(self, records):
        self.dead |= {(record.partition, record.offset): record.reason for record in records}

    async def publish(self, outputs, to_train):
        self.lists |= {output.user: json.loads(output.value) for output in outputs}

    def run(self, size=7):
        """Whether this worker lived through 20 events. Even ones are in partition 0."""
        records = [
            Record(
                n % 2, n // 2, n + 1, None, received(n, f"u{n % 2}@x", **self.subjects.get(n, {}))
            )
            for n in range(20)
        ]

        async def main():
            store = await RedisStore.open(self.redis, self.prefix)
            progress = Progress(Checkpoints(store.client, self.prefix))
            agent = GuardedAgent(Mode(Settings()), store, self, Retry(0), 10, progress, 2)
            try:
                for start in range(0, len(records), size):
                    await agent.take(records[start : start + size])
            except (Death, ServiceError):
                return False
            finally:
                await store.close()
            return True

        return asyncio.run(main())

    def deaths(self):
        """The batches differ each time, as they do on Kafka."""
        return next(deaths for deaths in range(30) if self.run(3 + deaths * 5 % 11))

    def applied(self):
        return sum(ranking["sequence"] for ranking in self.lists.values())


@pytest.fixture
def workers(services, prefix):
    return Workers(services.redis, prefix)


@pytest.mark.parametrize("fatal", [[0], [13], [19], [4, 5, 6]])
def test_each_fatal_event_is_rejected_and_the_rest_applied(workers, monkeypatch, fatal):
    apply = Mailbox.apply

    def deadly(self, event, *rest):
        if event.subject == POISON:
            raise Death
        return apply(self, event, *rest)

    monkeypatch.setattr(Mailbox, "apply", deadly)
    workers.subjects = {number: {"subject": POISON} for number in fatal}
    assert DEATHS <= workers.deaths() <= DEATHS * len(fatal)
    assert workers.dead == {(number % 2, number // 2): REASON for number in fatal}
    assert workers.applied() == 20 - len(fatal)
    assert workers.run(), "a second reading kills nobody"


@pytest.mark.parametrize(
    ("owner", "step", "error"),
    [
        (Workers, "publish", Death),
        (RedisStore, "save", Death),
        (RedisStore, "read", NoPermissionError),
        (RedisStore, "read", ServiceError),
    ],
)
def test_deaths_while_waiting_for_a_server_blame_no_event(workers, monkeypatch, owner, step, error):
    async def fail(*_):
        raise error

    with monkeypatch.context() as patch:
        patch.setattr(owner, step, fail)
        assert not any(workers.run() for _ in range(6))
    assert workers.run()
    assert (workers.dead, workers.applied()) == ({}, 20)


def test_kills_that_fall_on_one_event_after_another_blame_none(workers, monkeypatch):
    apply, calls = Mailbox.apply, count()

    def killed_now_and_then(self, *arguments):
        if next(calls) % 3 == 2:
            raise Death
        return apply(self, *arguments)

    monkeypatch.setattr(Mailbox, "apply", killed_now_and_then)
    assert workers.deaths() > 5
    assert (workers.dead, workers.applied()) == ({}, 20)


def test_a_segfault_in_the_parser_ends_as_a_dead_letter(system):
    innocent, poison = [received(1), received(3)], received(2, subject=POISON)
    system.publish([innocent[0], poison, innocent[1]])
    program = sys.executable, "-m", "tests.platform.segfault"

    worker = system.start("worker", "--no-ticks", "--session-seconds=1", program=program)
    until(lambda: system.lag() == 0 or not worker.running)
    system.poll()
    assert worker.log.read_text().count(f"ended with {-signal.SIGSEGV}") == DEATHS
    assert system.dead == [(poison, REASON)]
    assert_as_a_clean_run(system, innocent)
