import json
from dataclasses import asdict, replace
from datetime import UTC, date, datetime, timedelta
from math import isnan, log2, sqrt

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from inboxrank.evaluation.papers import sections
from inboxrank.evaluation.papers.days import record_days
from inboxrank.evaluation.papers.periods import ENRON, periods_of
from inboxrank.evaluation.papers.scoring import UNSORTED, controls, forecasts, score
from inboxrank.evaluation.papers.stationarity import tau
from inboxrank.evaluation.papers.trial import Trial
from inboxrank.evaluation.playback import by_user, play
from inboxrank.models.mail.decoding import validate
from inboxrank.models.mailbox import Mailbox
from inboxrank.models.rankers.mosr import experts
from inboxrank.models.settings import Settings
from inboxrank.sources.company.story import company

ME = "me@corp.example"
SETTINGS = Settings()


def message(hour, sender, recipient):
    return validate(
        {
            "type": "sent" if sender == "me" else "received",
            "user": ME,
            "time": datetime(2025, 1, 6, tzinfo=UTC) + timedelta(hours=hour),
            "id": f"<{hour}@corp.example>",
            "from": f"{sender}@corp.example",
            "to": [f"{recipient}@corp.example"],
        }
    )


MORNING = [message(hour, name, "me") for hour, name in enumerate(["ann", "bob", "cy"], 1)]
ONE_DAY = [*MORNING, message(9, "me", "ann"), message(10, "dee", "me"), message(11, "me", "dee")]


@pytest.fixture(scope="module")
def around_the_scandal():
    """Invented mail whose middle is the day on which EnronB's test starts."""
    events = list(company(users=3, days=30))
    shift = datetime(2001, 8, 15, tzinfo=UTC) - events[-1].time
    return by_user(event.model_copy(update={"time": event.time + shift}) for event in events)


def test_a_day_is_scored_as_worked_out_by_hand():
    (day,) = record_days(ME, ONE_DAY, SETTINGS)
    assert day.date == date(2025, 1, 6)
    assert day.people == ["cy@corp.example", "bob@corp.example", "ann@corp.example"]
    assert day.truth == ["ann@corp.example", "dee@corp.example"]
    result = score(day, forecasts([day], SETTINGS)[0] | controls(day, SETTINGS), delta=10)
    assert result.loss["Timeline"] == pytest.approx(sqrt((3 - 1) ** 2 + 10**2))
    assert result.ndcg["Timeline"] == pytest.approx(1 / log2(4))
    assert result.ndcg["Timeline"] < result.ndcg["Random"] < 1


def test_a_day_with_no_candidates_has_a_loss_and_no_ndcg():
    (day,) = record_days(ME, [message(1, "me", "ann")], SETTINGS)
    result = score(day, forecasts([day], SETTINGS)[0] | controls(day, SETTINGS), delta=10)
    assert set(result.loss.values()) == {10}
    assert all(map(isnan, result.ndcg.values()))


@pytest.mark.parametrize(
    "settings", [SETTINGS, Settings(mosr_lambda=0.5, mosr_distance="shortest-path")]
)
def test_a_sweep_ranks_as_the_core_does_with_those_settings(around_the_scandal, settings):
    user, events = next(iter(around_the_scandal.items()))
    days = record_days(user, events, SETTINGS)
    box, served = Mailbox(user, replace(settings, ranker="mosr")), {}
    for _ in play(box, events):
        if box.mosr.state.written and box.head.day not in served:
            served[box.head.day] = experts.blend(np.array(box.mosr.state.ranks), box.mosr.weights)
    assert box.mosr.weights != experts.EQUAL_WEIGHTS
    for ours, theirs in zip(forecasts(days, settings), served.values(), strict=True):
        assert ours[UNSORTED][0] == pytest.approx(theirs)


@threadpool_limits.wrap(1)
def test_no_ranker_sees_later_mail(around_the_scandal):
    end = datetime(2001, 8, 10, tzinfo=UTC)
    shorter = {u: [e for e in events if e.time < end] for u, events in around_the_scandal.items()}
    early, full = (
        {(s.day.user, s.day.date): s.loss for s in Trial(mail, SETTINGS).scores(ENRON[1])}
        for mail in (shorter, around_the_scandal)
    )
    whole_days = [key for key in early if key[1] < date(2001, 8, 9)]
    assert len(whole_days) > 5
    assert [early[key] for key in whole_days] == [full[key] for key in whole_days]


def test_tau_is_the_squared_change_of_the_correlations():
    rising = np.array([[1.0, 1, 7], [2, 2, 7], [3, 3, 7]])
    assert tau(rising, rising * 5) == pytest.approx(0)
    assert tau(rising, rising * [1, -1, 1]) == pytest.approx(2 * 2**2)


def test_the_papers_dates_are_used_where_the_mail_covers_them(around_the_scandal):
    assert periods_of(Trial(around_the_scandal, SETTINGS).days) == [ENRON[1]]
    found = sections(around_the_scandal, SETTINGS)
    assert "Skipped EnronA" in found[0].text
    rankers = {row[0] for row in found[0].tables[0].rows}
    assert {"MOSR", "Random", "OWA 1", "Timeline", "MS-LR", "MS-ADA"} <= rankers
    assert all(section.tables for section in found[:4])
    json.dumps([asdict(section) for section in found], allow_nan=False)


@pytest.mark.parametrize("events", [None, MORNING, ONE_DAY, ONE_DAY[3:4]])
def test_tiny_mail_gives_notes_and_no_error(events):
    found = sections({ME: events} if events else {}, SETTINGS)
    assert "Skipped" in found[0].text
    assert "Skipped" in found[-1].text
    json.dumps([asdict(section) for section in found], allow_nan=False)
