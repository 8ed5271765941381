"""Repeats, late events and far-off dates."""

from datetime import UTC, datetime, timedelta

import pytest

from inboxrank.models.inbox import repeats
from inboxrank.models.mail.words import digest
from inboxrank.models.tables.pages import Pages
from tests.core.inbox import ASKS, LEE, NOW, RAJ, START, Inbox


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
    inbox.time -= timedelta(days=400)
    inbox.receive(RAJ)
    inbox.time += timedelta(days=400)
    after = [inbox.receive(LEE), inbox.receive(RAJ)]
    assert inbox.listed() == after[::-1]


def test_a_tick_makes_no_user():
    assert not Inbox().event("tick")


@pytest.mark.parametrize("event", [{"action": "opened"}, {"type_": "label", "level": 3}])
def test_no_event_moves_the_clock_past_the_real_present(event):
    inbox = Inbox()
    inbox.time = datetime.fromtimestamp(NOW - 3_600, UTC)
    first = inbox.receive(RAJ)
    inbox.event(**{"type_": "action"} | event, id=first, time=inbox.time + timedelta(days=8))
    assert inbox.box.clock <= NOW
    assert {first, inbox.receive(LEE)} == set(inbox.listed())


def test_a_tick_may_say_that_time_has_passed():
    inbox = Inbox()
    inbox.time = datetime.fromtimestamp(NOW - 3_600, UTC)
    inbox.receive(RAJ)
    inbox.wait(days=8)
    assert inbox.listed() == []


def test_a_repeated_message_that_was_done_stays_done_long_after():
    inbox = Inbox()
    id_ = inbox.receive(body=ASKS)
    inbox.act(id_, "done")
    for number in range(21_000):
        repeats.remember(inbox.box.pages, digest(f"event {number}"))
    inbox.receive(id=id_, body=ASKS)
    assert inbox.listed() == []


def test_the_ids_that_are_remembered_are_bounded(monkeypatch):
    monkeypatch.setattr(repeats, "IN_PAGE", 3)
    pages = Pages()
    assert all(repeats.remember(pages, digest(str(number))) for number in range(2_000))
    assert sum(map(len, pages.changes().values())) == 3 * repeats.WIDTH * len(repeats.PAGES)


def test_a_window_closes_only_with_something_new_and_soon_after_a_label():
    inbox = Inbox()
    id_ = inbox.receive()
    inbox.wait(days=1)
    inbox.wait(days=3)
    assert inbox.box.windows == 1
    inbox.event("label", id=id_, level=5)
    assert inbox.box.listing().deadlines()[0] < inbox.box.clock + 60
    inbox.wait(minutes=1)
    assert inbox.box.windows == 2
