"""What reading does to the lists."""

import base64

import pytest

from tests.core.inbox import ANA, RAJ, Inbox
from tests.mail.messages import multipart

TOM, MIRA = "tom.hale@postbox.example", "mira@studio.example"
ASKS = "Could you send me the price of forty chairs?"


@pytest.fixture
def inbox():
    return Inbox()


def asked(inbox, to=RAJ):
    return inbox.send(to, "Chairs", body=ASKS)


def waiting(inbox):
    inbox.wait(days=4)
    return inbox.listed("follow_up")


@pytest.mark.parametrize("sender", [f"Website <{ANA}>", "no-reply@www.corp.example"])
def test_each_visitor_of_a_form_has_an_item(inbox, sender):
    first, second = (inbox.receive(sender, "Enquiry", body=ASKS, reply_to=[a]) for a in (TOM, MIRA))
    assert {item.id: item.contact for item in inbox.items()} == {first: TOM, second: MIRA}
    inbox.send(MIRA, "Re: Enquiry", in_reply_to=second, body="They are 90 each.")
    assert inbox.listed() == [first]


def test_a_reply_to_earns_no_standing(inbox):
    inbox.work(10, answers=[TOM], body=ASKS)
    claimed = inbox.chance("forms@spam.example", body=ASKS, reply_to=[TOM])
    assert claimed <= inbox.chance("forms@spam.example", body=ASKS, reply_to=[MIRA]) + 0.02
    assert claimed < inbox.chance(TOM, body=ASKS)


def test_a_rewritten_post_is_its_authors(inbox):
    headers = {"List-Id": "<kiln.groups.example>", "Reply-To": TOM}
    post = inbox.receive("Tom via kiln <kiln@groups.example>", body=ASKS, headers=headers)
    assert inbox.item(post).contact == TOM


@pytest.mark.parametrize(
    ("to", "sender", "subject"),
    [
        (RAJ, RAJ, "RE: [EXTERNAL] Chairs"),
        (RAJ, RAJ, "[Extern] AW: Chairs"),
        ("tom.hale@gmail.com", "TomHale@googlemail.com", "SV: Chairs"),
    ],
)
def test_an_answer_without_threading_headers_ends_the_wait(inbox, to, sender, subject):
    asked(inbox, to)
    inbox.receive(sender, subject, body="They are 90 each.")
    assert waiting(inbox) == []


@pytest.mark.parametrize(
    ("sender", "subject", "body"),
    [
        (RAJ, "Automaattinen vastaus: Chairs", "Olen lomalla."),
        (RAJ, "Re: Chairs", "👍\n\nRaj reacted via Gmail"),
        ("no.reply@corp.example", "Re: Chairs", "Your message has reached us."),
        ("<>", "Warning: message delayed", "We will try again."),
    ],
)
def test_automatic_mail_is_neither_an_answer_nor_a_request(inbox, sender, subject, body):
    question = asked(inbox)
    inbox.receive(sender, subject, body=body, in_reply_to=question)
    assert (waiting(inbox), inbox.listed()) == ([question], [])


def test_a_bounce_is_a_task_and_the_follow_up_stays(inbox):
    question = asked(inbox, TOM)
    raw = multipart(
        ("message/delivery-status", f"Final-Recipient: rfc822; {TOM}\nAction: failed"),
        ("message/rfc822", f"Message-ID: {question}\n\n{ASKS}"),
        kind="report",
        headers=f"From: <>\nTo: {ANA}\nMessage-ID: <bounce@mx.example>",
    )
    inbox.event("received", raw=base64.b64encode(raw.encode()).decode())
    assert waiting(inbox) == [question]
    assert [(item.need, item.contact) for item in inbox.items()] == [("task", TOM)]


@pytest.mark.parametrize(
    "address", ["noreply@shop.example", "kiln+unsubscribe@groups.example", "dev-join@lists.example"]
)
def test_mail_to_a_program_is_no_follow_up(inbox, address):
    asked(inbox, address)
    assert waiting(inbox) == []


def test_an_invitation_waits_until_it_is_answered_or_cancelled(inbox):
    when = "@ Tue Mar 11, 2025 1pm - 2pm (GMT)"
    invitations = {inbox.receive(RAJ, f"Invitation: {title} {when}") for title in ("Stock", "Fair")}
    assert set(inbox.listed()) == invitations
    inbox.send(RAJ, "Zugesagt: Stock")
    inbox.receive(RAJ, f"Canceled event: Fair {when}")
    assert not [item for item in inbox.items() if item.need]
    assert waiting(inbox) == []


@pytest.mark.parametrize(
    "ending",
    [
        f"Fra: Kim <kim@corp.example>\nSendt: 3. marts 2025 14:10\nEmne: Chairs\n\n{ASKS}",
        "This e-mail is confidential. If you have it in error, could you please delete it?",
    ],
)
def test_a_question_that_is_not_the_authors_asks_nothing(inbox, ending):
    note = inbox.receive(body=f"The lease was filed this morning.\n\n{ending}")
    request = inbox.receive(body=f"Train\nFrom: London\nTo: Leeds\n\n{ASKS}")
    assert inbox.item(request).need
    assert note not in [item.id for item in inbox.items() if item.need]
