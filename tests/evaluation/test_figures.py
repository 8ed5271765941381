"""The truth and the figures, on cases small enough to work out."""

from math import log2

import numpy as np
from pytest import approx
from scipy.optimize import approx_fprime

from inboxrank.evaluation.baselines.ordering import newest_first
from inboxrank.evaluation.figures import auc, figure, interval
from inboxrank.evaluation.fitting import Shape, fit, list_loss, log_loss, predict
from inboxrank.evaluation.truth import Truth
from inboxrank.models.mail.decoding import validate
from tests.core.inbox import ANA, KIM, LEE, RAJ


def truth_of(*lines):
    events = []
    for number, (when, sender, to, subject) in enumerate(lines):
        fields = {"id": str(number), "from": sender, "to": [to], "subject": subject, "user": ANA}
        kind = "sent" if sender == ANA else "received"
        events.append(validate({"type": kind, "time": f"2025-03-{when}:00:00Z", **fields}))
    return Truth(events)


STORY = truth_of(
    ("03T09", RAJ, ANA, "Budget"),
    ("03T10", LEE, ANA, "Lunch"),
    ("03T11", KIM, ANA, "News"),
    ("04T09", ANA, RAJ, "Re: Budget"),
    ("04T10", ANA, RAJ, "Re: Lunch"),
    ("04T11", ANA, LEE, "RE: lunch"),
    ("06T09", KIM, ANA, "Party"),
    ("06T10", ANA, RAJ, "Re: Budget"),
    ("20T09", ANA, KIM, "Re: News"),
)


def test_an_answer_has_the_subject_goes_to_the_sender_and_comes_within_a_week():
    assert STORY.answered == {0: 3, 1: 5}
    assert STORY.arrivals == {0: True, 1: True, 2: False, 6: False}


def test_a_chase_is_writing_again_after_a_day_of_silence():
    assert STORY.chased == {3: True, 5: False, 7: False}


def test_the_figures_of_a_newest_first_inbox():
    tallies = [newest_first(STORY)]
    assert figure(tallies, "next_mrr") == approx((1 / 3 + 1 / 2) / 2)
    assert figure(tallies, "next_top3") == 1
    assert figure(tallies, "backlog_ndcg") == approx((1 / log2(3) + 1 / 2) / (1 + 1 / log2(3)))
    assert figure(tallies, "arrival_auc") is None
    assert interval(tallies * 3, "next_mrr") == approx((5 / 12, 5 / 12))


def test_auc_counts_a_tie_as_half():
    assert auc([(0.9, True), (0.5, True), (0.5, False), (0.1, False)]) == [3.5 / 4]


def test_the_list_loss_has_the_gradient_that_it_claims():
    starts, targets = np.array([0, 3]), np.array([1, 0, 0, 0.5, 0.5, 0, 0])
    scores = np.random.default_rng(0).normal(size=7)
    numeric = approx_fprime(scores, lambda s: list_loss(s, starts, targets)[0])
    assert list_loss(scores, starts, targets)[1] == approx(numeric, abs=1e-5)


def test_the_hidden_layer_learns_what_a_line_cannot():
    values = np.random.default_rng(0).normal(size=(400, 2))
    labels = (values.prod(1) > 0).astype(float)

    def loss(outputs):
        value, slope = log_loss(outputs[:, 0], labels, np.full(400, 1 / 400))
        return value, slope[:, None]

    stage = fit(["a", "b"], values, loss, Shape(hidden=8))
    assert ((predict(stage, values)[:, 0] > 0) == labels).mean() > 0.95
