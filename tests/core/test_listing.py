"""What is listed, under every ranker."""

from datetime import timedelta

import pytest

from tests.core.inbox import ANA, KIM, LEE, RAJ, RANKERS, START, Inbox

ASKS = "Can you send the figures?"


@pytest.fixture(params=RANKERS)
def inbox(request):
    return Inbox(request.param)


def test_one_persons_mail_in_a_conversation_is_one_item_named_by_the_newest(inbox):
    first = inbox.receive(RAJ, "Budget")
    second = inbox.answer(first, RAJ)
    assert inbox.listed() == [second]
    inbox.reply(second)
    assert inbox.listed() == []


def test_without_headers_a_conversation_is_its_subject_and_participants(inbox):
    inbox.receive(RAJ, "Lunch")
    other = inbox.receive(LEE, "Lunch")
    inbox.send(RAJ, "RE: re: LUNCH")
    assert inbox.listed() == [other]


def test_the_parts_of_a_series_wait_separately(inbox):
    cover = inbox.receive(RAJ, "[PATCH 0/2] Tidy up")
    parts = [inbox.receive(RAJ, f"[PATCH {n}/2] Part {n}", in_reply_to=cover) for n in (1, 2)]
    inbox.reply(parts[0])
    assert set(inbox.listed()) == {cover, parts[1]}


def test_a_trackers_notices_about_one_bug_are_one_item(inbox):
    first = inbox.receive(RAJ, "[Bug 7] It crashes")
    notices = [inbox.receive(RAJ, "[Bug 7] It crashes", in_reply_to=first) for _ in range(2)]
    assert inbox.listed() == notices[-1:]


def test_mail_with_no_subject_is_not_all_one_conversation(inbox):
    waiting = {inbox.receive(RAJ, ""), inbox.receive(LEE, "")}
    inbox.send(RAJ, "")
    assert set(inbox.listed()) == waiting


def test_forwarding_is_not_answering(inbox):
    id_ = inbox.receive(RAJ, "Budget")
    inbox.send(LEE, "Fwd: Budget", in_reply_to=id_)
    assert inbox.listed() == [id_]


@pytest.mark.parametrize("action", ["archived", "deleted", "spam", "done"])
def test_handled_mail_leaves(inbox, action):
    kept, handled = inbox.receive(RAJ), inbox.receive(LEE)
    inbox.act(kept, "opened")
    inbox.act(handled, action)
    assert inbox.listed() == [kept]


def test_an_action_that_comes_before_its_message_still_counts(inbox):
    inbox.act("<late@x>", "archived")
    inbox.receive(id="<late@x>")
    assert inbox.listed() == []


def test_old_mail_leaves_at_its_deadline(inbox):
    id_ = inbox.receive()
    days = 3 if inbox.box.settings.ranker == "mosr" else 7
    inbox.wait(days=days, minutes=-5)
    assert inbox.listed() == [id_]
    assert inbox.box.listing().deadlines()[0] == pytest.approx(inbox.box.clock + 241)
    inbox.wait(minutes=5)
    assert inbox.listed() == []


def test_a_snooze_hides_mail_and_outlasts_the_window(inbox):
    id_ = inbox.receive()
    inbox.act(id_, "snoozed", until=START + timedelta(days=20))
    inbox.wait(days=19)
    assert inbox.listed() == []
    inbox.wait(days=1)
    newer = inbox.receive(LEE, body=ASKS)
    assert inbox.listed() == [id_, newer]


def test_vips_and_stars_come_first_and_muted_senders_not_at_all(inbox):
    vip = inbox.receive("boss@else.example", to=[KIM])
    starred = inbox.receive(KIM, to=[LEE])
    muted, plain = inbox.receive("ads@else.example"), inbox.receive(RAJ, body=ASKS)
    inbox.event("rule", sender="@Else.example", rule="mute")
    inbox.event("rule", sender="boss@else.example", rule="vip")
    assert inbox.listed()[0] == vip and muted not in inbox.listed()
    inbox.act(starred, "starred")
    assert inbox.listed()[2] == plain
    inbox.event("rule", sender="@else.example", rule="none")
    assert muted in inbox.listed()


def test_a_late_rule_does_not_undo_a_newer_one(inbox):
    inbox.receive(RAJ)
    inbox.event("rule", sender=RAJ, rule="mute")
    inbox.event("rule", sender=RAJ, rule="vip", time=START)
    assert inbox.listed() == []


