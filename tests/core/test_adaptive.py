"""The default ranker, and what users of such tools complain about."""

import pytest

from inboxrank.models.learning import arrival, chasing, prior
from inboxrank.models.rankers import waiting
from tests.core.inbox import ANA, KIM, LEE, RAJ, Inbox

ASKS = "Ana, could you check the figures and let me know by Friday?"
TEAM = [f"member{n}@corp.example" for n in range(12)]


def first_chance(sender=RAJ, profile=None, **fields):
    inbox = Inbox()
    inbox.event("profile", **profile or {})
    return inbox.chance(sender, **{"subject": "Figures", "body": ASKS, **fields})


def test_a_new_users_levels_are_cautious():
    inbox = Inbox()
    for sender in TEAM:
        inbox.receive(sender, body=ASKS)
    assert max(item.level for item in inbox.items()) < 5


def test_the_top_level_stays_a_small_share():
    inbox = Inbox()
    inbox.work(30, answers=TEAM[:2], ignores=TEAM[2:], body=ASKS)
    for sender in TEAM:
        inbox.receive(sender, body=ASKS)
    levels = [item.level for item in inbox.items()]
    assert levels.count(5) <= len(levels) / 5 and levels[0] > levels[-1]


@pytest.mark.parametrize("body", [ASKS, ""])
@pytest.mark.parametrize(
    "indirect",
    [
        {"to": [LEE], "cc": [ANA]},
        {"to": [*TEAM, ANA]},
        {"to": ["dev@lists.example"], "headers": {"List-Id": "<dev.lists.example>"}},
        {"headers": {"List-Id": "<news.example>", "List-Unsubscribe": "<mailto:x@news.example>"}},
        {"headers": {"Auto-Submitted": "auto-generated"}},
        {"headers": {"Precedence": "bulk"}},
    ],
)
def test_direct_mail_outranks_cc_list_and_automatic_mail_that_is_newer(indirect, body):
    inbox = Inbox()
    direct = inbox.receive(RAJ, body=body)
    other = inbox.receive(KIM, body=body, **indirect)
    assert inbox.listed() == [direct, other]
    assert first_chance(body=body) > first_chance(body=body, **indirect)


def test_aliases_tags_and_delivered_to_count_as_the_user():
    own, alias = first_chance(), "ana@mail.corp.example"
    assert first_chance(to=["ana+bills@corp.example"]) == own
    assert first_chance(to=[alias], headers={"Delivered-To": alias}) == own
    assert first_chance(to=[alias], profile={"aliases": [alias]}) == own
    assert first_chance(to=[alias]) < own


def test_a_priority_header_earns_nothing():
    assert first_chance(headers={"X-Priority": "1", "Importance": "high"}) == first_chance()


def test_only_the_senders_own_words_ask():
    quoted = first_chance(body=f"Noted for the file.\n\nOn Monday, Lee wrote:\n> {ASKS}")
    assert quoted < first_chance(body=f"Noted for the file.\n\n{ASKS}")


def test_lists_are_told_apart_by_their_whole_id():
    inbox = Inbox()

    def post(host):
        headers = {"List-Id": f"dev <dev.{host}.example>"}
        return inbox.receive(f"p{next(inbox.ids)}@else.example", to=[LEE], headers=headers)

    for _ in range(15):
        wanted, _ = post("one"), post("two")
        inbox.reply(wanted)
        inbox.wait(days=1)
    one, two = post("one"), post("two")
    assert inbox.item(one).probability > 1.2 * inbox.item(two).probability


def test_it_learns_whom_the_user_answers_and_follows_a_change_of_habits():
    inbox = Inbox()
    inbox.work(20, answers=[RAJ], ignores=[LEE])
    wanted = inbox.receive(RAJ)
    assert inbox.item(wanted).probability > 3 * inbox.chance(LEE)
    assert inbox.listed()[0] == wanted
    inbox.work(10, answers=[LEE], ignores=[RAJ])
    assert inbox.chance(LEE) > inbox.chance(RAJ)


def test_it_learns_which_words_the_user_answers():
    inbox = Inbox()
    wanted, dull = "So the turbine contract needs a signature", "So the canteen menu has a soup"
    for _ in range(25):
        id_ = inbox.receive(RAJ, body=wanted)
        inbox.receive(RAJ, body=dull)
        inbox.reply(id_)
        inbox.wait(days=1)
    assert inbox.chance(LEE, body=wanted) > 1.5 * inbox.chance(KIM, body=dull)


def test_a_reply_undoes_a_demotion():
    inbox = Inbox()
    inbox.work(20, answers=[RAJ], ignores=[LEE, KIM])
    inbox.event("label", id=inbox.receive(LEE), level=1)
    inbox.reply(inbox.receive(LEE))
    assert inbox.chance(LEE) > 1.5 * inbox.chance(KIM)


def test_junking_lowers_its_sender_alone_even_one_who_was_told_to_stop():
    seller = "ads@else.example"

    def chances(action):
        inbox = Inbox()
        inbox.work(5, answers=[RAJ, LEE])
        inbox.reply(inbox.receive(seller), body="Stop writing to me.")
        inbox.act(inbox.receive(seller), action)
        return [inbox.chance(sender) for sender in (LEE, "new@far.example", seller)]

    junked, archived = chances("spam"), chances("archived")
    assert junked[0] == pytest.approx(archived[0], rel=0.1)
    assert junked[2] < junked[1] / 2 < archived[2]


