"""One suite for every way to run: embedded, on Kafka and Redis, and on a Redis Cluster."""

import base64
import uuid

import pytest

from inboxrank.models.contract.events import MAX_EVENT_BYTES, MAX_RECIPIENTS
from inboxrank.streams.connection import Connection
from tests.core.inbox import stored, stored_text

from .mail import (
    RAJ,
    assert_as_a_clean_run,
    at,
    clean_run,
    event,
    ids,
    listed,
    office,
    received,
    sent,
)
from .systems import Deployed, InProcess, until

WAYS = ["embedded", "redis", "cluster"]
DAY = 24 * 60
off_the_cluster = pytest.mark.parametrize("running", WAYS[:2], indirect=True)


def connect(request):
    services = request.getfixturevalue("services")
    url = (
        request.getfixturevalue("cluster")[0].url if request.param == "cluster" else services.redis
    )
    return Connection(services.broker, url, f"test-{uuid.uuid4().hex[:12]}", partitions=4)


@pytest.fixture(scope="module", params=WAYS)
def running(request, tmp_path_factory):
    """With ticks and training. Each test has users of its own."""
    if request.param == "embedded":
        with InProcess(ticks=True, training=True) as system:
            yield system
    else:
        with Deployed(connect(request), tmp_path_factory.mktemp("behaviour")) as system:
            system.worker("--ticks")
            yield system


@pytest.fixture
def user():
    return f"{uuid.uuid4().hex[:8]}@corp.example"


def test_the_demo_gives_the_same_lists_embedded_and_on_kafka_and_twice_changes_nothing(deploy):
    """With no ticks and no training, whose timing varies."""
    demo, deployed = office(days=60), deploy()
    deployed.worker()
    deployed.publish([*demo, *demo[::7]])
    with InProcess() as embedded:
        embedded.feed(*demo)
        deployed.settle()
        assert deployed.lists() == embedded.lists()
    assert_as_a_clean_run(deployed, demo)
    for user, ranking in deployed.lists().items():
        sequences = [one["sequence"] for one in deployed.history(user)]
        assert ranking["items"] and sequences == sorted(sequences)


def test_mail_is_listed_until_it_is_answered(running, user):
    running.feed(received(1, user), received(2, user, sender="eve@corp.example"))
    assert ids(running.lists()[user]) == {"<1@x>", "<2@x>"}
    running.feed(sent(3, user, in_reply_to="<1@x>", subject="Re: Topic 1", body="Done."))
    assert ids(running.lists()[user]) == {"<2@x>"}
    assert running.lists()[user]["last_event_id"] == "<3@x>"


def test_actions_and_rules_take_effect(running, user):
    senders = ["a@corp.example", "b@corp.example", "c@far.example", "d@corp.example"]
    running.feed(
        *(received(n, user, sender=sender) for n, sender in enumerate(senders)),
        event("action", user, 5, id="<1@x>", action="done"),
        event("rule", user, 6, sender="@far.example", rule="mute"),
        event("rule", user, 7, sender=senders[0], rule="vip"),
    )
    assert [item["id"] for item in running.lists()[user]["items"]] == ["<0@x>", "<3@x>"]


def test_a_repeat_publishes_the_same_list_again(running, user):
    running.feed(received(1, user))
    running.feed(received(1, user))
    first, second = running.history(user)
    assert first == second


def test_late_disordered_and_far_future_events_leave_the_clock_and_the_list(running, user):
    century = 100 * 365 * DAY
    events = [received(n, user, minute) for n, minute in enumerate([50, 10, century, 30])]
    running.feed(*events)
    assert ids(running.lists()[user]) >= {"<0@x>", "<1@x>", "<3@x>"}
    assert running.lists()[user]["as_of"] == at(50).replace("+00:00", "Z")
    assert stored(running.load(user)) == stored(clean_run(events)[user])


def test_invalid_events_are_dead_lettered_and_the_rest_go_on(running, user):
    reasons = {
        b"\xff not json": "event:",
        b"": "event:",
        b"[" * 100_000: "event:",
        event("received", user, id="<1@x>"): "from:",
        event("label", user, id="<1@x>", level=9): "level:",
        event("shredded", user): "type:",
        received(1, user, to=["a@b"] * (MAX_RECIPIENTS + 1)): "to:",
    }
    before = len(running.dead)
    running.feed(*reasons, received(2, user))
    dead = {value: reason.split()[0] for value, reason in running.dead[before:]}
    assert dead == reasons
    assert ids(running.lists()[user]) == {"<2@x>"}


