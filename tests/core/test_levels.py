"""Labels, levels derived from behaviour, and the `svm` ranker."""

import pytest

from tests.core.inbox import ANA, KIM, LEE, RAJ, Inbox

STORIES = {
    "answered at once": (5, lambda box, id_: box.reply(id_)),
    "answered the same day": (4, lambda box, id_: (box.wait(hours=5), box.reply(id_))),
    "answered later": (3, lambda box, id_: (box.wait(days=2), box.reply(id_))),
    "starred": (5, lambda box, id_: (box.act(id_, "starred"), box.act(id_, "archived"))),
    "forwarded": (3, lambda box, id_: box.send(LEE, "Fwd: Budget")),
    "ignored": (2, lambda box, id_: box.work(4, answers=[KIM])),
    "unseen": (0, lambda box, id_: box.wait(days=20)),
    "read and deleted": (2, lambda box, id_: (box.act(id_, "opened"), box.act(id_, "deleted"))),
    "deleted unread": (1, lambda box, id_: box.act(id_, "deleted")),
    "labelled": (2, lambda box, id_: (box.event("label", id=id_, level=2), box.reply(id_))),
}


@pytest.mark.parametrize("story", STORIES)
def test_what_the_user_did_gives_the_level(story):
    inbox, (level, happen) = Inbox(), STORIES[story]
    happen(inbox, inbox.receive(RAJ, "Budget"))
    example = inbox.box.examples()[0]
    assert (example.level, example.explicit) == (level, story == "labelled")


@pytest.mark.parametrize("ranker", ["svm", "adaptive"])
def test_an_unlabelled_member_gets_their_teams_level(ranker):
    inbox = Inbox(ranker)
    teams = {level: [f"p{level}{n}@corp.example" for n in range(5)] for level in (5, 1)}
    for _ in range(3):
        for level, team in teams.items():
            for sender in team:
                id_ = inbox.receive(sender, to=[ANA, *team])
                if sender != team[-1]:
                    inbox.event("label", id=id_, level=level)
    inbox.wait(days=8)
    high, low = (inbox.receive(team[-1]) for team in teams.values())
    inbox.train()
    assert (inbox.item(high).level, inbox.item(low).level, inbox.listed()[-1]) == (5, 1, low)


def test_labels_on_one_sender_do_not_set_the_level_of_others():
    inbox = Inbox()
    inbox.work(15, answers=[RAJ], ignores=[LEE, KIM])
    for _ in range(6):
        inbox.event("label", id=inbox.receive(LEE), level=4)
    inbox.train()
    rated, other = inbox.item(inbox.receive(LEE)), inbox.item(inbox.receive(KIM))
    assert (rated.level, rated.reasons[0]) == (4, "Like mail that you rated 4 of 5")
    assert not any("rated" in reason for reason in other.reasons)


def test_without_a_model_the_svm_ranker_is_cautious_and_newest_first():
    inbox = Inbox("svm")
    ids = [inbox.receive(RAJ), inbox.receive(LEE)]
    inbox.train()
    assert [(item.id, item.level) for item in inbox.items()] == [(ids[1], 3), (ids[0], 3)]