def test_a_label_sets_the_level_at_once(inbox):
    id_ = inbox.receive()
    inbox.event("label", id=id_, level=1)
    assert inbox.item(id_).level == 1


def test_a_follow_up_falls_due_after_a_day_and_ends_with_their_answer(inbox):
    asked = inbox.send(RAJ, "Figures", body=ASKS)
    assert inbox.listed("follow_up") == []
    inbox.wait(days=1)
    assert inbox.listed("follow_up") == [asked]
    answer = inbox.receive(RAJ, "Re: Figures")
    assert (inbox.listed("follow_up"), inbox.listed()) == ([], [answer])


def test_own_mail_never_needs_a_reply(inbox):
    inbox.receive("a.silva@corp.example")
    inbox.event("profile", aliases=["a.silva@corp.example"])
    for sender in (ANA, "Ana <ANA+notes@corp.example>", "a.silva@corp.example"):
        inbox.receive(sender)
    assert inbox.listed() == []


@pytest.mark.parametrize("headers", [{"in_reply_to": "<q@x>"}, {}])
def test_an_answer_seen_before_its_question_still_closes_it(inbox, headers):
    inbox.send(RAJ, "Re: Budget", **headers)
    inbox.receive(RAJ, "Budget", id="<q@x>", time=START - timedelta(hours=1))
    inbox.wait(days=1)
    assert inbox.listed() == []


@pytest.mark.parametrize(
    "automatic",
    [
        {"subject": "Re: Figures", "headers": {"Auto-Submitted": "auto-replied"}},
        {"subject": "Automatic reply: Figures"},
        {"subject": "Read: Figures"},
    ],
)
def test_automatic_answers_close_nothing_and_teach_nothing(inbox, automatic):
    asked = inbox.send(RAJ, "Figures", body=ASKS)
    inbox.receive(in_reply_to=asked, **automatic)
    inbox.wait(days=1)
    assert (inbox.listed("follow_up"), inbox.listed()) == ([asked], [])
    assert inbox.box.examples() == []


def test_a_person_may_write_a_subject_that_looks_like_a_receipt(inbox):
    inbox.send(RAJ, "Figures", body=ASKS)
    inbox.receive(RAJ, "Read: Figures")
    written = {inbox.receive(RAJ, "READ: New rules"), inbox.receive(LEE, "Out of office: June")}
    assert set(inbox.listed()) == written


def test_a_programs_notice_is_listed_but_closes_no_follow_up(inbox):
    asked = inbox.send(RAJ, "Figures", body=ASKS)
    notice = inbox.receive(in_reply_to=asked, headers={"Auto-Submitted": "auto-generated"})
    inbox.wait(days=1)
    assert (inbox.listed("follow_up"), inbox.listed()) == ([asked], [notice])


def test_the_users_own_out_of_office_answers_nothing(inbox):
    id_ = inbox.receive()
    inbox.reply(id_, headers={"auto-submitted": "auto-replied"})
    assert inbox.listed() == [id_]


def test_odd_messages_do_not_stop_the_rest(inbox):
    odd = inbox.receive('"', "\x00" * 999, id="<\"a'\\{}>", to=["", "@", "<>"], body="> " * 10**6)
    assert {odd, inbox.receive()} == set(inbox.listed())


def test_top_limits_each_kind():
    inbox = Inbox("newest", top=2)
    for _ in range(3):
        inbox.receive(LEE)
        inbox.send(RAJ)
    inbox.wait(days=1)
    ranking = inbox.box.ranking()
    assert (ranking.waiting, len(inbox.items()), len(inbox.items("follow_up"))) == (6, 2, 2)
    assert [i.time for i in ranking.items] == sorted((i.time for i in ranking.items), reverse=True)


@pytest.mark.parametrize("ranker", ["mosr", "svm"])
def test_the_papers_rankers_put_an_old_need_after_recent_mail(ranker):
    inbox = Inbox(ranker)
    old = inbox.receive(RAJ, body=ASKS)
    inbox.wait(days=10)
    recent = {inbox.receive(sender) for sender in (LEE, RAJ)}
    assert (set(inbox.listed()[:2]), inbox.listed()[2]) == (recent, old)


def test_under_svm_an_old_item_keeps_the_place_of_its_rating():
    inbox = Inbox("svm")
    old = inbox.receive(RAJ, body=ASKS)
    inbox.event("label", id=old, level=5)
    inbox.wait(days=10)
    recent = inbox.receive(LEE)
    assert inbox.listed() == [old, recent]
