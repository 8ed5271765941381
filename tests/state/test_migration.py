"""What the first release stored opens whole, and can be worked on."""

import pytest
import redis
from msgspec import msgpack

from inboxrank.models.inbox.people import NAMES
from inboxrank.models.learning.history import rating_of
from inboxrank.models.mail.decoding import decode
from inboxrank.models.mail.words import digest
from inboxrank.models.mailbox import Mailbox
from inboxrank.models.settings import Settings
from inboxrank.models.tables.pages import Pages
from inboxrank.models.tables.table import Table
from inboxrank.state.codec import FORMAT
from inboxrank.state.migrations.format_1 import migrate
from inboxrank.state.migrations.format_1_rows import Tables
from inboxrank.streams.connection import Connection
from inboxrank.streams.trainer.service import refresh
from inboxrank.streams.verdicts import verdict_of
from inboxrank.streams.worker.one_by_one import DAMAGED
from tests.service.mail import event, ids, listed, received
from tests.service.systems import InProcess

from . import format_1 as old
from .format_1 import DAY, NOW, USER, action, answer, mail

TRIAGE = old.fixture("triage")


@pytest.fixture
def server(services):
    with redis.Redis.from_url(services.redis) as client:
        yield client


@pytest.fixture
def system(services, server, prefix):
    old.restore(server, prefix, TRIAGE)
    connection = Connection(redis=services.redis, prefix=prefix)
    with InProcess(connection, Settings(top=1_000), cache_mb=0) as running:
        yield running


def items(system, *events):
    system.feed(*events)
    assert not system.dead
    return {one["id"].strip("<>@x"): one for one in listed(system.load(USER), 1_000)["items"]}


def test_an_office_mailbox_opens_and_goes_on(system, server, prefix):
    stored = old.fixture("office")
    old.restore(server, prefix, stored)
    user = stored["user"]
    box = system.load(user)
    assert stored["facts"].items() <= box.status().model_dump().items()
    assert sorted(item.id for item in box.ranking(1_000).items) == stored["waiting"]
    system.feed(received(1, user, minute=11 * DAY))
    assert system.lists()[user]["sequence"] == stored["facts"]["sequence"] + 1
    assert "<1@x>" in ids(system.lists()[user])


def test_tables_that_were_full_lose_no_row():
    first = Tables(TRIAGE["log"])
    contact, example = (next(iter(first.rows(name).values())) for name in ("contacts", "examples"))
    people = [f"p{number}@far{number}.example" for number in range(3_900)]
    patch = {
        "head": msgpack.decode(TRIAGE["log"][-1])["head"],
        "contacts": dict.fromkeys(people, contact),
        "examples": {digest(person): example for person in people[:1_400]},
        "named": {digest(person): person for person in people},
    }
    log = [*TRIAGE["log"], msgpack.encode(patch)]
    box = Mailbox(USER, Settings(), Pages(migrate(USER, log, None, Settings())))
    assert len(box.examples()) == len(Tables(log).rows("examples")) > 1_400
    assert all(box.history.contact(person).received for person in people)
    assert len(dict(Table(NAMES, box.pages).items())) == len(Tables(log).rows("named"))


def test_the_list_and_the_status_are_as_they_were(system):
    box, before = system.load(USER), TRIAGE["status"]["user"]
    fields = ("id", "kind", "contact", "subject", "time")
    ours, theirs = (
        sorted([item[name] for name in fields] for item in ranking["items"])
        for ranking in (listed(box, 1_000), TRIAGE["ranking"])
    )
    assert ours == theirs
    # Two spellings of a Gmail address are now one contact.
    before = before | {"contacts": before["contacts"] - 1, "edges": before["edges"] - 2}
    before["rules"] = {old.BOSS: "vip", "@junk.example": "mute", old.UNDOTTED: "vip"}
    assert box.status().model_dump(mode="json") == before
    found = items(system)
    assert all(found[name]["pinned"] for name in ("starred", "second", "vip", "dotted"))
    assert (found["rated"]["rating"], found["middling"]["rating"]) == (5, 3)
    assert (found["plain"]["need"], found["second"]["need"]) == ("answer", "answer")


def test_reading_changes_nothing_and_the_first_event_moves_all(system, server, prefix):
    before = listed(system.load(USER))
    assert system.run(system.store.headers([USER]))[0].clock == system.load(USER).clock
    system.run(verdict_of(system.store, Settings(), decode(mail("new", NOW, old.EAGER))))
    assert old.dump(server, prefix, USER).items() <= TRIAGE.items()
    system.feed(event("tick", USER, 0))
    after = old.dump(server, prefix, USER)
    assert (after["head"][b"format"], after["log"], after["model"]) == (b"%d" % FORMAT, [], {})
    assert listed(system.load(USER)) == before


