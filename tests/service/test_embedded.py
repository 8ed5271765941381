"""What holds whatever the batches and the cache do, tried in process."""

import resource
import subprocess
import sys
import time

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from inboxrank.models.inbox import faces
from inboxrank.models.inbox.clock import HEAD
from inboxrank.models.inbox.numbers import item_key
from inboxrank.models.learning.pep import training
from inboxrank.models.learning.pep.model import Model
from inboxrank.models.mail.decoding import decode
from inboxrank.models.mail.reading import message_key
from inboxrank.models.mailbox import Mailbox
from inboxrank.models.rankers.listing import Listing
from inboxrank.models.settings import Settings
from inboxrank.models.tables.pages import pack
from inboxrank.models.tables.rows import Owner
from inboxrank.state import prefetch
from inboxrank.state.sqlite.store import SqliteStore
from inboxrank.streams.trainer.service import refresh
from inboxrank.streams.worker.agent import BATCH_USERS
from inboxrank.streams.worker.lists import Lists
from inboxrank.streams.worker.one_by_one import DAMAGED

from .faults import buggy_apply
from .mail import (
    ANA,
    BEN,
    assert_as_a_clean_run,
    clean_run,
    event,
    ids,
    labelled,
    listed,
    office,
    received,
)
from .systems import InProcess

DAY = 24 * 60
FIRST_FACE = faces.page_of(item_key(message_key("<1@x>"), False))


def in_batches(system, events, cuts):
    for start, end in zip([0, *cuts], [*cuts, len(events)], strict=True):
        system.feed(*events[start:end])


@settings(max_examples=12, derandomize=True, deadline=None, database=None, phases=[Phase.generate])
@given(st.data(), st.sampled_from([0, 300]))
def test_batch_cuts_repeats_forgets_and_eviction_change_nothing(data, cache_mb):
    events = list(office(users=3, days=8))
    places = st.lists(st.integers(0, len(events) - 1), max_size=12).map(sorted)
    for place in data.draw(places, label="forgets")[:2]:
        events.insert(place, event("forget", decode(events[place]).user, place))
    repeated = list(events)
    for place in reversed(data.draw(places, label="repeats")):
        repeated.insert(place, events[place])
    with InProcess(cache_mb=cache_mb) as system:
        in_batches(system, repeated, data.draw(places, label="cuts"))
        assert_as_a_clean_run(system, events)


@pytest.mark.parametrize("cache_mb", [0, 300])
@pytest.mark.parametrize("guessing", [True, False])
def test_what_was_read_ahead_changes_nothing(monkeypatch, caplog, cache_mb, guessing):
    if not guessing:
        monkeypatch.setattr(prefetch, "CORE", [HEAD.name])
        monkeypatch.setattr(prefetch, "_named_by", lambda *_: [])
        monkeypatch.setattr(prefetch, "FEW_MISSES", 30)
    events = office(users=2, days=8)
    with InProcess(cache_mb=cache_mb) as system:
        system.feed(*events[:60])
        system.service._agent.cache.clear()
        in_batches(system, events[60:], range(1, len(events) - 60, 2))
        assert_as_a_clean_run(system, events)
    assert not caplog.records


@pytest.mark.parametrize("ranker", ["mosr", "svm"])
def test_the_papers_rankers_do_not_depend_on_the_cache(ranker):
    events, chosen = office(users=2, days=6), Settings(ranker=ranker)
    with InProcess(settings=chosen, cache_mb=0) as system:
        in_batches(system, events, range(5, len(events), 5))
        assert_as_a_clean_run(system, events, chosen)


def test_a_model_serves_from_its_trained_event_whether_or_not_the_user_is_cached():
    def lists(cache_mb):
        held = []

        class Trainers:
            async def inject(self, events):
                held.extend(one for one, _ in events)

        with InProcess(cache_mb=cache_mb) as system:
            system.feed(*labelled(ANA))
            system.run(refresh(ANA, Settings(), system.store, Trainers()))
            system.feed(received(20, sender="sender1@corp.example"))
            assert system.load(ANA).model is None
            system.feed(*held)
            system.feed(received(21, sender="sender0@corp.example"))
            assert system.load(ANA).model.labels == 12
            return system.history(ANA)

    _, before, adopted, _ = cached = lists(300)
    assert lists(0) == cached
    assert before["items"] != adopted["items"]


