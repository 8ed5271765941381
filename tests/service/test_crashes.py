"""Workers that die, stop or pause. The chaos test has those that join and leave."""

import signal

import pytest

from .mail import ANA, BEN, assert_as_a_clean_run, event, ids, office, received
from .systems import until

GAPS = [
    "after:read",
    "after:reject",
    "after:save",
    "after:publish",
    "after:verify",
    "after:checkpoint",
]


def test_a_kill_between_any_two_steps_loses_and_doubles_nothing(deploy):
    system = deploy()
    events = [*office(days=6), received(1), event("forget"), received(2)]
    size = len(events) // len(GAPS) + 1
    for number, gap in enumerate(GAPS):
        system.publish([b"bad %d" % number, *events[number * size :][:size]], key=b"one partition")
        assert system.worker("--session-seconds=1", fault=f"SIGKILL:{gap}").wait() == -9, gap
    system.worker()
    system.settle()
    assert_as_a_clean_run(system, events)
    assert {value for value, _ in system.dead} == {b"bad %d" % n for n in range(len(GAPS))}


def test_a_list_that_was_saved_but_not_published_goes_out_after_the_restart(deploy):
    system = deploy()
    system.publish([received(1)])
    system.worker("--session-seconds=1", fault="SIGKILL:after:save").wait()
    assert (system.users(), system.poll(), system.lag()) == ([ANA], {}, 1)
    system.worker()
    system.settle()
    assert_as_a_clean_run(system, [received(1)])


def test_sigterm_finishes_the_batch_and_commits(deploy):
    system = deploy()
    system.publish([received(1), received(2)])
    assert system.worker(fault="SIGTERM:before:save").wait() == 0
    assert system.lag() == 0
    assert ids(system.poll()[ANA]) == {"<1@x>", "<2@x>"}


@pytest.mark.parametrize(
    ("gap", "forget"),
    [
        ("before:save", False),
        ("after:save", False),
        ("before:apply", True),
        ("before:publish", True),
    ],
)
def test_a_paused_worker_that_wakes_overwrites_nothing(deploy, gap, forget):
    system = deploy()
    events = [received(1), event("forget") if forget else received(2)]
    system.publish(events[:1])
    stale = system.worker(fault=f"SIGSTOP:{gap}")
    until(lambda: stale.paused)
    successor = system.worker()
    system.feed(events[1])
    assert successor.stop() == 0
    stale.signal(signal.SIGCONT)
    system.feed(received(1, BEN))
    assert_as_a_clean_run(system, [*events, received(1, BEN)])
    assert forget != any(ANA in name for name in system.stored())
    if not forget:
        assert [ranking["sequence"] for ranking in system.history(ANA)][-2:] == [2, 2]


def test_unkeyed_and_differently_hashed_events_all_count_once(deploy):
    system = deploy()
    workers = [system.worker(), system.worker()]
    until(lambda: all(len(worker.partitions) == 2 for worker in workers))
    for number in range(0, 120, 2):
        system.publish([received(number)], key=None, partition=number // 2 % 4)
        system.publish([received(number + 1)], key=b"hashed otherwise %d" % number)
    system.settle()
    assert system.load(ANA).status().received == 120
    assert system.lists()[ANA]["sequence"] == 120
    system.feed(event("forget"))
    assert not any(ANA in name for name in system.stored())


def test_a_flood_to_one_user_does_not_hold_up_another_partition(deploy):
    system = deploy()
    system.publish([received(n, minute=n / 100) for n in range(4_500)], partition=0)
    system.publish([received(1, BEN)], partition=1)
    system.worker()
    system.settle()
    assert system.published_at[BEN] < system.published_at[ANA]
    assert system.lists()[ANA]["sequence"] == 4_500
    assert system.lists()[ANA]["waiting"] < 3_000


def test_a_bug_in_ranking_costs_one_event_which_can_be_sent_again(deploy):
    system = deploy()
    poison = received(2, subject="Poison pen", body="Private words")
    good = [received(1), received(3), received(1, BEN)]
    system.publish([good[0], poison, *good[1:], b"\x1b[2J"])
    worker = system.worker(fault="bug")
    system.settle()
    assert_as_a_clean_run(system, good)
    letter = next(record for record in system.dead_records if record.value == poison)
    assert letter.key == ANA.encode()
    assert dict(letter.headers).keys() == {"reason", "partition", "offset"}
    assert worker.stop() == 0
    assert worker.said("KeyError at faults.py")
    assert not (worker.said("Poison") or worker.said("Private"))

    listed = system.cli("dead-letters").stdout
    assert f"{ANA}  ranking failed: KeyError" in listed
    assert (listed.count("\n"), "Poison" in listed, "\x1b" in listed) == (2, False, False)
    assert system.cli("dead-letters", "--resend").stdout == "Sent 2 again.\n"
    assert system.cli("dead-letters", "--resend").stdout == "Sent 0 again.\n"
    system.worker()
    system.settle()
    assert_as_a_clean_run(system, [*good, poison])
    assert system.cli("dead-letters", "--json").stdout.count("\n") == 1