def test_a_correction_wins_and_lasts():
    inbox = Inbox()
    inbox.work(10, answers=[RAJ], ignores=[LEE])
    liked, dull = inbox.receive(RAJ, body=ASKS), inbox.receive(LEE)
    inbox.event("label", id=liked, level=1)
    inbox.event("label", id=dull, level=5)
    inbox.train()
    later = inbox.answer(liked, body=ASKS)
    assert (inbox.listed()[0], inbox.listed()[-1], inbox.item(later).level) == (dull, later, 1)


@pytest.mark.parametrize("told", [{"type_": "label", "level": 5}, {"type_": "action"}])
def test_labels_and_stars_count_for_more_than_behaviour(told):
    inbox = Inbox()
    inbox.work(3, answers=[KIM], ignores=[RAJ, LEE])
    inbox.receive(LEE)
    inbox.event(id=inbox.receive(RAJ), action="starred", **told)
    inbox.work(3, answers=[KIM], ignores=[RAJ, LEE])
    assert inbox.chance(RAJ) > 1.5 * inbox.chance(LEE)


def test_silence_during_a_holiday_is_not_disinterest():
    inbox = Inbox()
    inbox.work(10, answers=[RAJ, KIM], ignores=[LEE])
    inbox.work(14, ignores=[RAJ])
    inbox.wait(days=3)
    inbox.work(3, answers=[KIM])
    assert f"You answered 10 of the last 10 from {RAJ}" in inbox.item(inbox.receive(RAJ)).reasons
    assert inbox.chance(RAJ) > 2 * inbox.chance(LEE)


def test_asking_for_lists_teaches_nothing():
    inbox = Inbox()
    inbox.work(3, answers=[RAJ], ignores=[LEE])
    box = inbox.box
    box.pages.changes()
    box.ranking(), box.status(), box.export()
    assert box.pages.changes() == {}


def test_a_thanks_never_nags():
    inbox = Inbox()
    inbox.reply(inbox.receive(RAJ), body="Great, thanks!\n\n> Can you use these?")
    asked = inbox.send(LEE, body="Thanks. Could you send the rest?")
    inbox.wait(days=2)
    assert inbox.listed("follow_up") == [asked]


def test_follow_ups_are_ranked_by_whom_the_user_chases():
    inbox = Inbox()
    for n in range(8):
        inbox.send(RAJ, f"Report {n}", body=ASKS)
        inbox.send(LEE, f"Notes {n}", body=ASKS)
        inbox.send(LEE, f"Plans {n}", body=ASKS)
        inbox.wait(days=2)
        inbox.send(RAJ, f"Re: Report {n}")
        inbox.receive(RAJ, f"Re: Report {n}")
        inbox.wait(days=6)
    chased, other = inbox.send(RAJ, body=ASKS), inbox.send(LEE, body=ASKS)
    inbox.wait(days=1)
    assert inbox.listed("follow_up")[:2] == [chased, other]


def test_a_fresh_follow_up_comes_before_those_left_for_weeks():
    inbox = Inbox()
    body = "Could you send me the figures?"
    for person in TEAM:
        inbox.send(person, body=body)
    inbox.wait(days=30)
    inbox.receive(RAJ)
    fresh = inbox.send(RAJ, body=body)
    inbox.wait(days=1)
    assert inbox.listed("follow_up")[0] == fresh


@pytest.mark.parametrize(("body", "place"), [("", 2), ("The canteen has a new menu.", 0)])
def test_an_old_request_in_a_subject_stays_on_top_only_where_mail_has_bodies(body, place):
    inbox = Inbox()
    asked = inbox.receive(RAJ, "Can you send me the contract?", body="")
    inbox.wait(days=10)
    inbox.receive(LEE, "Canteen", body=body), inbox.receive(KIM, "Menu", body=body)
    assert inbox.listed("reply").index(asked) == place


def test_each_item_has_true_reasons_and_each_user_a_running_quality():
    inbox = Inbox()
    assert "No received mail yet." in inbox.box.status().missing
    inbox.work(15, answers=[RAJ], ignores=[LEE, KIM])
    asked = inbox.item(inbox.receive("new@else.example", body=ASKS))
    assert any(reason.startswith("Asks") for reason in asked.reasons)
    known = inbox.item(inbox.receive(RAJ))
    assert f"You answered 10 of the last 10 from {RAJ}" in known.reasons
    assert not any(reason.startswith("Asks") for reason in known.reasons)
    assert all(1 <= len(item.reasons) <= 3 for item in inbox.items())
    quality = inbox.box.status().quality
    assert (quality.answers, quality.newest_mrr) == (15, pytest.approx(1 / 3))
    assert quality.mrr > 0.8


def test_the_shipped_prior_holds_only_known_features():
    shipped = prior.load()
    stages = shipped.arrival, shipped.waiting, shipped.follow_up
    for stage, module in zip(stages, (arrival, waiting, chasing), strict=True):
        assert set() < set(stage.inputs) <= {feature.name for feature in module.FEATURES}
