import random
from datetime import UTC, datetime, timedelta

import pytest

from inboxrank.evaluation.papers import pep
from inboxrank.evaluation.papers.statistics import signed_rank_p, verdict
from inboxrank.models.mail.decoding import validate
from inboxrank.models.settings import Settings

ME = "me@corp.example"
START = datetime(2025, 1, 6, tzinfo=UTC)


def labelled_teams(messages=300):
    """Only the sender's team tells the level, and only a few unlabelled messages show the teams."""
    rng = random.Random(0)
    teams = {level: [f"p{level}{k}@corp.example" for k in range(60)] for level in (1, 3, 5)}
    fields = [
        {"type": "received", "id": f"<team{level}>", "from": team[0], "to": [ME, *team[1:]]}
        for level, team in teams.items()
    ]
    for k in range(messages):
        level = rng.choice(list(teams))
        sender = rng.choice(teams[level])
        fields.append({"type": "received", "id": f"<{k}>", "from": sender, "to": [ME]})
        fields.append({"type": "label", "id": f"<{k}>", "level": level})
    fields.append({"type": "received", "id": "<last>", "from": "late@corp.example", "to": [ME]})
    return [
        validate(each | {"user": ME, "time": START + timedelta(minutes=k)})
        for k, each in enumerate(fields)
    ]


def test_the_split_is_in_time_and_the_network_ends_there():
    split = pep.split_in_time(ME, labelled_teams(), Settings())
    assert (len(split.training), len(split.test)) == (210, 90)
    assert max(e.time for e in split.training) < min(e.time for e in split.test)
    assert "late@corp.example" not in split.network.addresses


def test_social_features_win_where_teams_set_the_level(monkeypatch):
    monkeypatch.setattr(pep, "LABEL_COUNTS", (30,))
    section = pep.pep_section({ME: labelled_teams()}, Settings())
    micro, macro, _, against_basic, _ = section.tables
    ((_, basic, social, constant),) = micro.rows
    assert social < 0.1
    assert min(basic, constant) > 1
    assert macro.rows == micro.rows
    assert against_basic.rows[0][1] < 0.001


def test_a_claim_needs_a_significant_difference():
    p = signed_rank_p([-1, -2, -3, -4, -5, -6, 0])
    assert p == pytest.approx(2 / 2**6)
    assert verdict(1, 2, p) == "holds"
    assert verdict(2, 1, p) == "the opposite holds"
    assert verdict(1, 2, signed_rank_p([0, 0])) == "no clear difference"
