"""An item is owed between the user and one person, and stays until it is closed."""

from datetime import date, timedelta

import pytest

from inboxrank.sources.company.story import company
from tests.core.inbox import (
    ANA,
    ASKS,
    KIM,
    LEE,
    NEWS,
    NOW,
    PROMISES,
    RAJ,
    THANKS,
    Inbox,
    stored_text,
)

OUTSIDERS = [f"guest{n}@place{n}.example" for n in range(3)]
STRANGER = "mallory@far.example"


@pytest.fixture
def inbox():
    return Inbox()


def test_answers_to_one_bcc_mailing_are_an_item_each(inbox):
    mailing = inbox.send(ANA, "Open day", body=NEWS)
    answers = [inbox.answer(mailing, sender, body=ASKS) for sender in OUTSIDERS]
    assert len({inbox.item(id_).thread for id_ in answers}) == 1
    inbox.reply(answers[1], body="Here they are.")
    assert set(inbox.listed()) == {answers[0], answers[2]}


def test_a_later_thanks_does_not_replace_a_request_and_an_action_on_it_counts(inbox):
    request = inbox.receive(RAJ, body=ASKS)
    thanks = inbox.answer(request, body=THANKS)
    assert inbox.listed() == [request]
    inbox.act(thanks, "done")
    assert inbox.listed() == []


def test_deleting_a_message_in_the_middle_closes_nothing(inbox):
    request = inbox.receive(RAJ, body=ASKS)
    middle, _ = inbox.answer(request, body=THANKS), inbox.answer(request, body=NEWS)
    inbox.act(middle, "deleted")
    assert inbox.listed() == [request]


def test_a_question_to_three_people_is_one_follow_up_that_any_of_them_ends(inbox):
    question = inbox.mail("sent", ANA, "Figures", to=[RAJ, LEE, KIM], body=ASKS)
    inbox.wait(days=1)
    assert inbox.listed("follow_up") == [question]
    inbox.answer(question, KIM, body="They are attached.")
    assert inbox.listed("follow_up") == []


def test_two_fresh_messages_with_one_subject_are_apart(inbox):
    first, second = (inbox.receive(RAJ, "Question", body=ASKS) for _ in range(2))
    inbox.reply(second, body="Here they are.")
    assert inbox.listed() == [first]


def test_a_new_topic_begun_with_reply_answers_nothing_but_a_retitled_answer_does(inbox):
    request = inbox.receive(RAJ, "Figures", body=ASKS)
    inbox.send(RAJ, "Lunch", in_reply_to=request, body=NEWS)
    assert inbox.listed() == [request]
    inbox.send(RAJ, "Re: Figures, final", in_reply_to=request, body="Here they are.")
    assert inbox.listed() == []


@pytest.mark.parametrize(
    ("story", "days"),
    [
        (lambda inbox: inbox.receive(body=NEWS), 7),
        (lambda inbox: inbox.receive(body=ASKS), 90),
        (lambda inbox: inbox.receive(body=ASKS, due="2025-07-01"), 150),
        (lambda inbox: inbox.receive(KIM, body=NEWS), 90),
        (lambda inbox: inbox.send(body=ASKS), 91),
    ],
)
def test_how_long_an_item_stays(inbox, story, days):
    inbox.event("rule", sender=KIM, rule="vip")
    id_ = story(inbox)
    inbox.wait(days=days, hours=-1)
    assert [item.id for item in inbox.box.ranking().items] == [id_]
    inbox.wait(days=1)
    assert inbox.box.ranking().items == []
    inbox.wait(days=1)
    assert len(inbox.box.items) == 0


@pytest.mark.parametrize("mark", [{"action": "starred"}, {"type_": "label", "level": 4}])
def test_starred_and_highly_rated_items_never_expire(inbox, mark):
    id_ = inbox.receive(body=NEWS)
    inbox.event(**{"type_": "action"} | mark, id=id_)
    inbox.wait(days=280)
    assert inbox.listed() == [id_]


def test_a_star_brings_back_mail_that_has_left(inbox):
    id_ = inbox.receive(body=NEWS)
    inbox.wait(days=20)
    inbox.act(id_, "starred")
    assert inbox.listed() == [id_]


def test_an_old_pin_holds_only_where_something_is_owed(inbox):
    inbox.event("rule", sender=KIM, rule="vip")
    owed, thanks = inbox.receive(KIM, body=ASKS), inbox.receive(KIM, body=THANKS)
    starred = inbox.receive(LEE, body=NEWS)
    inbox.act(starred, "starred")
    inbox.wait(days=8)
    new = inbox.receive(RAJ, body=ASKS)
    assert inbox.listed()[:2] == [owed, new]
    assert not inbox.item(thanks).pinned and not inbox.item(starred).pinned


