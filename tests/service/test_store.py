"""The stored format, its checks, and the cache."""

import weakref
from itertools import chain

import pytest
from msgspec import msgpack

from inboxrank.models.learning.pep.model import Model
from inboxrank.models.mailbox import Mailbox
from inboxrank.models.settings import Settings
from inboxrank.state.cache import Cache
from inboxrank.state.codec import FORMAT
from inboxrank.state.entry import MIN_LOG_BYTES, Entry
from inboxrank.state.errors import NewerFormat
from inboxrank.streams.connection import Connection

from .fixture import FOLDER
from .mail import ANA, BEN, clean_run, event, ids, received
from .systems import InProcess


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_state_stored_by_an_earlier_release_opens(version):
    stored = msgpack.decode((FOLDER / f"format-{version}.msgpack").read_bytes())
    user = stored["user"]
    with InProcess() as system:
        head, log, model = system.store.keys(user)
        system.redis("HSET", head, *chain(*stored["head"].items()))
        system.redis("RPUSH", log, *stored["log"])
        system.redis("HSET", model, *chain(*stored["model"].items()))
        box = system.load(user)
        assert stored["facts"].items() <= box.status().model_dump().items()
        assert sorted(item.id for item in box.ranking(1_000).items) == stored["waiting"]
        system.feed(received(1, user, minute=11 * 24 * 60))
        assert system.lists()[user]["sequence"] == stored["facts"]["sequence"] + 1
        assert "<1@x>" in ids(system.lists()[user])


def test_a_newer_format_is_refused_and_left_alone(services, prefix):
    connection = Connection(redis=services.redis, prefix=prefix)
    with InProcess(connection) as system:
        system.feed(received(1))
        system.redis("HSET", system.store.keys(ANA)[0], "format", FORMAT + 1)
        with pytest.raises(NewerFormat, match="upgrade"), InProcess(connection) as later:
            later.feed(event("forget"))
        assert system.users() == [ANA]
        system.redis("SET", f"{prefix}:format", FORMAT + 1)
        with pytest.raises(NewerFormat):
            InProcess(connection)


def test_damaged_state_holds_up_its_user_alone_until_a_forget():
    with InProcess(cache_mb=0) as system:
        system.feed(received(1))
        system.redis("RPUSH", system.store.keys(ANA)[1], b"junk")
        system.feed(received(2), received(2, BEN))
        assert [value for value, _ in system.dead] == [received(2)]
        system.feed(event("forget"), received(3))
        assert {user: ids(ranking) for user, ranking in system.lists().items()} == {
            ANA: {"<3@x>"},
            BEN: {"<2@x>"},
        }


def test_a_write_or_a_model_from_before_a_forget_is_refused_even_if_the_user_is_back():
    with InProcess() as system:
        system.feed(received(1))
        stale = system.run(system.store.entry(ANA, Settings()))
        system.feed(event("forget"), received(1))
        assert not system.run(system.store.save_model(stale, Model(version=1)))
        stale.changed = True
        stale.stage()
        assert system.run(system.store.save([stale])) == [False]


def test_the_log_is_folded_into_a_snapshot():
    with InProcess() as system:
        longest = 0
        for number in range(60):
            system.feed(received(number))
            snapshot, *patches = system.redis("LRANGE", system.store.keys(ANA)[1], 0, -1)
            assert sum(map(len, patches)) <= max(len(snapshot), MIN_LOG_BYTES)
            longest = max(longest, len(patches))
        assert 2 < longest < 59


def test_the_cache_drops_the_least_recently_used():
    def entry(user):
        return Entry(user, Mailbox(user, Settings()))

    cache = Cache(10**9)
    cache.put(entry("a@x"))
    cache.limit_bytes = 2 * cache.bytes
    cache.put(entry("b@x"))
    cache.put(cache.take("a@x"))
    cache.put(entry("c@x"))
    assert [kept.user for kept in cache] == ["a@x", "c@x"]


def test_a_dropped_mailbox_is_freed_at_once():
    """The cache's bound holds only if no reference cycle keeps what it evicts."""
    dropped = weakref.ref(clean_run([received(1)])[ANA].memory)
    assert dropped() is None
