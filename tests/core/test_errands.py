"""Tasks from programs, invitations and bounces."""

from base64 import b64encode
from datetime import timedelta

import pytest

from tests.core.inbox import ANA, ASKS, RAJ, START, Inbox

BILLING = "billing@cloud.example"
GENERATED = {"Auto-Submitted": "auto-generated"}
PAY = "Your invoice is overdue. Please pay the balance to avoid suspension."
PAID = "We have received your payment. Thank you."
APPROVE = "This request is waiting for your approval. Please approve or reject it."
CALENDAR = """\
From: {}
To: {}
Message-ID: {}
Subject: {}
Content-Type: text/calendar; method={method}

BEGIN:VCALENDAR
METHOD:{method}
BEGIN:VEVENT
UID:u1
DTSTART:{start:%Y%m%dT%H%M%SZ}
END:VEVENT
END:VCALENDAR
"""


@pytest.fixture
def inbox():
    return Inbox()


def notice(inbox, subject, body, sender=BILLING):
    return inbox.receive(sender, subject, body=body, headers=GENERATED)


def test_reminders_are_one_task_which_only_its_own_receipt_closes(inbox):
    notice(inbox, "Invoice 2291 is due", PAY)
    other = notice(inbox, "Invoice 2417 is due", PAY)
    reminder = notice(inbox, "Final reminder about invoice 2291", PAY)
    notice(inbox, "Payment received for invoice 2291", PAID, "billing@other.example")
    assert inbox.needs() == {other: "task", reminder: "task"}
    notice(inbox, "Payment received for invoice 2291", PAID, "receipts@mail.cloud.example")
    assert inbox.needs() == {other: "task"}


def test_tasks_from_one_template_are_apart(inbox):
    first, second = (
        notice(inbox, f"Leave request from {n}", APPROVE) for n in ("Raj Rao", "Lee Wu")
    )
    assert set(inbox.needs()) == {first, second}
    notice(inbox, "You approved the leave request from Raj Rao", "The request has been approved.")
    assert set(inbox.needs()) == {second}


def invite(inbox, method="REQUEST", subject="Invitation: Planning", days=3, sent=False):
    start = START + timedelta(days=days)
    sender, to = (ANA, RAJ) if sent else (RAJ, ANA)
    id_ = f"<{next(inbox.ids)}@calendar.example>"
    raw = CALENDAR.format(sender, to, id_, subject, method=method, start=start).encode()
    inbox.event("sent" if sent else "received", raw=b64encode(raw).decode())
    return id_


@pytest.mark.parametrize(
    "ending",
    [
        lambda inbox: inbox.wait(days=3),
        lambda inbox: invite(inbox, "REPLY", "Accepted: Planning", sent=True),
        lambda inbox: inbox.send(RAJ, "Declined: Planning"),
        lambda inbox: invite(inbox, "CANCEL", "Cancelled: Planning"),
    ],
)
def test_an_invitation_is_a_task_until_it_is_answered_cancelled_or_begun(inbox, ending):
    id_ = invite(inbox)
    assert (inbox.needs(), inbox.item(id_).category) == ({id_: "task"}, "calendar")
    ending(inbox)
    inbox.wait(days=1)
    assert (inbox.needs(), inbox.listed("follow_up")) == ({}, [])


def test_only_a_new_time_needs_a_second_answer(inbox):
    invite(inbox)
    invite(inbox, "REPLY", "Accepted: Planning", sent=True)
    invite(inbox, subject="Updated invitation: Planning")
    assert inbox.needs() == {}
    moved = invite(inbox, days=5)
    assert inbox.needs() == {moved: "task"}


@pytest.mark.parametrize("own", [True, False])
def test_a_bounce_is_a_task_only_if_the_message_was_the_users(inbox, own):
    question = inbox.send(RAJ, body=ASKS)
    failed = question if own else "<forged@far.example>"
    bounce = inbox.receive("MAILER-DAEMON@corp.example", "Undelivered Mail", in_reply_to=failed)
    inbox.wait(days=1)
    assert inbox.needs() == ({bounce: "task"} if own else {})
    assert inbox.listed("follow_up") == [question]