@pytest.mark.parametrize("labels_from", [0, 500])
def test_inline_training_does_not_depend_on_batches_or_the_cache(labels_from):
    events, results = office(users=2, days=20), []
    events = [one for n, one in enumerate(events) if n >= labels_from or b'"label"' not in one]
    for cuts, cache_mb in (([], 300), (list(range(17, len(events), 17)), 0)):
        with InProcess(training=True, cache_mb=cache_mb) as system:
            in_batches(system, events, cuts)
            models = [system.load(user).model for user in system.users()]
            assert all(model.labels for model in models)
            results.append((system.lists(), [(m.directory, m.classifier) for m in models]))
    assert results[0] == results[1]


def test_a_replay_trains_once_for_a_user_whose_lists_need_no_model():
    events = [one for one in office(users=2, days=20) if b'"label"' not in one]
    with InProcess(training=True) as system:
        system.feed(*events)
        assert [system.load(user).model.version for user in system.users()] == [1, 1]
        assert system.lists() == {user: listed(box) for user, box in clean_run(events).items()}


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


@pytest.mark.parametrize("cache_mb", [0, 300])
def test_a_batch_of_many_users_keeps_its_order_and_holds_few_at_once(monkeypatch, cache_mb):
    users, sizes, save = [f"{n % 250}@corp.example" for n in range(750)], [], SqliteStore.save
    monkeypatch.setattr(SqliteStore, "save", lambda *a: sizes.append(len(a[1])) or save(*a))
    with InProcess(every_event=True, cache_mb=cache_mb) as system:
        system.feed(*(received(n, user) for n, user in enumerate(users)))
        assert [user for user, _ in system.records] == users
        assert max(sizes) == BATCH_USERS


def test_a_list_reads_the_text_of_its_own_items_alone(monkeypatch):
    names, read = [], SqliteStore._read
    with InProcess(settings=Settings(top=5), cache_mb=0) as system:
        system.feed(*map(received, range(300)))
        monkeypatch.setattr(SqliteStore, "_read", lambda *a: names.extend(a[2]) or read(*a))
        system.feed(received(300))
        listed_before = ids(system.lists()[ANA]) - {"<300@x>"}
    expected = [faces.page_of(item_key(message_key(id_), False)) for id_ in listed_before]
    assert sorted(name for name in names if name.startswith("item")) == sorted(expected)


def test_a_user_who_is_changed_before_their_list_is_read_is_done_again(monkeypatch, caplog):
    fetch, events = Lists._fetch, [received(n, user) for n in range(4) for user in (ANA, BEN)]

    async def overtaken(self, scored):
        monkeypatch.setattr(Lists, "_fetch", fetch)
        entry = await system.store.entry(ANA, Settings())
        entry.box.apply(decode(done), time.time())
        assert await system.store.save([entry.stage(changed=True)]) == [True]
        await fetch(self, scored)

    done = event("action", minute=2, id="<1@x>", action="done")
    with InProcess(cache_mb=0) as system:
        system.feed(*events[:6])
        monkeypatch.setattr(Lists, "_fetch", overtaken)
        system.feed(*events[6:])
        assert_as_a_clean_run(system, [*events[:6], done, *events[6:]])
    assert not caplog.records


def test_a_cached_user_holds_no_name_of_an_item_that_has_gone():
    with InProcess() as system:
        for number in range(30):
            system.feed(received(number))
            system.feed(event("action", minute=number, id=f"<{number}@x>", action="done"))
        (entry,) = system.service._agent.cache
        assert not [name for name in entry.pages.stored if name.startswith("item")]
        assert entry.pages.size == sum(map(len, entry.pages.stored.values()))


@pytest.mark.parametrize("rates_mail", [False, True])
def test_a_model_that_shapes_no_list_is_seldom_asked_for(rates_mail):
    class Trainers:
        async def inject(self, events):
            held.extend(one for one, _ in events)

    held, asked = [], 0
    with InProcess() as system:
        system.feed(*(labelled(ANA) if rates_mail else [received(0)]))
        to_train = system.service._publisher.to_train
        for week in range(1, 18):
            to_train.clear()
            system.feed(received(100 + week, minute=week * 7 * DAY))
            if to_train:
                asked += 1
                system.run(refresh(ANA, Settings(), system.store, Trainers()))
                system.feed(held.pop())
    assert asked == (17 if rates_mail else 3)


