import random
import subprocess
import sys

import msgspec
import numpy as np
import pytest

from inboxrank.models.learning.pep import social, training, tuning
from inboxrank.models.learning.pep.contacts import contact_records
from inboxrank.models.learning.pep.model import NO_SIGNALS, SIGNALS, Model
from inboxrank.models.learning.pep.training import train
from inboxrank.models.tables.rows import Example
from tests.pep.networks import address, mail, network_of, team_edges, tokens

BOARD, SALES, SOCIAL = [1, 2, 3, 4, 5], [6, 7, 8, 9, 10], [11, 12, 13, 14, 15]
EDGES = [*team_edges(BOARD, SALES, SOCIAL), (0, 1), (0, 6), (6, 11)]
NETWORK = network_of(EDGES)
LABELS = mail(BOARD[:-1], 5, 12) + mail(SALES[:-1], 3, 12) + mail(SOCIAL[:-1], 1, 12)
DERIVED = mail(BOARD, 4, 30, explicit=False) + mail(SALES, 2, 60, explicit=False)


def levels(model, sender):
    """The levels of twenty new messages from a sender."""
    rng = random.Random(sender)
    return {model.level(address(sender), tokens(rng, sender)) for _ in range(20)}


def calls(monkeypatch, module, name):
    seen, real = [], getattr(module, name)
    monkeypatch.setattr(module, name, lambda *args: seen.append(args) or real(*args))
    return seen


@pytest.mark.parametrize("ignored", [0, 1_400])
def test_an_unlabelled_member_gets_the_level_of_the_team(ignored):
    derived = mail(BOARD + SALES + SOCIAL, 2, ignored, explicit=False)
    model = train(NETWORK, LABELS + derived, None, 9.0)
    assert [levels(model, team[-1]) for team in (BOARD, SALES, SOCIAL)] == [{5}, {3}, {1}]
    assert (model.version, model.trained_at, model.labels) == (1, 9.0, 36)


def test_a_few_labels_leave_the_derived_levels_of_other_teams_alone():
    derived = mail(BOARD + SALES, 2, 600, explicit=False) + mail(SOCIAL, 4, 50, explicit=False)
    model = train(NETWORK, derived + mail(BOARD[:2], 5, 4), None, 0)
    assert [levels(model, team[-1]) for team in (BOARD, SALES, SOCIAL)] == [{5}, {2}, {4}]


@pytest.mark.parametrize(
    "examples",
    [[], mail(BOARD, 5, 50), mail(BOARD, 5, 1) + mail(SALES, 1, 1), mail(BOARD, 0, 50, False)],
    ids=["nothing", "one class", "too few", "unlabelled"],
)
def test_without_enough_to_learn_there_is_no_level(examples):
    model = train(NETWORK, examples, train(NETWORK, LABELS, None, 0), 1)
    assert levels(model, 1) == {None}
    assert np.isfinite(model.signals(address(1))).all()


def test_an_owner_with_no_contacts_can_be_trained():
    model = train(network_of([]), [], None, 0)
    assert model.signals("new@else.example") == pytest.approx(NO_SIGNALS, abs=1e-3)


def test_words_decide_when_the_senders_have_left_the_network():
    urgent, offer = (np.array(words, "<u2").tobytes() for words in ([7, 8], [9, 16_383]))
    examples = [
        Example(address(k), k, *pair, True)
        for k in range(50, 60)
        for pair in [(urgent, 5), (offer, 1)]
    ]
    model = train(network_of([]), examples, None, 0)
    assert [model.level("new@else.example", words) for words in (urgent, offer)] == [5, 1]
    assert model.level("new@else.example", b"") in (1, 5)


def test_a_stranger_has_the_median_cluster_and_the_mean_lspr():
    model = train(NETWORK, LABELS, None, 0)
    stranger = dict(zip(SIGNALS, model.signals("new@else.example"), strict=True))
    assert stranger["cluster_level"] == pytest.approx(3)
    mean = np.mean([record.lspr for record in contact_records("me@x", NETWORK, model)], axis=0)
    assert list(stranger.values())[-5:] == pytest.approx(mean, abs=1e-3)


def test_a_stored_model_is_the_same_model_and_training_repeats():
    model = train(NETWORK, LABELS, None, 0)
    stored = msgspec.msgpack.encode(model)
    assert levels(msgspec.msgpack.decode(stored, type=Model), 5) == levels(model, 5)
    assert msgspec.msgpack.encode(train(NETWORK, LABELS, None, 0)) == stored
    train(NETWORK, DERIVED, model, 1)
    assert msgspec.msgpack.encode(model) == stored


def test_only_what_changed_is_computed_again(monkeypatch):
    model = train(NETWORK, DERIVED, None, 0)
    measured = calls(monkeypatch, social, "measure_structure")
    fitted = calls(monkeypatch, training, "fit")
    assert train(NETWORK, DERIVED, model, 1).version == 2

    busier = train(network_of(EDGES + [(1, 2)] * 9), DERIVED, model, 1)
    assert busier.signals(address(2))[3] > model.signals(address(2))[3]
    one_more = train(NETWORK, DERIVED + mail(SOCIAL, 5, 1, False, start=99), model, 1)
    assert one_more.signals(address(12))[-1] > model.signals(address(12))[-1]
    assert (len(measured), len(fitted)) == (0, 0)

    train(NETWORK, DERIVED + mail(SOCIAL, 5, 1, start=99), model, 1)
    train(NETWORK, DERIVED + mail(SOCIAL, 5, 60, False, start=99), model, 1)
    assert (len(measured), len(fitted)) == (0, 2)


def test_weights_follow_their_clusters_without_a_new_fit(monkeypatch):
    model = train(NETWORK, DERIVED, None, 0)
    fitted = calls(monkeypatch, training, "fit")
    # The first of the board leaves, which renumbers every cluster, and someone joins.
    network = network_of([(1, 0), *team_edges([*BOARD[1:], 16], SALES, SOCIAL)])
    model = train(network, DERIVED, model, 1)
    assert (levels(model, 16), levels(model, 7), fitted) == ({4}, {2}, [])


def test_tuning_waits_for_the_labels_to_double(monkeypatch):
    tuned = calls(monkeypatch, training, "tune")
    model = train(NETWORK, LABELS, None, 0)
    model = train(NETWORK, LABELS + mail(BOARD, 5, 10, start=50), model, 1)
    assert len(tuned) == 1
    train(NETWORK, LABELS + mail(BOARD, 5, 40, start=50), model, 2)
    assert len(tuned) == 2


def test_tuning_hides_the_held_out_labels_from_lspr(monkeypatch):
    spread = calls(monkeypatch, social.Social, "lspr")
    scored = calls(monkeypatch, tuning, "held_out_errors")
    train(NETWORK, LABELS, None, 0)
    assert scored
    for (_, seen, _), (_, sample, kept, held, _) in zip(spread[:-1], scored, strict=True):
        assert seen.sender.tolist() == sample.sender[kept].tolist()
        assert not set(kept) & set(held)


def test_tuning_leaves_a_c_that_cannot_fit(monkeypatch):
    tuned = calls(monkeypatch, training, "tune")
    train(NETWORK, mail(BOARD, 5, 6) + mail(SALES, 2, 60), None, 0)
    assert tuning.tune(*tuned[0], c_values=(0.001, 1.0))[0] == 1.0


def test_a_worker_can_use_a_model_without_the_training_libraries():
    check = (
        "import sys, inboxrank.models.learning.pep.model;"
        "print(sorted({'sklearn', 'scipy', 'networkx', 'rustworkx'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", check], text=True).strip() == "[]"
