"""MOSR against cases worked out from the paper's equations."""

from math import e, exp, log, sqrt

import numpy as np
import pytest
from pytest import approx

from inboxrank.models.mail.tokens import conciseness
from inboxrank.models.rankers.mosr import experts
from inboxrank.models.rankers.mosr.criteria import Candidate, insider_closeness, outsider_closeness
from inboxrank.models.settings import DAY, Settings
from tests.core.inbox import ANA, KIM, LEE, RAJ, Inbox


def test_rim_weights():
    assert experts.rim_weights(3, 2) == approx([1 / 9, 3 / 9, 5 / 9])


@pytest.mark.parametrize(("alpha", "value"), [(2, 3.4 / 9), (1, 1.6 / 3), (1e-9, 0.9), (1e3, 0.2)])
def test_owa_runs_from_the_maximum_through_the_mean_to_the_minimum(alpha, value):
    assert experts.owa(np.array([0.2, 0.9, 0.5]), alpha) == approx(value)


def test_closeness():
    assert insider_closeness(3, user_level=2, contact_level=5) == approx(log(1 + e**3 * e**1.25))
    assert outsider_closeness(2, distance=3) == approx(log(1 + e**2 * 3))
    assert outsider_closeness(2, distance=0) == 0
    assert insider_closeness(5_000, 1, 2) == approx(5_001)


def test_conciseness_is_the_share_of_words_that_are_not_stop_words():
    assert conciseness(["send", "the", "budget", "to", "raj"]) == approx(3 / 5)


def test_the_experts_differ_in_which_end_of_each_kind_comes_first():
    ages = [(False, 0.5), (False, 2.5), (True, 1.2), (True, 2.9)]
    people = [Candidate(str(age), kind, age * DAY, 1.0, 1.0) for kind, age in ages]
    assert experts.expert_ranks(people, Settings()).tolist() == [
        [4, 2, 3, 1],
        [3, 1, 2, 4],
        [2, 4, 3, 1],
        [1, 3, 2, 4],
        [1, 3, 2, 4],
    ]


def test_loss_counts_rank_errors_and_undiscovered_people():
    loss = experts.loss({"a": 3, "b": 1, "unused": 2}, ["a", "b", "new"], delta=10)
    assert loss == approx(sqrt((3 - 1) ** 2 + (1 - 2) ** 2 + 10**2))


def test_the_update_rewards_the_least_loss_and_keeps_the_sum():
    assert experts.update([0.5, 0.3, 0.2], [4, 1, 2], 0.99) == approx(
        [0.495 / 1.99, 1.297 / 1.99, 0.198 / 1.99]
    )
    assert experts.update([0.5, 0.3, 0.2], [1, 1, 2], 1) == approx([0.5, 0.4, 0.1])


def test_closeness_in_the_stream_uses_the_last_day_job_levels_and_two_paths():
    inbox, out = Inbox("mosr"), "out@else.example"
    inbox.event("profile", job_levels={ANA: 1, RAJ: 3})
    inbox.receive(RAJ)
    inbox.wait(days=1)
    for _ in range(2):
        inbox.receive(RAJ, cc=[out])
    inbox.receive(LEE)
    inbox.receive(out)
    closeness = {c.person: exp(c.closeness) - 1 for c in inbox.box.mosr.candidates()}
    assert closeness == approx({RAJ: e**2 * e ** (4 / 4), LEE: e * e ** (7 / 4), out: e * 1})


def test_candidates_are_people_within_their_windows():
    inbox = Inbox("mosr")

    def kinds():
        return {c.person: c.follow_up for c in inbox.box.mosr.candidates()}

    inbox.receive(RAJ)
    inbox.receive(LEE)
    inbox.send(LEE, "Another matter")
    assert kinds() == {RAJ: False}
    inbox.wait(days=1)
    assert kinds() == {RAJ: False, LEE: True}
    inbox.wait(days=2)
    assert kinds() == {}


@pytest.mark.parametrize(("order", "winners"), [(1, [0, 1]), (-1, [2, 3, 4])])
def test_weights_move_to_the_experts_that_match_the_user(order, winners):
    inbox = Inbox("mosr")
    for _ in range(6):
        ids = []
        for sender in (RAJ, LEE, KIM):
            ids.append(inbox.receive(sender))
            inbox.wait(hours=1)
        for id_ in ids[::order]:
            inbox.reply(id_)
        inbox.wait(days=4, hours=-3)
    assert sum(inbox.box.mosr.weights[expert] for expert in winners) > 0.95
    assert sum(inbox.box.mosr.weights) == approx(1)