def test_a_batch_is_one_read_for_its_events_one_for_its_lists_and_one_write(monkeypatch):
    calls = []
    with InProcess(cache_mb=0) as system:
        system.feed(received(0), received(0, BEN))
        for name in ("read", "save"):
            method = getattr(system.store, name)
            monkeypatch.setattr(
                system.store, name, lambda *a, m=method, **k: calls.append(len(a[0])) or m(*a, **k)
            )
        system.feed(*(received(n, user) for n in range(1, 4) for user in (ANA, BEN)))
        assert calls == [2, 2, 2]


@pytest.mark.parametrize("every_event", [False, True])
def test_poison_is_undone_alone(monkeypatch, every_event):
    monkeypatch.setattr(Mailbox, "apply", buggy_apply(Mailbox.apply))
    events = [received(n, subject="Poison" if n % 3 == 1 else f"Topic {n}") for n in range(9)]
    with InProcess(every_event=every_event) as system:
        in_batches(system, [received(1, BEN, subject="Poison"), *events], [2, 3])
        assert [value for value, _ in system.dead[1:]] == events[1::3]
        assert_as_a_clean_run(system, [one for one in events if b"Poison" not in one])


def test_an_event_that_breaks_the_list_rather_than_the_mailbox_is_found(monkeypatch):
    original = Listing.records

    def records(self):
        result = original(self)
        assert not any(b"Poison" in one for one in result)
        return result

    monkeypatch.setattr(Listing, "records", records)
    good = [received(1, BEN), received(1), received(3)]
    with InProcess() as system:
        system.feed(*good[:2], received(2, subject="Poison"), good[2])
        assert len(system.dead) == 1
        assert_as_a_clean_run(system, good)


def test_an_event_that_leaves_state_which_cannot_be_stored_is_found(monkeypatch):
    original = Mailbox.apply

    def apply(self, event, *rest):
        if event.subject == "Poison":
            self.pages.put("poison", 2**70)
        return original(self, event, *rest)

    with InProcess() as system:
        monkeypatch.setattr(Mailbox, "apply", apply)
        system.feed(received(1), received(2, subject="Poison"), received(3))
        assert len(system.dead) == 1
        assert_as_a_clean_run(system, [received(1), received(3)])


@pytest.mark.parametrize("every_event", [False, True])
@pytest.mark.parametrize("page", ["head", "open0", "quality", "words", FIRST_FACE])
def test_damaged_state_holds_up_its_user_alone_until_a_forget(page, every_event):
    with InProcess(cache_mb=0, every_event=every_event) as system:
        system.feed(received(1))
        system.put_page(ANA, page, b"junk")
        system.feed(received(2), received(2, BEN))
        assert system.dead == [(received(2), DAMAGED)]
        system.feed(event("forget"), received(3))
        assert_as_a_clean_run(system, [received(2, BEN), received(3)])


def test_a_mailbox_that_cannot_be_opened_holds_up_its_user_alone():
    with InProcess(cache_mb=0) as system:
        system.feed(received(1))
        system.put_page(ANA, "owner", pack(Owner(timezone="Nowhere/Else")))
        system.feed(received(2), received(2, BEN))
        assert [value for value, _ in system.dead] == [received(2)]
        assert ids(system.lists()[BEN]) == {"<2@x>"}


@pytest.mark.parametrize("damage", ["bytes", "contents"])
def test_a_bad_model_stops_neither_ranking_nor_the_next_training(damage):
    with InProcess(training=True, cache_mb=0) as system:
        system.feed(*labelled(ANA), event("tick", ANA, DAY))
        model: Model = system.load(ANA).model
        model.directory.signals = b""
        data = b"junk" if damage == "bytes" else pack(model)
        system.put_page(ANA, f"model{model.version}", data)
        system.feed(received(50, minute=DAY))
        assert ("<50@x>" in ids(system.lists()[ANA]), system.dead) == (True, [])
        system.feed(received(3 * DAY))
        assert system.load(ANA).model.version == model.version + 1
        assert system.lists()[ANA] == listed(system.load(ANA))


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
