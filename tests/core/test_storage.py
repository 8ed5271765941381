"""The stored forms of items and tables, against plain dictionaries."""

import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inboxrank.models.inbox import faces, items
from inboxrank.models.inbox.conversations import CROWDED
from inboxrank.models.inbox.faces import Face
from inboxrank.models.inbox.items import Items
from inboxrank.models.inbox.numbers import HEARD_SINCE, KNOWN, WROTE_SINCE, Numbers
from inboxrank.models.learning import rates
from inboxrank.models.mailbox import Mailbox
from inboxrank.models.settings import DAY, Settings
from inboxrank.models.tables.pages import Pages
from inboxrank.models.tables.rows import Activity
from inboxrank.models.tables.table import SPARED, Layout, Table
from tests.core.inbox import ASKS, NEWS, PROMISES, Inbox


def reloaded(pages):
    pages.changes()
    return Pages({name: data for name, data in pages.stored.items() if data})


@pytest.mark.parametrize("seed", range(5))
def test_items_are_those_put_and_not_dropped_across_pages_and_reloads(seed):
    chance, pages, plain = random.Random(seed), Pages(), {}
    held = Items(pages, Settings())
    # Keys this small are mostly zeros, which also match across the border between two keys.
    keys = [number << shift for number in range(1, 150) for shift in (0, 16, 48)]
    for step in range(3_000):
        key, growing = chance.choice(keys), step // 750 % 2 == 0
        if chance.random() < (0.9 if growing else 0.1):
            plain[key] = (
                Numbers(key, chance.randrange(100, 200) * DAY, subject=step),
                Face(f"<{step}>"),
            )
            held.put(*plain[key])
        else:
            held.drop(key)
            plain.pop(key, None)
        if step % 500 == 499:
            held.expire(120 * DAY)
            plain = {key: item for key, item in plain.items() if item[0].time >= 113 * DAY}
        if step % 50 == 49:
            held = Items(pages := reloaded(pages), Settings())
            assert {one.key: (one, held.face(one.key)) for one in held} == plain
            assert [one.time for one in held] == sorted(one.time for one, _ in plain.values())
            assert {key for key in keys if key in held} == plain.keys()
            used = items.PAGES[: -(-len(plain) // items.IN_PAGE)]
            assert pages.stored.keys() == {*used, *map(faces.page_of, plain)}


def test_a_contacts_items_follow_their_record_and_no_others_do():
    held = Items(Pages(), Settings())
    for key, time, contact in ((2, 10, 7), (4, 20, 8), (6, 30, 7)):
        held.put(Numbers(key, time, contact=contact), Face())
    held.follow(7, rating=1.5, known=True, wrote=15, heard=40)
    assert [(one.rating, one.touch) for one in held] == [
        (1.5, KNOWN | WROTE_SINCE | HEARD_SINCE),
        (0, 0),
        (1.5, KNOWN | HEARD_SINCE),
    ]


def test_faces_are_named_alike_one_by_one_and_together():
    keys = [0, 1, 0xAB << 40, 2**63 - 1]
    assert faces.pages_of(np.array(keys, np.uint64)) == [*map(faces.page_of, keys)]
    assert faces.pages_of(np.array([], np.uint64)) == []


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.sampled_from(["\n", "\r", '"', "\\", "%b", "%", "\u2028", "\0", "é", "x"])))
def test_any_text_reaches_the_list_as_it_was_given(parts):
    inbox, text = Inbox(), f"<a{''.join(parts)}b>"
    inbox.receive(id=text, subject="Figures", body=ASKS, ref=text, from_name=text)
    (item,) = inbox.items()
    assert (item.id, item.ref, item.contact_name) == (text, text, text[:100])


def test_a_full_page_gives_up_its_least_worth_but_not_its_latest():
    layout, pages = Layout("t", int, 1, 16, lambda row: row), Pages()
    for key in range(layout.most + 1):
        Table(layout, pages := reloaded(pages)).put(key, 100 - key)
    kept = [key for key, _ in Table(layout, reloaded(pages)).items()]
    assert kept == [*range(16 - SPARED), *range(layout.most + 1 - SPARED, layout.most + 1)]


