"""What was learned can be revised, and does not depend on the order in which history comes."""

from datetime import timedelta
from functools import cache
from statistics import fmean

import pytest

from inboxrank.models.contract.events import Action
from inboxrank.models.mailbox import Mailbox
from inboxrank.models.settings import Settings
from inboxrank.sources.company.story import company
from tests.core.inbox import ANA, ASKS, KIM, LEE, NEWS, NOW, RAJ, THANKS, Inbox


def test_a_late_answer_replaces_the_ignoring():
    inbox, waiting = Inbox(), []
    for _ in range(20):
        waiting.append(inbox.receive(LEE))
        if len(waiting) > 4:
            inbox.reply(waiting.pop(0))
        inbox.work(1, answers=[RAJ], ignores=[KIM])
    for id_ in waiting:
        inbox.reply(id_)
    late, prompt, never = (inbox.chance(sender) for sender in (LEE, RAJ, KIM))
    assert late > 0.7 * prompt > 2 * never


def test_a_reason_counts_answers_and_not_ratings():
    inbox = Inbox()
    for _ in range(4):
        inbox.event("label", id=inbox.receive(RAJ), level=5)
        inbox.work(1, answers=[KIM])
    reasons = inbox.item(inbox.receive(RAJ)).reasons
    assert reasons[0] == "You have marked mail from them as important"
    assert not any(reason.startswith("You answered") for reason in reasons)


@cache
def history(days):
    events = [event for event in company(days=days) if event.user == ANA]
    return [event for event in events if event.type in ("profile", "received", "sent")]


def ranked(events):
    box = Mailbox(ANA, Settings(top=1_000))
    assert all(box.apply(event, NOW + 10**9) for event in events)
    return [item for item in box.ranking().items if item.kind == "reply"]


@pytest.mark.parametrize("days", [12, 90])
@pytest.mark.parametrize("order", ["newest first", "after a live event", "sent mail first"])
def test_history_teaches_the_same_in_any_order(days, order):
    events = history(days)
    profile, mail = (
        [e for e in events if e.type == "profile"],
        [e for e in events if e.type != "profile"],
    )
    time = mail[-1].time + timedelta(minutes=1)
    live = Action(type="action", user=ANA, time=time, id="<live@x>", action="opened")
    shuffled = {
        "newest first": [live, *reversed(mail)],
        "after a live event": [live, *mail],
        "sent mail first": [*sorted(mail, key=lambda event: event.type != "sent"), live],
    }
    usual, other = ranked([*profile, *mail, live]), ranked([*profile, *shuffled[order]])
    assert len({item.id for item in usual[:10]} & {item.id for item in other[:10]}) >= 8
    assert {item.id for item in usual} == {item.id for item in other}
    mean = fmean(item.probability for item in usual)
    assert fmean(item.probability for item in other) == pytest.approx(mean, rel=0.3)


@pytest.mark.parametrize("answers_by_mail", [True, False])
def test_old_requests_stay_on_top_only_for_a_user_who_answers_by_mail(answers_by_mail):
    inbox = Inbox()
    for _ in range(20):
        request = inbox.receive(RAJ, body=ASKS)
        inbox.reply(inbox.receive(KIM, body=NEWS), body=THANKS)
        if answers_by_mail:
            inbox.reply(request, body="Here they are.")
        inbox.wait(days=1)
    old = inbox.receive(RAJ, body=ASKS)
    inbox.wait(days=20)
    chat = inbox.receive(KIM, body=NEWS)
    assert inbox.listed()[0] == (old if answers_by_mail else chat) and old in inbox.needs()
