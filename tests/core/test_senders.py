"""Rules, pitches, lookalikes, claimed addresses and floods."""

import pytest

from inboxrank.models.graph import edges
from inboxrank.models.inbox import items
from inboxrank.models.learning.history import CONTACTS
from tests.core.inbox import ANA, ASKS, KIM, NEWS, RAJ, Inbox

DANA = "Dana Wolfe <dana@wolfebooks.example>"
PITCH = (
    "I help companies like yours generate more qualified leads with our outreach platform. "
    "Would you be open to a quick 15-minute call next week?"
)
FAILED = {"Authentication-Results": "mx.corp.example; dmarc=fail header.from=wolfebooks.example"}


@pytest.fixture
def inbox():
    inbox = Inbox()
    inbox.work(3, answers=[DANA], body=ASKS)
    inbox.event("rule", sender="dana@wolfebooks.example", rule="vip")
    return inbox


def test_a_rule_survives_a_merging_and_can_be_removed_by_either_address(inbox):
    id_ = inbox.receive(DANA)
    inbox.event("profile", same_person={"dana@wolfebooks.example": "d@home.example"})
    assert inbox.item(id_).pinned and inbox.item(inbox.receive("d@home.example")).pinned
    inbox.event("rule", sender="d@home.example", rule="none")
    assert not inbox.item(id_).pinned and inbox.box.status().rules == {}


def test_a_domains_rule_covers_its_subdomains_and_no_others(inbox):
    inbox.event("rule", sender="@shop.example", rule="mute")
    inbox.receive("news@mail.shop.example")
    assert inbox.listed() == [] and [inbox.receive("jo@workshop.example")] == inbox.listed()


@pytest.mark.parametrize(
    ("sender", "headers"),
    [
        ("Dana Wolfe <dana@wolfebocks.example>", {}),
        ("Dana Wolfe <dana@wolfe-books.example>", {}),
        ("Dana Wolfe <dana@wolfebooks-billing.example>", {}),
        ('"Wolfe, Dana" <dana@c0rp.example>', {}),
        (DANA, FAILED),
    ],
)
def test_a_lookalike_sinks_says_why_and_inherits_nothing(inbox, sender, headers):
    question = inbox.send(DANA, body=ASKS)
    note = inbox.receive(KIM, body=NEWS)
    fake = inbox.item(inbox.answer(question, sender, body=ASKS, headers=headers))
    assert (fake.category, fake.need, fake.pinned) == ("suspect", None, False)
    assert "dana@wolfebooks.example" in fake.reasons[0]
    assert inbox.listed() == [note, fake.id]
    inbox.wait(days=1)
    assert question in inbox.listed("follow_up")


@pytest.mark.parametrize("sender", ["Dana Wolfe <dana@gmail.com>", "Jo Roe <jo@wolfebook.example>"])
def test_a_name_or_a_domain_alone_is_not_suspect(inbox, sender):
    assert inbox.item(inbox.receive(sender, body=ASKS)).category == "person"


def test_a_form_gives_its_author_no_contacts_standing(inbox):
    request = inbox.receive(DANA, body=ASKS)
    form = inbox.receive("noreply@corp.example", "Contact form", reply_to=[DANA], body=ASKS)
    assert inbox.item(form).contact == "dana@wolfebooks.example"
    assert [(item.id, item.pinned) for item in inbox.items()] == [(request, True), (form, False)]


def test_a_pitch_and_its_sequel_sink_but_a_customers_chaser_does_not(inbox):
    customer = inbox.receive(
        "jo@home.example", body="I would like to order 40 chairs. What do they cost?"
    )
    chaser = inbox.answer(customer, "jo@home.example", body="Just following up. Any news on this?")
    pitch = inbox.receive("max@leads.example", body=PITCH)
    sequel = inbox.answer(pitch, "max@leads.example", body="Any thoughts on this?")
    assert inbox.listed() == [chaser, sequel] and list(inbox.needs()) == [chaser]
    assert inbox.item(sequel).category == "cold"


@pytest.mark.parametrize("sender", ["flood@far.example", "p{}@far.example", "p@far{}.example"])
@pytest.mark.parametrize("subject", [None, "Sign the petition"])
def test_a_flood_displaces_only_itself(inbox, monkeypatch, sender, subject):
    monkeypatch.setattr(items, "MAX_OPEN", 40)
    monkeypatch.setattr(edges, "MAX_NODES", 50)
    monkeypatch.setattr(CONTACTS, "rows_in_page", 4)
    monkeypatch.setattr(CONTACTS, "most", 4)
    wanted = [inbox.receive(one, body=NEWS) for one in (DANA, DANA, RAJ, "jo@home.example")]
    inbox.wait(days=1)
    for number in range(400):
        inbox.receive(sender.format(number), subject, to=[ANA, f"q{number}@far.example"], body=ASKS)
    assert set(wanted) <= set(inbox.listed()) and len(inbox.box.items) < 50
    assert len(inbox.box.network().addresses) <= 50
    assert "dana@wolfebooks.example" in inbox.box.network().addresses
    assert inbox.box.history.contact("dana@wolfebooks.example").sent == 3
    inbox.act(wanted[0], "done")
    assert wanted[0] not in inbox.listed()
