"""What holds whatever the batches and the cache do, tried in process."""

import resource
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inboxrank.models.learning.pep import training
from inboxrank.models.learning.pep.model import Model
from inboxrank.models.mail.decoding import decode
from inboxrank.models.mailbox import Mailbox
from inboxrank.state.codec import encode_model
from inboxrank.state.redis.store import Store
from inboxrank.streams.connection import Connection
from inboxrank.streams.worker.agent import BATCH_LOADS

from .faults import buggy_apply
from .mail import ANA, BEN, assert_as_a_clean_run, contents, event, ids, office, received
from .systems import InProcess, until

DAY = 24 * 60


def in_batches(system, events, cuts):
    for start, end in zip([0, *cuts], [*cuts, len(events)], strict=True):
        system.feed(*events[start:end])


@settings(max_examples=20, derandomize=True, deadline=None, database=None)
@given(st.data(), st.sampled_from([0, 300]))
def test_batch_cuts_repeats_forgets_and_eviction_change_nothing(data, cache_mb):
    events = list(office(users=3, days=8))
    places = st.lists(st.integers(0, len(events) - 1), max_size=12).map(sorted)
    for place in data.draw(places, label="forgets")[:2]:
        events.insert(place, event("forget", decode(events[place]).user))
    repeated = list(events)
    for place in reversed(data.draw(places, label="repeats")):
        repeated.insert(place, events[place])
    with InProcess(cache_mb=cache_mb) as system:
        in_batches(system, repeated, data.draw(places, label="cuts"))
        assert_as_a_clean_run(system, events)


def test_inline_training_does_not_depend_on_batches_or_the_cache():
    events, results = office(users=3, days=25), []
    for cuts, cache_mb in (([], 300), (list(range(7, len(events), 7)), 0)):
        with InProcess(training=True, cache_mb=cache_mb) as system:
            in_batches(system, events, cuts)
            boxes = [system.load(user) for user in system.users()]
            assert all(box.model.version > 2 for box in boxes)
            results.append((system.lists(), [(contents(b), encode_model(b.model)) for b in boxes]))
    assert results[0] == results[1]


def test_every_event_gives_one_record_for_each_input_in_order():
    events = [
        received(1),
        received(1, BEN),
        received(1),
        event("tick", "nobody@corp.example"),
        b"rejected",
        received(2),
        event("forget"),
        event("forget"),
        received(3),
    ]
    with InProcess(every_event=True) as system:
        system.feed(*events)
        assert [(user, ranking and ranking["sequence"]) for user, ranking in system.records] == [
            *((ANA, 1), (BEN, 1), (ANA, 1), ("nobody@corp.example", 0), (ANA, 2)),
            *((ANA, None), (ANA, None), (ANA, 1)),
        ]
        assert system.users() == [ANA, BEN]


def test_a_batch_of_many_users_keeps_its_order_and_loads_few_at_once(monkeypatch):
    users, sizes, read = [f"{n % 150}@corp.example" for n in range(300)], [], Store.read
    monkeypatch.setattr(Store, "read", lambda *a, **k: sizes.append(len(a[1])) or read(*a, **k))
    with InProcess(every_event=True, cache_mb=0) as system:
        system.feed(*(received(n, user) for n, user in enumerate(users)))
        assert [user for user, _ in system.records] == users
        assert max(sizes) == BATCH_LOADS


def test_a_batch_is_one_write_for_each_user():
    with InProcess(every_event=True) as system:
        system.feed(received(0))
        system.feed(*(received(n) for n in range(1, 6)))
        assert system.redis("LLEN", system.store.keys(ANA)[1]) == 2


@pytest.mark.parametrize("every_event", [False, True])
def test_poison_is_undone_alone(monkeypatch, every_event):
    monkeypatch.setattr(Mailbox, "apply", buggy_apply(Mailbox.apply))
    events = [received(n, subject="Poison" if n % 3 == 1 else f"Topic {n}") for n in range(9)]
    with InProcess(every_event=every_event) as system:
        in_batches(system, [received(1, BEN, subject="Poison"), *events], [2, 3])
        assert [value for value, _ in system.dead[1:]] == events[1::3]
        assert_as_a_clean_run(system, [one for one in events if b"Poison" not in one])


