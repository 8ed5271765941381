"""`evaluate` and `train-prior` on invented mail, which shows that they work and nothing more."""

import json
import sys
from dataclasses import replace

import pytest
from click.testing import CliRunner

from inboxrank.cli.main import main
from inboxrank.evaluation import folds
from inboxrank.evaluation.playback import by_user, play
from inboxrank.evaluation.recording import record
from inboxrank.evaluation.study import Study
from inboxrank.evaluation.truth import Truth
from inboxrank.models.contract.events import Message, encode
from inboxrank.models.learning import prior
from inboxrank.models.mailbox import Mailbox
from inboxrank.models.settings import Settings
from inboxrank.sources.company.story import company

EVENTS = list(company(users=4, days=16))
MAILBOXES = by_user(EVENTS)


@pytest.fixture
def mail(tmp_path):
    path = tmp_path / "<b>mail.jsonl"
    path.write_bytes(b"\n".join(map(encode, EVENTS)))
    return path


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def test_a_prior_is_rebuilt_exactly_and_holds_no_address(mail, tmp_path):
    paths = [tmp_path / "one.json", tmp_path / "two.json"]
    assert [run("train-prior", mail, "--output", path).exit_code for path in paths] == [0, 0]
    assert paths[0].read_text() == paths[1].read_text()
    assert "@" not in paths[0].read_text()
    assert set(prior.load(str(paths[0])).arrival.inputs) == set(prior.load().arrival.inputs)

    settings = Settings(prior=str(paths[0]))
    assert Study({"mail": MAILBOXES}, settings, False, print).retrains
    assert not Study({"mail": MAILBOXES}, replace(settings, prior=None), False, print).retrains


def test_the_report_has_every_ranker_and_needs_nothing_else(mail, tmp_path):
    assert run("evaluate", mail, "--retrain", "--output", tmp_path).exit_code == 0
    sections = json.loads((tmp_path / "report.json").read_text())["sections"]
    mrr = {row[0]: row[1] for row in sections[0]["tables"][0]["rows"]}
    names = "adaptive,mosr,svm,newest first,random,Nextcloud,MS-LR,MS-ADA,Gmail"
    assert list(mrr) == names.split(",")
    assert mrr["adaptive"] > mrr["random"]
    assert "Ablation" in [section["title"] for section in sections]
    page = (tmp_path / "report.html").read_text()
    assert "data:image/svg" in page and "&lt;b&gt;mail" in page and '"http' not in page


def test_without_matplotlib_the_report_has_no_charts_and_one_line_says_why(
    mail, tmp_path, monkeypatch
):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    mail.write_bytes(b"\n".join(map(encode, EVENTS[:200])))
    result = run("evaluate", mail, "--output", tmp_path)
    assert result.exit_code == 0 and result.stderr.count("[evaluate]") == 1
    page = (tmp_path / "report.html").read_text()
    assert "<table" in page and "<img" not in page


def test_little_mail_gives_a_report_or_one_clear_line(mail, tmp_path):
    mail.write_bytes(b"\n".join(map(encode, EVENTS[:8])))
    assert run("evaluate", mail, "--output", tmp_path).exit_code == 0
    refused = run("train-prior", mail, "--output", tmp_path / "prior.json")
    assert (refused.exit_code, "needs 20 answered" in refused.output) == (1, True)
    assert "not a prior" in run("evaluate", mail, "--prior", mail).output


@pytest.mark.parametrize("users", [4, 2])
def test_no_fold_is_scored_on_mail_that_its_prior_trained_on(users):
    def messages(truths):
        return {(m.user, m.id) for truth in truths for m in truth.mail.values()}

    corpus = folds.split("mail", dict(list(MAILBOXES.items())[:users]))
    for fold in corpus.folds:
        trained = messages(folds.training_mail([corpus], fold))
        assert trained and messages(fold) and trained.isdisjoint(messages(fold))


def test_later_events_change_neither_lists_nor_features():
    def lists(events):
        box = Mailbox(events[0].user, Settings())
        return [box.ranking() for _ in play(box, events, training=True)]

    def features(events):
        arrivals = record(Truth(events), Settings(), training=True).arrivals
        return [values.tolist() for values in arrivals.values()]

    events = next(iter(MAILBOXES.values()))
    first = events[: len(events) // 2]
    assert lists(first) == lists(events)[: len(first)]
    received = sum(isinstance(e, Message) and e.type == "received" for e in first)
    assert features(first) == features(events)[: len(features(first))]
    assert len(features(first)) > received / 2


def test_other_users_mail_changes_no_list(mail, tmp_path):
    def lists(events):
        mail.write_bytes(b"\n".join(map(encode, events)))
        output = tmp_path / "lists.jsonl"
        assert run("replay", mail, "--every-event", "--rankings", output).exit_code == 0
        records = map(json.loads, output.read_text().splitlines())
        return [record for record in records if record["user"] == user]

    user, own = next(iter(MAILBOXES.items()))
    alone = lists(own)
    assert len(alone) == len(own) and alone == lists(EVENTS)
