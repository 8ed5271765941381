"""Three workers, a trainer, ticks and mixed faults must end where a replay of the topic does.

INBOXRANK_TEST_CHAOS=long runs over 100,000 events and 30 faults, and INBOXRANK_TEST_SEED picks
another order.
"""

import os
import random
import shutil
import signal
import threading

import pytest
import redis

from inboxrank.models.inbox import items
from inboxrank.models.mail.decoding import decode
from scripts.servers import Kafka
from tests.core.inbox import stored

from .mail import clean_run, differing, event, listed, office, received
from .systems import until

LONG = os.getenv("INBOXRANK_TEST_CHAOS") == "long"
SEED = int(os.getenv("INBOXRANK_TEST_SEED", "0"))
USERS, DAYS, ROUNDS = (80, 90, 3) if LONG else (14, 20, 1)
BY_MODELS = {"quality"}
"""It records where answered mail stood, which follows the model that served at the time."""


class Chaos:
    """Each fault returns once it has begun to bite, and leaves the recovery to the service."""

    def __init__(self, system, kafka, store, chance):
        self.system, self.kafka, self.store, self.chance = system, kafka, store, chance
        self.workers = [self._worker() for _ in range(3)]
        self.trainer = system.start("trainer")
        self._data, self._backup = store.folder / "appendonlydir", store.folder / "backup"
        shutil.copytree(self._data, self._backup)

    def _worker(self):
        return self.system.worker("--ticks", f"--cache-mb={self.chance.choice([1, 300])}")

    def _victim(self):
        return self.workers.pop(self.chance.randrange(3))

    def _retries(self):
        return sum(worker.metric("inboxrank_retries_total") for worker in self.workers)

    def kill_worker(self):
        self._victim().kill()
        self.workers.append(self._worker())

    def kill_trainer(self):
        self.trainer.kill()
        self.trainer = self.system.start("trainer")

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
        until(lambda: any(worker.get("/readyz")[0] == 503 for worker in self.workers))
        self.kafka.start()


FAULTS = [name for name in vars(Chaos) if not name.startswith("_")]


def train_once_more(system, trainer):
    """Models are not in the topic. With a new one last, each list rests on a known model."""
    system.settle(300)
    until(lambda: "lacks" not in system.cli("status").stdout, 300)
    assert trainer.running
    trainer.kill()
    users = system.users()
    system.feed(*(received(0, user, sender="last@far.example") for user in users))
    assert system.cli("trainer", "--once").stdout.startswith(f"{len(users)} trained")
    system.settle(300)


def assert_as_a_replay(system, topic):
    saved = {user: system.load(user) for user in system.users()}
    last = {one.user: one for one in map(decode, topic) if one.type == "trained"}

    def offer_model(box, one):
        if one == last.get(one.user):
            box.models.add(saved[one.user].model)

    boxes = clean_run(topic, before=offer_model)
    assert system.poll() == {user: listed(box) for user, box in boxes.items()}
    assert saved.keys() == boxes.keys()
    for user, box in boxes.items():
        assert set(differing(stored(saved[user]), stored(box))) <= BY_MODELS, user
        assert listed(saved[user], items.MAX_OPEN) == listed(box, items.MAX_OPEN), user


@pytest.mark.timeout(1_800 if LONG else 600)
def test_chaos_ends_where_a_replay_of_the_topic_does(deploy, own_redis, tmp_path, need):
    need(*Kafka.programs)
    chance = random.Random(SEED)
    events = list(office(USERS, DAYS, SEED))
    assert len(events) >= (100_000 if LONG else 3_000)
    for minute in range(5):
        place = chance.randrange(len(events))
        events.insert(place, event("forget", decode(events[place]).user, minute))
    faults = chance.sample(FAULTS * ROUNDS, len(FAULTS) * ROUNDS)
    size = len(events) // len(faults) + 1
    with Kafka(tmp_path / "kafka") as kafka:
        system = deploy(broker=kafka.broker, redis=own_redis.url, partitions=6)
        chaos = Chaos(system, kafka, own_redis, chance)
        until(lambda: all(len(worker.partitions) == 2 for worker in chaos.workers))
        for number, fault in enumerate(faults):
            print(fault)
            # A process that cannot connect at its start exits, and nothing here would restart it.
            until(lambda: all(p.get("/healthz")[0] for p in (*chaos.workers, chaos.trainer)))
            share = [b"bad %d" % number, *events[number * size :][:size]]
            system.publish(share[: size // 2])
            load = threading.Thread(target=system.publish, args=[share[size // 2 :]])
            load.start()
            getattr(chaos, fault)()
            load.join()
            # Most faults meet a service that has only just got over the last.
            if chance.random() < 0.7:
                system.settle(300)
        train_once_more(system, chaos.trainer)
        assert [worker.ready().stop() for worker in chaos.workers] == [0] * 3
        system.worker()  # with no ticks, so that the topic comes to an end
        system.settle(300)
        topic = [one for one in system.events() if not one.startswith(b"bad")]
        assert {"tick", "trained"} <= {decode(one).type for one in topic}
        assert set(events) <= set(topic)
        assert_as_a_replay(system, topic)
        assert {value for value, _ in system.dead} == {b"bad %d" % n for n in range(len(faults))}
        print(f"{len(events):,} events, {len(faults)} faults")