@off_the_cluster
def test_a_huge_message_is_ranked_and_one_past_the_limit_is_refused_whole(running, user):
    room = MAX_EVENT_BYTES - len(received(1, user, body=""))
    past = received(2, user, body="x" * (room + 1))
    running.feed(received(1, user, body="x" * room), past, received(3, user))
    assert ids(running.lists()[user]) == {"<1@x>", "<3@x>"}
    value, reason = running.dead.pop()
    assert (len(value), reason) == (len(past), "event: larger than 50,000,000 bytes")


def test_raw_mail_is_ranked_and_its_body_is_not_stored(running, user):
    text = f"From: {RAJ}\nTo: {user}\nMessage-ID: <r@x>\nSubject: Raw\n\nThe zanzibar figures?"
    running.feed(event("received", user, raw=base64.b64encode(text.encode()).decode()))
    assert ids(running.lists()[user]) == {"<r@x>"}
    assert b"zanzibar" not in stored_text(running.load(user))


def test_forget_leaves_no_key_and_the_count_starts_again(running, user):
    running.feed(received(1, user), received(2, user))
    assert any(user in name for name in running.stored())
    running.feed(received(3, user), event("forget", user), event("tick", user, 9))
    assert running.history(user)[-1] is None
    assert not any(user in name for name in running.stored())
    running.feed(received(1, user), received(2, user), event("forget", user, 9), received(1, user))
    tombstone, ranking = running.history(user)[-2:]
    assert (tombstone, ranking["sequence"], ids(ranking)) == (None, 1, {"<1@x>"})


def test_a_repeated_forget_spares_later_mail(running, user):
    running.feed(received(1, user), event("forget", user, 2), received(3, user))
    running.feed(event("forget", user, 2))
    assert ids(running.lists()[user]) == {"<3@x>"}
    assert running.load(user).status().received == 1


def test_an_address_is_only_text_in_a_key(running):
    users = ["}a{b@x.example", "*@x.example", "%2a@x.example", "a}:log@x.example", "é[?]@x.example"]
    running.feed(*(received(n, user) for n, user in enumerate(users)))
    running.feed(event("forget", "*@x.example"))
    kept = {user for user in running.users() if user.endswith("@x.example")}
    assert kept == set(users) - {"*@x.example"}
    assert [running.load(user).status().received for user in kept] == [1] * 4


def test_a_snooze_ends_with_no_new_mail(running, user):
    snooze = event("action", user, 2, id="<1@x>", action="snoozed", until=at(2.02))
    running.feed(received(1, user), snooze)
    until(lambda: running.poll()[user]["sequence"] == 3)
    before, after = running.history(user)[-2:]
    assert (ids(before), ids(after)) == (set(), {"<1@x>"})
    assert after["as_of"].startswith("2025-03-03T09:0")


@off_the_cluster
def test_an_unlabelled_member_of_a_labelled_team_gets_its_level(running, user):
    teams = {
        5: [f"board{n}@corp.example" for n in range(6)],
        1: [f"club{n}@fun.example" for n in range(6)],
    }
    events = []
    for turn in range(48):
        level = (5, 1)[turn % 2]
        team = teams[level]
        sender = team[turn // 2 % 6]
        others = [member for member in team if member != sender]
        events.append(received(turn, user, sender=sender, cc=others))
        if sender != team[-1]:
            events.append(event("label", user, turn, id=f"<{turn}@x>", level=level))
    running.feed(*events, event("tick", user, 2 * DAY))
    if isinstance(running, Deployed):
        trainer = running.start("trainer")
        until(lambda: (model := running.load(user).model) and model.labels == 40)
        running.settle()
        assert trainer.stop() == 0
    running.feed(*(received(90 + n, user, 2 * DAY + 1, team[-1]) for n, team in teams.items()))
    levels = {
        item["id"]: item["level"] for item in running.load(user).ranking(99).model_dump()["items"]
    }
    assert (levels["<95@x>"], levels["<91@x>"]) == (5, 1)
    assert listed(running.load(user)) == running.lists()[user]
