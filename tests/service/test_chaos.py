"""Three workers and mixed faults under load must end where a clean run does.

INBOXRANK_TEST_CHAOS=long runs over 100,000 events and 27 faults, and INBOXRANK_TEST_SEED picks
another order.
"""

import os
import random
import shutil
import signal
import threading

import pytest
import redis

from inboxrank.models.mail.decoding import decode
from scripts.servers import Kafka

from .mail import assert_as_a_clean_run, event, office
from .systems import until

LONG = os.getenv("INBOXRANK_TEST_CHAOS") == "long"
SEED = int(os.getenv("INBOXRANK_TEST_SEED", "0"))
USERS, DAYS, ROUNDS = (80, 90, 3) if LONG else (14, 20, 1)


class Chaos:
    """Each fault returns once it has begun to bite, and leaves the recovery to the service."""

    def __init__(self, system, kafka, store, chance):
        self.system, self.kafka, self.store, self.chance = system, kafka, store, chance
        self.workers = [self._worker() for _ in range(3)]
        self._data, self._backup = store.folder / "appendonlydir", store.folder / "backup"
        shutil.copytree(self._data, self._backup)

    def _worker(self):
        return self.system.worker(f"--cache-mb={self.chance.choice([1, 300])}")

    def _victim(self):
        return self.workers.pop(self.chance.randrange(3))

    def _retries(self):
        return sum(worker.metric("inboxrank_retries_total") for worker in self.workers)

    def kill_worker(self):
        self._victim().kill()
        self.workers.append(self._worker())

    def stop_worker(self):
        assert self._victim().ready().stop() == 0
        self.workers.append(self._worker())

    def pause_worker(self):
        victim = self._victim().ready()
        victim.signal(signal.SIGSTOP)
        until(lambda: sum(len(worker.partitions) for worker in self.workers) == 6)
        victim.signal(signal.SIGCONT)
        self.workers.append(victim)

    def restart_redis(self):
        self.store.kill()
        shutil.rmtree(self._backup)
        shutil.copytree(self._data, self._backup)
        self.store.start()

    def roll_redis_back(self):
        self.store.kill()
        shutil.rmtree(self._data)
        shutil.copytree(self._backup, self._data)
        self.store.start()

    def empty_redis(self):
        redis.Redis.from_url(self.store.url).flushall()

    def stall_redis(self):
        os.kill(self.store.pid, signal.SIGSTOP)
        before = self._retries()
        until(lambda: self._retries() > before)
        os.kill(self.store.pid, signal.SIGCONT)

    def fill_redis(self):
        server, before = redis.Redis.from_url(self.store.url), self._retries()
        server.config_set("maxmemory", 1)
        self.system.publish([event("tick", "nobody@corp.example")])
        until(lambda: self._retries() > before)
        server.config_set("maxmemory", 0)

    def restart_kafka(self):
        self.kafka.kill()
        self.kafka.start()


FAULTS = [name for name in vars(Chaos) if not name.startswith("_")]


@pytest.mark.timeout(1_800 if LONG else 600)
def test_chaos_ends_where_a_clean_run_does(deploy, own_redis, tmp_path, need):
    need(*Kafka.programs)
    chance = random.Random(SEED)
    events = list(office(USERS, DAYS, SEED))
    assert len(events) >= (100_000 if LONG else 3_000)
    for _ in range(5):
        place = chance.randrange(len(events))
        events.insert(place, event("forget", decode(events[place]).user))
    faults = chance.sample(FAULTS * ROUNDS, len(FAULTS) * ROUNDS)
    size = len(events) // len(faults) + 1
    with Kafka(tmp_path / "kafka") as kafka:
        system = deploy(broker=kafka.broker, redis=own_redis.url, partitions=6)
        chaos = Chaos(system, kafka, own_redis, chance)
        until(lambda: all(len(worker.partitions) == 2 for worker in chaos.workers))
        for number, fault in enumerate(faults):
            print(fault)
            share = [b"bad %d" % number, *events[number * size :][:size]]
            system.publish(share[: size // 2])
            load = threading.Thread(target=system.publish, args=[share[size // 2 :]])
            load.start()
            getattr(chaos, fault)()
            load.join()
            # Most faults meet a service that has only just got over the last.
            if chance.random() < 0.7:
                system.settle(300)
        system.settle(300)
        until(lambda: "lacks" not in system.cli("status").stdout, 300)
        system.poll()
        assert_as_a_clean_run(system, events)
        assert {value for value, _ in system.dead} == {b"bad %d" % n for n in range(len(faults))}
        assert [worker.running for worker in chaos.workers] == [True] * 3
        print(f"{len(events):,} events, {len(faults)} faults")
