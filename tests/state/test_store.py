"""The store interface, on Redis and on SQLite."""

import pytest

from inboxrank.models.settings import Settings
from inboxrank.state.codec import FORMAT, Header, encode
from inboxrank.state.entry import Entry, Write, new_revision
from inboxrank.state.errors import NewerFormat, ServiceError
from inboxrank.state.prefetch import Prefetch
from inboxrank.state.redis.store import RedisStore
from tests.service.mail import ANA, BEN

HEADER = encode(Header(clock=7.0))


@pytest.fixture
def read(store, run):
    return lambda names=None, user=ANA, reserve=False: run(store.read([(user, names)], reserve))[0]


@pytest.fixture
def write(store, run, read):
    def write(pages=None, mode="put", user=ANA, revision=None):
        revision = revision or read((), user, reserve=True).revision
        return run(store.save([Write(user, revision, mode, new_revision(), HEADER, pages)]))[0]

    return write


def entry_of(stored):
    entry = Entry(ANA, Settings())
    entry.absorb(stored)
    return entry


def test_pages_are_written_replaced_deleted_and_read_by_name(opened, run, read, write):
    assert write({"a": b"1", "b": b"\x00\xff" * 100_000, "c": b"3"})
    born = read().born
    assert write({"a": b"one", "c": b"", "never": b""})
    some = read(["a", "c"])
    assert (some.pages, some.whole, some.header) == ({"a": b"one", "c": b""}, False, HEADER)
    assert some.born == born != some.revision
    (whole,) = run(opened().read([(ANA, None)], False))
    assert (whole.pages, whole.whole) == ({"a": b"one", "b": b"\x00\xff" * 100_000}, True)


def test_a_user_with_thousands_of_pages_is_one_write(read, write):
    pages = {f"page{number}": b"%d" % number for number in range(9_000)}
    assert write(pages)
    assert read().pages == pages


def test_an_unknown_user_is_empty_and_stays_unknown(store, run, read):
    for reserve in (False, True):
        stored = read(["a"], reserve=reserve)
        assert (stored.born, stored.pages, stored.whole) == (None, {}, True)
        assert bool(stored.revision) == reserve
    assert run(store.users()) == []
    assert run(store.headers([ANA])) == [None]
    assert run(store.load(ANA, Settings())) is None


@pytest.mark.parametrize("mode", ["put", "keep", "erase"])
def test_a_write_from_an_older_revision_is_refused(store, run, read, write, mode):
    write({"a": b"1"})
    stale = read().revision
    write({"a": b"2"})
    before = read()
    assert not write({"a": b"3"}, mode, revision=stale)
    assert read() == before
    assert run(store.revisions([ANA, BEN])) == [before.revision, None]


def test_a_forget_refuses_the_first_write_of_a_user_who_was_read_before_it(read, write):
    reserved = read(reserve=True).revision
    assert write(mode="erase")
    assert not write({"a": b"1"}, revision=reserved)
    assert read().revision is None


def test_erasing_takes_all_of_one_user_and_nothing_of_another(store, run, read, write):
    write({"a": b"1"})
    write({"a": b"2"}, user=BEN)
    assert write(mode="erase")
    assert (run(store.users()), read().pages, read(user=BEN).pages) == ([BEN], {}, {"a": b"2"})


def test_a_page_is_added_once_and_not_across_a_forget(store, run, read, write):
    write({"a": b"1"})
    entry = entry_of(read())
    assert run(store.add_page(entry, "model1", b"first"))
    assert not run(store.add_page(entry, "model1", b"second"))
    assert (read().revision, read().pages["model1"]) == (entry.revision, b"first")
    write(mode="erase")
    assert not run(store.add_page(entry, "model2", b"late"))
    write({"a": b"1"})
    assert not run(store.add_page(entry, "model2", b"late"))
    assert read().pages == {"a": b"1"}


@pytest.mark.parametrize("mode", ["put", "erase"])
def test_an_entry_never_mixes_two_revisions(store, run, read, write, mode):
    write({"a": b"1", "b": b"1"})
    entry = entry_of(read(["a"]))
    write({"a": b"2", "b": b"2"}, mode)
    assert run(store.fetch([(entry, Prefetch([], whole=False))], reserve=False))
    held = {name: data for name, data in entry.pages.stored.items() if data}
    assert (held, entry.pages.whole, entry.born) == (read().pages, True, read().born)


def test_timers_come_due_move_and_are_cancelled(store, run):
    run(store.set_timers([(-5, ANA, 10.0), (-5, BEN, 20.0)]))
    assert run(store.due([-5], 9, 10)) == {}
    assert run(store.due([-6], 30, 1)) == {-6: [ANA]}
    run(store.set_timers([(-5, ANA, 40.0), (-5, BEN, None)]))
    assert (run(store.due([-5], 30, 10)), run(store.due([-5], 40, 10))) == ({}, {-5: [ANA]})


def test_notes_are_kept_and_replaced(store, opened, run):
    assert run(store.note("a {b} *")) is None
    run(store.set_notes({"a {b} *": b"1"}))
    run(store.set_notes({"a {b} *": b"2"}, seconds=60))
    assert run(opened().note("a {b} *")) == b"2"


def test_only_one_process_at_a_time_ranks_without_a_broker(store, opened, run):
    other = opened()

    async def both():
        async with store.alone():
            with pytest.raises(ServiceError, match="Another inboxrank"):
                async with other.alone():
                    pass
        async with other.alone():
            await other.ping()

    run(both())


def test_a_newer_format_is_refused_and_left_alone(store, opened, run, read, write):
    write({"a": b"1"})
    if isinstance(store, RedisStore):
        run(store.client.run([("SET", f"{store.prefix}:format", FORMAT + 1)]))
        run(store.client.run([("HSET", store.key(ANA), "format", FORMAT + 1)]))
        with pytest.raises(NewerFormat, match="upgrade"):
            read(["a"])
    else:
        store._db.execute(f"PRAGMA user_version = {FORMAT + 1}")
    with pytest.raises(NewerFormat, match="upgrade"):
        opened()
    assert run(store.users()) == [ANA]