def test_an_event_that_breaks_the_list_rather_than_the_mailbox_is_found(monkeypatch):
    original = Mailbox.ranking

    def ranking(self, top=None):
        result = original(self, top)
        assert all(item.subject != "Poison" for item in result.items)
        return result

    monkeypatch.setattr(Mailbox, "ranking", ranking)
    with InProcess() as system:
        system.feed(received(1), received(2, subject="Poison"), received(3))
        assert len(system.dead) == 1
        assert_as_a_clean_run(system, [received(1), received(3)])


def test_an_event_that_leaves_state_which_cannot_be_stored_is_found(monkeypatch):
    original = Mailbox.apply

    def apply(self, event, now):
        if event.subject == "Poison":
            self.memory.seen.put(2**70, 0)
        return original(self, event, now)

    with InProcess() as system:
        monkeypatch.setattr(Mailbox, "apply", apply)
        system.feed(received(1), received(2, subject="Poison"), received(3))
        assert len(system.dead) == 1
        assert_as_a_clean_run(system, [received(1), received(3)])


@pytest.mark.parametrize("damage", ["bytes", "contents"])
def test_a_bad_model_stops_neither_ranking_nor_the_next_training(damage):
    model = Model(version=7)
    model.directory.signals = b""
    data = b"junk" if damage == "bytes" else encode_model(model)
    with InProcess(training=True, cache_mb=0) as system:
        system.feed(received(1))
        system.redis("HSET", system.store.keys(ANA)[2], "version", 7, "data", data)
        system.feed(received(2))
        assert (ids(system.lists()[ANA]), system.dead) == ({"<1@x>", "<2@x>"}, [])
        system.feed(received(2 * DAY))
        assert system.load(ANA).model.version == 8


def test_a_failure_in_training_stops_nothing(monkeypatch):
    monkeypatch.setattr(training, "train", lambda *_: 1 / 0)
    with InProcess(training=True) as system:
        system.feed(received(1), received(2 * DAY))
        assert_as_a_clean_run(system, [received(1), received(2 * DAY)])


def test_an_error_in_a_callback_reaches_the_caller():
    with pytest.raises(BrokenPipeError), InProcess() as system:
        system.records = Closed()
        system.feed(received(1))


class Closed(list):
    def append(self, _):
        raise BrokenPipeError


def test_with_redis_a_later_run_goes_on_and_two_at_once_lose_nothing(services, prefix):
    connection = Connection(redis=services.redis, prefix=prefix)
    with InProcess(connection) as system:
        system.feed(received(0))
    with InProcess(connection) as one, InProcess(connection) as other:
        for number in range(1, 41):
            (one, other)[number % 2].publish([received(number)])
        until(lambda: one.load(ANA).sequence == 41)
        assert one.load(ANA).status().received == 41


PAST_THE_LIMITS = """
from tests.service.mail import received
from tests.service.systems import InProcess

def swollen(name, value):
    return received(1)[:-1] + b',"%s":%s}' % (name, value)

with InProcess() as system:
    system.feed(b" " * 60_000_000)
    system.feed(swollen(b"extra", b"[" * 20_000_000 + b"]" * 20_000_000))
    system.feed(swollen(b"cc", b"[" + b'"a@b",' * 8_000_000 + b'"a@b"]'))
    system.feed(swollen(b"cc", b"[" + b"[]," * 16_000_000 + b"[]]"))
    system.feed(swollen(b"in_reply_to", b'"' + b"x" * 49_000_000 + b'"'))
    system.feed(received(2))
    print(len(system.dead), len(system.lists()))
"""


def test_refusals_fit_under_a_cap_on_memory_and_time():
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (1_000_000_000,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (30, 30))

    command = [sys.executable, "-c", PAST_THE_LIMITS]
    result = subprocess.run(command, preexec_fn=cap, capture_output=True, text=True, timeout=120)
    assert result.stdout == "5 1\n", result.stderr[-500:]