def test_every_earlier_event_is_a_repeat(system):
    before = items(system)
    assert items(system, *old.history(), *old.triage()) == before
    assert system.load(USER).sequence == TRIAGE["ranking"]["sequence"]


def test_a_snooze_ends_and_a_follow_up_falls_due(system):
    assert not {"snoozed", "not-due"} & items(system).keys()
    later = items(system, event("tick", USER, NOW + 2 * DAY + 1))
    assert later["snoozed"]["reasons"][0] == "Back from a snooze"
    assert later["not-due"]["kind"] == "follow_up"


def test_answers_close_items_by_header_and_by_subject(system):
    before = items(system).keys()
    after = items(
        system,
        answer("plain", NOW, "plain@corp.example"),
        answer("dotted", NOW, old.UNDOTTED),
        answer("vip", NOW, old.BOSS).replace(b"in_reply_to", b"ref"),
        mail("quote", NOW, "raj@corp.example", subject="Re: Quote", body="Yes, it is attached."),
    )
    assert before - after.keys() == {"plain", "dotted", "vip", "asked"}
    assert system.load(USER).status().answers == TRIAGE["status"]["user"]["answers"] + 3


def test_stars_snoozes_ratings_and_rules_can_be_undone(system):
    found = items(
        system,
        action("starred", NOW, "unstarred"),
        action("snoozed", NOW, "restored"),
        action("rated", NOW, "unrated"),
        action("middling", NOW, "unrated"),
        action("plain", NOW, "done"),
        action("plain", NOW + 1, "restored"),
        event("rule", USER, NOW, sender=old.DOTTED, rule="none"),
        event("rule", USER, NOW, sender="@junk.example", rule="none"),
    )
    history = system.load(USER).history
    for name in ("starred", "snoozed", "rated", "middling", "plain", "dotted", "muted"):
        assert (found[name]["pinned"], found[name]["rating"]) == (False, None), name
        assert rating_of(history.contact(found[name]["contact"])) == 0, name


def test_an_action_on_an_earlier_waiting_message_reaches_the_item(system):
    assert not items(system, action("first", NOW, "unstarred"))["second"]["pinned"]


def test_held_actions_and_answers_meet_their_messages(system):
    names = ("late-starred", "late-done", "late-answered")
    found = items(system, *(mail(name, 29 * DAY, "late@corp.example") for name in names))
    assert [name for name in names if name in found] == ["late-starred"]
    assert found["late-starred"]["pinned"]


def test_the_profile_the_people_and_the_graph_carry_over(system):
    box = system.load(USER)
    people, network = box.people, box.network()
    assert people.person(old.NEW_ADDRESS) == old.OLD_ADDRESS
    assert people.person("ana@corp.example") == people.me
    assert (people.zone.key, people.job_level(old.BOSS)) == ("Europe/Lisbon", 0)
    jo = box.history.contact(old.UNDOTTED)
    assert (jo.received, jo.sent, jo.answers) == (4, 3, 3)
    named = [[network.addresses[n] for n in ends] for ends in (network.source, network.target)]
    edges = dict(zip(zip(*named, strict=True), network.count.tolist(), strict=True))
    assert (edges[old.EAGER, old.BOSS], edges[people.me, old.EAGER]) == (28, 28)
    assert edges[old.UNDOTTED, people.me] == 4


def test_senders_and_words_are_still_known(system):
    def chance(sender, body="Noted."):
        message = decode(mail("new", NOW, sender, body=body))
        return system.run(verdict_of(system.store, Settings(), message)).probability

    stranger = "new@else.example"
    assert chance(old.EAGER) > 2 * chance(stranger) > 4 * chance(old.DULL)
    assert chance(stranger, old.WANTED) > chance(stranger, old.UNWANTED)
    found = items(system, mail("new", NOW, old.DULL, body=old.UNWANTED))
    assert {"Like mail that you rated 1 of 5"} < set(found["new"]["reasons"])
    assert any("none of the last 10" in reason for reason in found["new"]["reasons"])


def test_the_trainer_can_come_before_the_worker(system):
    held = []

    class Trainers:
        async def inject(self, events):
            held.extend(one for one, _ in events)

    assert system.run(refresh(USER, Settings(), system.store, Trainers())) == "trained"
    system.feed(*held)
    model = system.load(USER).model
    assert (model.version, model.labels) == (TRIAGE["status"]["user"]["model_version"] + 1, 8)


def test_damaged_state_is_left_as_it_is_until_a_forget(system, server, prefix):
    server.rpush(f"{prefix}:{{{USER}}}:log", b"junk")
    system.feed(mail("new", NOW, old.EAGER))
    assert [reason for _, reason in system.dead] == [DAMAGED]
    assert old.dump(server, prefix, USER)["log"] == [*TRIAGE["log"], b"junk"]
    system.feed(event("forget", USER))
    assert not any(USER in name for name in system.stored())
