"""Repeats, late events, far-off dates and floods."""

from datetime import timedelta

import pytest

from inboxrank.models.graph import personal as graph
from inboxrank.models.inbox import candidates, clock
from tests.core.inbox import ANA, LEE, RAJ, START, Inbox


def test_a_repeat_changes_nothing():
    inbox = Inbox()
    id_ = inbox.receive()
    label = {"id": id_, "level": 4, "time": inbox.time}
    assert inbox.event("label", **label)
    before = inbox.box.ranking()
    inbox.receive(id=id_)
    assert not inbox.event("label", **label)
    assert inbox.box.ranking() == before


def test_a_late_event_is_applied_without_turning_the_clock_back():
    inbox = Inbox("newest")
    new = inbox.receive(RAJ)
    as_of = inbox.box.ranking().as_of
    late = inbox.receive(LEE, time=START - timedelta(days=1))
    inbox.receive(LEE, time=START - timedelta(days=30))
    assert (inbox.listed(), inbox.box.ranking().as_of) == ([new, late], as_of)


@pytest.mark.parametrize("years", [1, 5, 70])
def test_a_date_far_ahead_does_not_empty_the_windows(years):
    inbox = Inbox()
    ids = {inbox.receive(RAJ), inbox.receive(LEE, time=START + timedelta(days=366 * years))}
    inbox.event("tick", time=START.replace(year=2099))
    ids.add(inbox.receive(RAJ))
    assert set(inbox.listed()) == ids


def test_a_long_gap_is_believed_once_a_second_event_agrees():
    inbox = Inbox("newest")
    inbox.receive(RAJ)
    inbox.time += timedelta(days=400)
    after = [inbox.receive(LEE), inbox.receive(RAJ)]
    assert inbox.listed() == after[::-1]


def test_a_tick_makes_no_user():
    assert not Inbox().event("tick")


def test_an_archive_longer_than_the_memory_of_ids_can_be_published_twice(monkeypatch):
    monkeypatch.setattr(clock, "MAX_SEEN", 40)
    inbox = Inbox()
    times = {f"<{n}@x>": START + timedelta(days=n) for n in range(100)}
    for _ in range(2):
        for id_, time in times.items():
            inbox.receive(id=id_, time=time)
    assert inbox.box.sequence == 100
    assert len(inbox.box.memory.seen) <= 40


def test_a_flood_displaces_only_itself_and_state_stays_bounded(monkeypatch):
    monkeypatch.setattr(candidates, "MAX_WAITING", 50)
    monkeypatch.setattr(graph, "MAX_NODES", 100)
    inbox = Inbox()
    wanted = inbox.receive(RAJ)
    for n in range(400):
        inbox.receive("flood@else.example", to=[ANA, f"p{n}@else.example"])
    memory = inbox.box.memory
    assert wanted in inbox.listed()
    assert len(memory.replies) <= 50 and len(memory.nodes) <= 100
    assert sum(node.senders for node in memory.nodes.values()) == len(memory.edges)


def test_a_window_closes_only_with_something_new_and_soon_after_a_label():
    inbox = Inbox()
    id_ = inbox.receive()
    inbox.wait(days=1)
    inbox.wait(days=3)
    assert inbox.box.windows == 1
    inbox.event("label", id=id_, level=5)
    assert inbox.box.deadline() < inbox.box.clock + 60
    inbox.wait(minutes=1)
    assert inbox.box.windows == 2
