"""A result depends on the events and their order, and on nothing else."""

from datetime import timedelta

import msgspec
from hypothesis import given, settings
from hypothesis import strategies as st

from inboxrank.models.contract.events import InvalidEvent, encode
from inboxrank.models.mail.decoding import decode, validate
from inboxrank.models.mailbox import Mailbox
from inboxrank.models.settings import Settings
from inboxrank.models.tables.pages import Pages
from inboxrank.sources.company.story import company
from tests.core.inbox import (
    ANA,
    ASKS,
    KIM,
    LEE,
    NOW,
    PROMISES,
    RAJ,
    RANKERS,
    START,
    THANKS,
    Inbox,
    stored,
    stored_text,
)

people = st.sampled_from([ANA, RAJ, LEE, KIM, "Jo Smith <jo@else.example>", "x"])
ids = st.integers(0, 12).map("<{}@x>".format)
messages = st.fixed_dictionaries(
    {
        "type": st.sampled_from(["received", "sent"]),
        "id": ids,
        "from": people,
        "to": st.lists(people, max_size=3),
        "subject": st.sampled_from(["", "Re:", "Plan", "Re: Plan", "Fw: Plan"]) | st.text(),
        "body": st.sampled_from(["", THANKS, ASKS, PROMISES]) | st.text(),
        "in_reply_to": st.none() | ids,
    }
)
actions = ["opened", "starred", "unstarred", "archived", "deleted", "spam", "done", "snoozed"]
actions += ["restored", "dismissed", "unrated"]
others = st.one_of(
    st.builds(dict, type=st.just("action"), id=ids, action=st.sampled_from(actions)),
    st.builds(dict, type=st.just("label"), id=ids, level=st.integers(1, 5)),
    st.builds(dict, type=st.just("rule"), sender=st.just(RAJ), rule=st.just("vip")),
    st.builds(dict, type=st.just("profile"), aliases=st.lists(people, max_size=1)),
    st.just({"type": "profile", "timezone": "Asia/Tokyo"}),
    st.just({"type": "tick"}),
)
hours = st.sampled_from([0, 0.1, 1, 5, 30, 100, -3, -200, 10_000])
steps = st.lists(st.tuples(messages | messages | others, hours, st.integers(0, 3)), max_size=40)


def check(events, choices, ranker):
    """One mailbox stays in memory. The other is saved, reloaded, asked and sent repeats."""
    steady, shaken = (Mailbox(ANA, Settings(ranker=ranker)) for _ in range(2))
    for index, (event, choice) in enumerate(zip(events, choices, strict=True)):
        assert steady.apply(event, NOW) == shaken.apply(event, NOW)
        if choice == 1:
            shaken = Mailbox(ANA, shaken.settings, Pages(stored(shaken)))
        elif choice == 2:
            shaken.export()
            if event.type == "received":
                shaken.verdict(event)
        elif choice == 3 and events[index // 2].type != "tick":
            assert not shaken.apply(events[index // 2], NOW)
    assert stored(shaken) == stored(steady)
    assert shaken.ranking() == steady.ranking()


@settings(derandomize=True, deadline=None, max_examples=150)
@given(steps, st.sampled_from(RANKERS))
def test_saves_loads_repeats_and_asking_change_nothing(steps, ranker):
    time, events = START, []
    for fields, hours, _ in steps:
        time += timedelta(hours=hours)
        events.append(validate({"user": ANA, "time": time, "until": time + timedelta(2), **fields}))
    check(events, [choice for *_, choice in steps], ranker)


def test_the_same_on_a_company_s_mail():
    events = [event for event in company(days=40) if event.user == ANA]
    check(events, [index % 4 if index % 7 == 0 else 0 for index in range(len(events))], "adaptive")


def test_no_body_text_is_stored():
    inbox = Inbox()
    inbox.reply(inbox.receive(body="Zanzibar, the password is xylophone"), body="Quixotic")
    state = stored_text(inbox.box).lower()
    assert RAJ.encode() in state
    assert not any(word in state for word in (b"zanzibar", b"xylophon", b"quixot"))


json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=5,
)
fields = """time user id from to cc subject body in_reply_to references headers raw level action
until sender rule aliases timezone domains job_levels same_person version type kind"""


@settings(derandomize=True, deadline=None, max_examples=500)
@given(messages | others, st.dictionaries(st.sampled_from(fields.split()), json_values, max_size=2))
def test_any_document_is_refused_with_a_reason_or_is_ranked(base, noise):
    document = {"user": ANA, "time": START.isoformat(), **base, **noise}
    try:
        event = decode(msgspec.json.encode(document))
    except InvalidEvent as error:
        assert str(error).partition(":")[0] in fields.split()
        return
    assert decode(encode(event)) == event
    box = Mailbox(event.user, Settings())
    assert box.apply(event, NOW) == (box.ranking().sequence == 1)