@pytest.mark.parametrize("body", [ASKS, ""])
def test_a_follow_up_is_listed_however_long_it_waits_to_fall_due(body):
    inbox = Inbox(follow_up_days=10)
    id_ = inbox.send(body=body)
    inbox.wait(days=9)
    assert inbox.listed("follow_up") == []
    inbox.wait(days=2)
    assert inbox.listed("follow_up") == [id_]


def test_a_muted_colleagues_reply_to_all_hides_nothing(inbox):
    inbox.event("rule", sender=LEE, rule="mute")
    request = inbox.receive(RAJ, to=[ANA, LEE], body=ASKS)
    inbox.answer(request, LEE, to=[RAJ, ANA], body=NEWS)
    assert inbox.listed() == [request]


@pytest.mark.parametrize("threaded", [True, False])
@pytest.mark.parametrize("body", ["", "Done, it is attached.", "Never mind, it is sorted."])
def test_a_strangers_mail_closes_and_inherits_nothing(inbox, threaded, body):
    request = inbox.receive(RAJ, "Budget", body=ASKS)
    inbox.act(request, "starred")
    question = inbox.send(RAJ, "Plans", body=ASKS)
    for id_, subject in ((request, "Re: Budget"), (question, "Re: Plans")):
        parent = {"in_reply_to": id_} if threaded else {}
        intruder = inbox.receive(STRANGER, subject, to=[ANA, RAJ], body=body, **parent)
        assert not inbox.item(intruder).pinned
        inbox.act(intruder, "spam")
    inbox.wait(days=1)
    assert (inbox.listed(), inbox.listed("follow_up")) == ([request], [question])


def test_a_colleague_of_the_person_asked_may_answer(inbox):
    question = inbox.send("sales@shop.example", "Prices", body=ASKS)
    inbox.answer(question, "jo@shop.example", body="The list is attached.")
    inbox.wait(days=1)
    assert inbox.listed("follow_up") == []


@pytest.mark.parametrize(("greeting", "closed"), [("Hi both,", True), ("Hi Ana,", False)])
def test_a_fellow_recipient_answers_for_the_group_unless_the_user_was_named(
    inbox, greeting, closed
):
    request = inbox.receive(RAJ, to=[ANA, LEE], body=f"{greeting}\n\n{ASKS}")
    inbox.answer(request, LEE, to=[RAJ], cc=[ANA], body="Here they are, attached.")
    assert (request not in inbox.listed()) == closed


@pytest.mark.parametrize(
    ("fields", "owed"),
    [
        ({"to": [LEE], "cc": [ANA], "body": ASKS}, False),
        ({"to": [LEE], "cc": [ANA], "body": f"Ana, {ASKS.lower()}"}, True),
        ({"to": [ANA, LEE], "body": f"Lee, {ASKS.lower()}"}, False),
        ({"to": [ANA, LEE], "body": ASKS}, True),
    ],
)
def test_whom_a_request_is_put_to(inbox, fields, owed):
    assert (inbox.receive(RAJ, **fields) in inbox.needs()) == owed


def test_a_request_can_be_withdrawn_and_a_counter_question_passes_the_move(inbox):
    withdrawn, countered = inbox.receive(RAJ, body=ASKS), inbox.receive(LEE, body=ASKS)
    inbox.answer(withdrawn, body="Never mind, I found them.")
    question = inbox.reply(countered, body="Which region do you mean?")
    inbox.wait(days=1)
    assert (inbox.needs(), inbox.needs("follow_up")) == ({}, {question: "answer"})


def test_the_users_promise_stays_with_them_until_they_deliver(inbox):
    promise = inbox.reply(inbox.receive(RAJ, body=ASKS), body=PROMISES)
    thanks = inbox.answer(promise, body=THANKS)
    inbox.act(thanks, "archived")
    inbox.reply(thanks, body="Enjoy your holiday, by the way!")
    assert inbox.needs() == {promise: "promise"}
    assert (inbox.item(promise).contact, inbox.item(promise).due) == (RAJ, date(2025, 3, 7))
    inbox.reply(thanks, body="Here they are.", attachments=1)
    assert inbox.listed() == []


def test_their_promise_outlasts_the_users_thanks_and_its_filing(inbox):
    promise = inbox.answer(inbox.send(RAJ, body=ASKS), body=PROMISES)
    inbox.reply(promise, body=THANKS)
    inbox.act(promise, "archived")
    inbox.wait(days=10)
    assert inbox.needs("follow_up") == {promise: "promise"}
    inbox.answer(promise, body="The figures are attached.")
    assert inbox.listed("follow_up") == []


def test_an_action_can_name_one_of_a_messages_two_items(inbox):
    both = inbox.send(RAJ, body=f"{PROMISES} Could you confirm the address?")
    inbox.wait(days=1)
    inbox.act(both, "done", kind="reply")
    assert (inbox.listed(), inbox.listed("follow_up")) == ([], [both])