@pytest.mark.parametrize("sender", ["flood@far.example", "p{}@far.example"])
def test_a_flood_under_one_subject_makes_no_long_row_and_each_is_closed_by_its_answer(sender):
    inbox = Inbox(top=1_000)
    ids = [inbox.receive(sender.format(n), "New enquiry", body=ASKS) for n in range(300)]
    inbox.box = Mailbox(inbox.box.user, inbox.box.settings, reloaded(inbox.box.pages))
    assert max(len(row) for _, row in inbox.box.conversations.all()) == CROWDED
    answered, done = ids[::70], ids[5::70]
    for id_ in answered:
        inbox.reply(id_, body="Here they are.")
    for id_ in done:
        inbox.act(id_, "done")
    assert set(inbox.needs()) == set(ids) - {*answered, *done}
    assert inbox.box.history.activity.answers == len(answered)


def test_in_a_flood_a_conversation_goes_on_without_headers():
    inbox = Inbox(top=1_000)
    for number in range(100):
        last = inbox.receive(f"p{number}@far.example", "New enquiry", body=ASKS)
    promise = inbox.send("p99@far.example", "Re: New enquiry", body=PROMISES)
    assert last not in inbox.needs() and inbox.needs()[promise] == "promise"
    assert len(inbox.needs()) == 100


def test_of_mail_from_one_moment_the_later_to_come_is_newer():
    inbox = Inbox("newest")
    ids = [inbox.receive(body=NEWS, time=inbox.time.replace(minute=0)) for _ in range(3)]
    assert inbox.listed() == ids[::-1]


@settings(derandomize=True, deadline=None)
@given(st.sets(st.integers(1, 60)), st.sets(st.integers(1, 60)), st.integers(1, 70))
def test_a_rate_counts_just_the_days_that_have_settled(active, mail, today):
    activity, outcomes = Activity(), []
    for day in active:
        rates.note_activity(activity, day * DAY)
    for day in mail:
        rates.count(outcomes, day * DAY, 1, 0, days=60)
    last = min(today, max(active, default=0)) - rates.DAYS_TO_IGNORE
    seen = [day for day in mail if active & {*range(day, day + rates.AWAY_DAYS + 1)}]
    _, messages = rates.Hindsight(activity, today * DAY).rate(outcomes, fades=1)
    assert messages == len([day for day in seen if day <= last])


def test_a_message_in_a_wide_conversation_rewrites_only_its_own_item():
    inbox = Inbox(top=1_000)
    ids = [inbox.receive("p0@corp.example", "Party", body=NEWS)]
    for number in range(1, 80):
        inbox.box.pages.changes()
        ids.append(inbox.answer(ids[0], f"p{number}@corp.example", body=ASKS))
        assert sum(name.startswith("item") for name in inbox.box.pages.changes()) == 1
    inbox.act(ids[5], "opened")
    assert not any(name.startswith(("item", "open")) for name in inbox.box.pages.changes())
    inbox.act(ids[5], "starred")
    assert inbox.listed()[0] == ids[5] and set(inbox.listed()) == set(ids)


def test_a_new_model_gives_open_items_the_levels_of_a_full_review_and_rewrites_no_mail():
    inbox = Inbox()
    for number in range(12):
        id_ = inbox.receive(f"p{number % 2}@corp.example", body=NEWS)
        inbox.event("label", id=id_, level=1 + 4 * (number % 2))
    low, high = (inbox.receive(f"p{number}@corp.example", body=NEWS) for number in (0, 1))
    inbox.box.pages.changes()
    inbox.train()
    assert inbox.box.pages.changes().keys() == {"head", "open0", "model1"}
    levels = {item.id: item.level for item in inbox.items()}
    assert (levels[low], levels[high]) == (1, 5)
    inbox.box.review()
    assert {item.id: item.level for item in inbox.items()} == levels
