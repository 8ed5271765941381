"""What the embedded service keeps, on Redis and on SQLite."""

import asyncio
import stat
import weakref

import pytest

from inboxrank.models.mail.decoding import decode
from inboxrank.models.settings import Settings
from inboxrank.state.cache import SOON, Cache
from inboxrank.state.entry import Entry
from inboxrank.state.errors import ServiceError, Unreadable
from inboxrank.state.redis import lease
from inboxrank.state.redis.client import Client
from inboxrank.streams.verdicts import verdict_of
from tests.service.mail import ANA, BEN, assert_as_a_clean_run, clean_run, event, office, received
from tests.service.systems import InProcess


def test_a_later_run_goes_on_where_the_last_ended(place):
    events = office(users=2, days=6)
    with InProcess(**place) as system:
        system.feed(*events[:80])
    with InProcess(**place) as system:
        system.feed(*events[40:])
        assert_as_a_clean_run(system, events)


def test_a_forget_is_remembered_by_a_later_run(place):
    for events in ([received(1), event("forget"), received(2)], [event("forget")]):
        with InProcess(**place) as system:
            system.feed(*events)
            assert_as_a_clean_run(system, [received(2)])


def test_events_that_make_no_mailbox_leave_nothing(place):
    with InProcess(**place) as system:
        system.feed(event("tick"), event("trained", version=1))
        assert not any(ANA in row for row in system.stored())


@pytest.mark.parametrize("user", [ANA, "unknown@corp.example"])
def test_a_verdict_changes_nothing_and_is_that_of_the_whole_mailbox(place, user):
    history = office(users=2, days=6)
    message = decode(received(1, user).replace(b"2025-03-03", history_day(history)))
    with InProcess(**place) as system:
        system.feed(*history)
        before = sorted(system.stored()), system.run(system.store.read([(user, None)], False))
        verdict = system.run(verdict_of(system.store, Settings(), message))
        assert before == (
            sorted(system.stored()),
            system.run(system.store.read([(user, None)], False)),
        )
        system.feed(message)
        assert (verdict, verdict.need) == (system.load(user).verdict(message), "answer")


def history_day(events):
    return decode(events[-1]).time.date().isoformat().encode()


def test_damage_is_a_clear_error_to_whoever_reads_it(place):
    with InProcess(**place) as system:
        system.feed(received(1))
        system.put_page(ANA, "words", b"junk")
        with pytest.raises(Unreadable, match=f"{ANA} is damaged"):
            system.load(ANA).export()
        with pytest.raises(Unreadable):
            system.run(verdict_of(system.store, Settings(), decode(received(2))))


def test_sqlite_is_private_and_keeps_no_trace_of_a_forgotten_user(tmp_path):
    folder = tmp_path / "state"
    with InProcess(state_dir=folder) as system:
        system.feed(received(1, subject="Zanzibar"), received(1, BEN))
        assert b"Zanzibar" in (folder / "mail.sqlite").read_bytes()
        system.feed(event("forget"))
    assert {stat.S_IMODE(path.stat().st_mode) & 0o077 for path in [folder, *folder.iterdir()]} == {
        0
    }
    data = b"".join(path.read_bytes() for path in folder.iterdir())
    assert (b"Zanzibar" in data, ANA.encode() in data) == (False, False)


def test_a_file_that_is_no_database_is_a_clear_error(tmp_path):
    (tmp_path / "mail.sqlite").write_text("Not a database. " * 20)
    with pytest.raises(ServiceError, match="Cannot use the state in"):
        InProcess(state_dir=tmp_path)


def test_the_lease_of_a_killed_process_is_waited_out(services, prefix, run):
    async def take_over():
        client = await Client.open(services.redis)
        await client.redis.set(prefix, "the killed one", px=300)
        async with lease.lease(client, prefix):
            holder = await client.redis.get(prefix)
        left = await client.redis.get(prefix)
        await client.close()
        return holder, left

    holder, left = run(take_over())
    assert (holder in (None, b"the killed one"), left) == (False, None)


def test_a_lease_that_ran_out_is_not_taken_from_its_next_holder(services, prefix, run, monkeypatch):
    monkeypatch.setattr(lease, "RENEW_SECONDS", 0.01)

    async def outlive():
        client = await Client.open(services.redis)
        async with lease.lease(client, prefix):
            await client.redis.set(prefix, "the next", px=5_000)
            await asyncio.sleep(0.05)
        holder = await client.redis.get(prefix)
        await client.close()
        return holder

    assert run(outlive()) == b"the next"


def test_the_cache_drops_the_least_recently_used():
    cache = Cache(10**9)
    cache.put(Entry("a@x", Settings()))
    cache.limit_bytes = 2 * cache.bytes
    cache.put(Entry("b@x", Settings()))
    cache.put(cache.take("a@x"))
    cache.put(Entry("c@x", Settings()))
    assert [kept.user for kept in cache] == ["a@x", "c@x"]


def test_a_dropped_mailbox_is_freed_at_once():
    """The cache's bound holds only if no reference cycle keeps what it evicts."""
    dropped = weakref.ref(clean_run([received(1)])[ANA].people)
    assert dropped() is None


@pytest.mark.parametrize("others", [SOON - 1, SOON])
def test_the_cache_keeps_decoded_only_those_who_come_back_soon(others):
    cache, entry = Cache(10**9), Entry("a@x", Settings())
    for expected in (False, others < SOON):
        entry.pages.decoded["page"] = [1]
        cache.put(entry)
        assert bool(entry.pages.decoded) == expected
        for number in range(others):
            cache.put(Entry(f"{number}@x", Settings()))