@pytest.mark.parametrize("action", ["done", "dismissed", "archived", "deleted", "spam", "snoozed"])
def test_restoring_puts_the_item_back_as_it_was_and_takes_back_the_lesson(action):
    def story(*actions):
        inbox = Inbox()
        inbox.work(3, answers=[KIM], ignores=[RAJ])
        id_ = inbox.receive(RAJ, body=ASKS)
        for each in actions:
            inbox.act(id_, each, until=inbox.time + timedelta(days=3))
            assert (id_ in inbox.listed()) == (each != action)
            assert [item.action for item in inbox.box.shelved()] == [action] * (each == action)
        return inbox.item(id_), inbox.chance(RAJ, body=ASKS)

    assert story(action, "restored") == story("opened", "opened")


@pytest.mark.parametrize("undo", ["unstarred", "snoozed", "unrated"])
def test_an_undo_puts_the_item_back_as_it_was(undo):
    def story(undone):
        inbox = Inbox()
        id_ = inbox.receive(RAJ, body=NEWS)
        if undone and undo == "unrated":
            inbox.event("label", id=id_, level=5)
        else:
            first = undo.removeprefix("un") if undone else "opened"
            inbox.act(id_, first, until=inbox.time + timedelta(days=3))
        inbox.act(id_, undo if undone else "opened", until=inbox.time)
        return inbox.item(id_)

    assert story(True) == story(False)


def test_dismissing_teaches_that_a_sender_asks_nothing(inbox):
    for _ in range(3):
        inbox.act(inbox.receive(RAJ, body=ASKS), "dismissed")
    dismissed, other = inbox.receive(RAJ, body=ASKS), inbox.receive(LEE, body=ASKS)
    assert inbox.listed() == [other, dismissed] and list(inbox.needs()) == [other]


def test_an_excerpt_is_kept_only_while_its_item_is_open():
    inbox = Inbox(excerpts=True)
    id_ = inbox.receive(body=f"{NEWS} {ASKS}")
    inbox.answer(id_, body=THANKS)
    assert inbox.item(id_).excerpt == ASKS
    assert b"figures for March" in stored_text(inbox.box)
    inbox.act(id_, "done")
    assert b"figures for March" not in stored_text(inbox.box)


def test_a_producers_own_reading_wins(inbox):
    given = {"need": "task", "due": "2025-04-01", "category": "notice", "ref": "7", "link": "mid:a"}
    item = inbox.item(inbox.receive(body=NEWS, **given)).model_dump(mode="json")
    assert given.items() <= item.items()
    assert inbox.item(inbox.receive(body=ASKS, need="none")).need is None
    assert inbox.box.ranking(top=1).open.reply == 1


def test_a_reason_names_the_need_and_a_near_deadline_lifts_it(inbox):
    soon = inbox.receive(RAJ, body="Please approve the budget by Wednesday.")
    inbox.receive(LEE, body="Please approve the budget by 30 April.")
    assert inbox.listed()[0] == soon
    assert inbox.item(soon).reasons[0] == "Asks you to approve, by Wednesday 5 March"


def test_probability_and_level_follow_the_order():
    inbox = Inbox()
    for event in company(days=20):
        if event.user == ANA and event.type in ("received", "sent"):
            inbox.box.apply(event, NOW)
    for kind in ("reply", "follow_up"):
        items = [(item.probability, item.level) for item in inbox.items(kind)]
        assert len(items) > 1 and items == sorted(items, reverse=True)


@pytest.mark.parametrize(("subject", "kept"), [("March figures", False), ("Holiday photos", True)])
def test_a_promise_can_be_kept_in_a_new_conversation(inbox, subject, kept):
    mine = inbox.reply(inbox.receive(RAJ, "Numbers", body=ASKS), body=PROMISES)
    theirs = inbox.answer(inbox.send(LEE, "Totals", body=ASKS), LEE, body=PROMISES)
    inbox.send(RAJ, subject, body="Here you are.", attachments=1)
    inbox.receive(LEE, subject, body="Here you are.", attachments=1)
    assert (mine in inbox.needs(), theirs in inbox.needs("follow_up")) == (kept, kept)


@pytest.mark.parametrize(
    ("subject", "closed"), [("", True), ("[#12] Totals", True), ("Lunch", False)]
)
def test_a_reply_under_another_subject(inbox, subject, closed):
    theirs, mine = inbox.receive(RAJ, "Figures", body=ASKS), inbox.send(LEE, "Totals", body=ASKS)
    inbox.send(RAJ, subject, in_reply_to=theirs)
    inbox.receive(LEE, subject, in_reply_to=mine)
    inbox.wait(days=1)
    assert (theirs not in inbox.listed(), mine not in inbox.listed("follow_up")) == (closed, closed)
