import pytest

from inboxrank.models.mail.reading import message_key
from tests.mail.messages import multipart, parsed, reading
from tests.sources.letters import ANA, RAJ

DANA = "dana@books.example"
ANSWERS = {"in_reply_to": "<0@x>"}


@pytest.mark.parametrize(
    "label",
    [
        *("Automatic reply", "Automatische Antwort", "Réponse automatique ", "Autosvar"),
        *("Respuesta automática", "Risposta automatica", "Automatisch antwoord"),
        *("Resposta automática", "Automatisk svar", "Automaattinen vastaus", "[EXT] Auto-Reply"),
    ],
)
def test_absence_notes_by_their_subject(label):
    found = reading(f"{label}: RE: Budget")
    assert (found.automatic, found.topic) == ("away", "budget")


@pytest.mark.parametrize(
    ("subject", "headers"),
    [
        ("Re: Budget", {"auto-submitted": "Auto-Replied"}),
        ("Re: Budget", {"X-Autoreply": "yes"}),
        ("Re: Budget", {"Return-Path": "<>"}),
        ("Automatická odpověď: Budget", {"X-Auto-Response-Suppress": "All"}),
        ("Out of office: Budget", {"Auto-Submitted": "auto-generated"}),
        ("Abwesend", {}),
        ("Absence du bureau Re: Budget", {}),
        ("Raj Patel is out of the office.", {}),
    ],
)
def test_absence_notes_by_other_signs(subject, headers):
    assert reading(subject, "Back on Monday.", headers=headers, **ANSWERS).automatic == "away"


@pytest.mark.parametrize(
    ("subject", "body", "sender"),
    [
        ("Re: Automatic reply: Budget", "Who covers for you?", RAJ),
        ("Fwd: Undeliverable: Budget", "550 5.1.1 no such user. Why?", RAJ),
        ("Undeliverable: your parcel", "Which door is yours?", RAJ),
        ("Out of office: who covers on Friday?", "Can you?", RAJ),
        ("Your mailbox is nearly full", "Please delete some mail.", "postmaster@corp.example"),
        ("Re: Budget", "We have received your request. Which year?", RAJ),
        ("Re: [#4471] Budget", "Mei commented: please sign", "noreply@desk.example"),
        ("Re: Budget", "👍", RAJ),
    ],
)
def test_mail_that_only_looks_automatic(subject, body, sender):
    assert reading(subject, body, sender).automatic is None


def test_a_subject_that_may_be_a_receipt():
    found = reading("Gelesen: AW: Budget")
    assert (found.automatic, found.receipt_for, found.topic) == (
        None,
        "budget",
        "gelesen: aw: budget",
    )


def report(*actions):
    status = "Reporting-MTA: dns; mx.example\n" + "".join(
        f"\nFinal-Recipient: rfc822; {action}@books.example\nAction: {action}\n"
        for action in actions
    )
    return parsed(
        multipart(
            ("text/plain", "Zpráva"),
            ("message/delivery-status", status),
            ("text/rfc822-headers", f"From: {ANA}\nMessage-Id:\n <0@x>\n"),
            kind="report; report-type=delivery-status",
            headers="From: posta@mx.example\nSubject: Zpráva\nReferences: <earlier@x>",
        )
    )


def test_a_delivery_report_in_any_language():
    found = report("delayed", "failed")
    assert (found.automatic, found.undelivered) == ("bounce", "failed@books.example")
    assert found.ancestors == [message_key("<0@x>"), message_key("<earlier@x>")]
    assert report("delayed").automatic == report("delivered").automatic == "receipt"


@pytest.mark.parametrize(
    "head",
    [
        "From: <>\nSubject: failure notice",
        "From: MAILER-DAEMON@mx.example\nSubject: Hlášení",
        "From: postmaster@mx.example\nSubject: Unzustellbar: Delay at the port",
        "Return-Path: <>\nFrom: mx@mx.example\nSubject: Trouble",
    ],
)
def test_a_bounce_in_plain_text(head):
    body = f"Ask postmaster@mx.example.\n<{DANA}>: 552 5.2.2 full\n\nMessage-ID: <0@x>\n"
    found = parsed(f"To: {ANA}\n{head}\n\n{body}")
    assert (found.automatic, found.undelivered) == ("bounce", DANA)
    assert found.ancestors == [message_key("<0@x>")]


def test_a_producers_null_sender():
    assert reading("failure notice", sender="<>").automatic == "bounce"
    assert reading("Delivery Status Notification (Delay)", sender="<>").automatic == "receipt"


def test_a_forwarded_report_is_the_forwarders_mail():
    found = parsed(multipart(("text/plain", "Why?"), ("message/delivery-status", "Action: failed")))
    assert found.automatic is None


@pytest.mark.parametrize(
    ("subject", "body", "sender"),
    [
        ("Re: Permit", "Your message has reached us.", "no.reply@town.example"),
        ("AW: Antrag", "Wir haben Ihre\nAnfrage erhalten.", "noreply@amt.example"),
        ("[Request received] Permit #4471", "", "support@town.example"),
    ],
)
def test_a_tickets_receipt(subject, body, sender):
    assert reading(subject, body, sender).automatic == "receipt"


def test_a_receipt_from_an_address_that_people_write_from_too():
    fields = ("Re: [#4471] Permit", "We have received your request.", "support@town.example")
    assert reading(*fields, headers={"Precedence": "bulk"}).automatic == "receipt"
    assert reading(*fields).automatic is None


def test_a_read_receipt():
    raw = multipart(("text/plain", "Seen"), kind="report; report-type=disposition-notification")
    assert parsed(raw).automatic == "receipt"


def test_reactions():
    gmail = multipart(("text/plain", "x"), ("text/vnd.google.email-reaction+json", "{}"))
    standard = multipart(("text/plain\nContent-Disposition: reaction", "👍"))
    texts = ["🎉\n\nRaj hat über Gmail reagiert", "[like]  Raj Patel reacted to your message:"]
    found = [parsed(gmail), parsed(standard), *(reading("Re: Budget", text) for text in texts)]
    assert [each.automatic for each in found] == ["reaction"] * 4
    assert found[0].event.attachments == 0


def test_the_users_order_to_a_list():
    def sent(subject, to, body=""):
        return reading(subject, body, ANA, type="sent", to=[to]).automatic

    assert sent("Unsubscribe", "x81@shop.example") == sent("", "kiln-leave@x.example") == "receipt"
    assert sent("May", "annual-leave@corp.example", "May I take the 4th?") is None
