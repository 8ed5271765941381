from datetime import UTC, datetime

import pytest

from inboxrank.models.mail.reading import Calendar
from tests.mail.messages import multipart, parsed, reading

ZONE = """BEGIN:VTIMEZONE
TZID:W. Europe Standard Time
BEGIN:STANDARD
DTSTART:16010101T030000
TZOFFSETTO:+0100
RRULE:FREQ=YEARLY;BYDAY=-1SU;BYMONTH=10
END:STANDARD
BEGIN:DAYLIGHT
DTSTART:16010101T020000
TZOFFSETTO:+0200
RRULE:FREQ=YEARLY;BYDAY=-1SU;BYMONTH=3
END:DAYLIGHT
END:VTIMEZONE"""


def at(month, day, hour, minute=0):
    return datetime(2025, month, day, hour, minute, tzinfo=UTC).timestamp()


def with_part(method="REQUEST", start="DTSTART:20250311T130000Z", summary=r"Stock\, again"):
    event = f"BEGIN:VEVENT\nUID:5c1e\n -77\nSUMMARY;LANGUAGE=en:{summary}\n{start}\nEND:VEVENT"
    part = f"BEGIN:VCALENDAR\nMETHOD:{method}\n{ZONE}\n{event}\nEND:VCALENDAR"
    raw = multipart(("text/plain", "Hello"), ("text/calendar", part))
    return parsed(raw.replace("\n", "\r\n")).calendar


@pytest.mark.parametrize("method", ["request", "reply", "cancel"])
def test_a_calendar_part(method):
    assert with_part(method.upper()) == Calendar(method, "5c1e-77", "stock, again", at(3, 11, 13))


def test_an_answer_has_its_invitations_title():
    assert with_part("REPLY", summary="Zugesagt: Stock").title == "stock"


def test_a_booking_to_import_is_no_invitation():
    assert with_part("PUBLISH") is None


@pytest.mark.parametrize(
    ("start", "expected"),
    [
        ("DTSTART;TZID=America/New_York:20250311T090000", at(3, 11, 13)),
        ('DTSTART;TZID="W. Europe Standard Time":20250329T140000', at(3, 29, 13)),
        ("DTSTART;TZID=W. Europe Standard Time:20250331T140000", at(3, 31, 12)),
        ("DTSTART;VALUE=DATE:20250311", at(3, 11, 0)),
        ("DTSTART:20250311T130000Z\nRRULE:FREQ=WEEKLY;COUNT=3;INTERVAL=2", at(4, 8, 13)),
        ("DTSTART:20250311T130000Z\nRRULE:FREQ=DAILY;UNTIL=20250601T130000Z", at(6, 1, 13)),
        ("DTSTART:20250311T130000Z\nRRULE:FREQ=WEEKLY", 0),
        ("DTSTART:20250311T130000Z\nRRULE:FREQ=DAILY;COUNT=99999999999999", 0),
        ("DTSTART;TZID=../x:soon", 0),
    ],
)
def test_starts(start, expected):
    assert with_part(start=start).start == expected


@pytest.mark.parametrize(
    ("subject", "body", "method", "start"),
    [
        (
            "Invitation: Stock @ Tue Mar 11, 2025 1pm - 2pm (GMT) (a@b)",
            "x",
            "request",
            at(3, 11, 13),
        ),
        (
            "Aktualisierte Einladung: Stock - Di 11. März 2025 14:30 - 15:00 (GMT+1) (a@b)",
            "x",
            "request",
            at(3, 11, 13, 30),
        ),
        ("Invito: Stock", "Quando: martedì 11 marzo 2025 13:00-14:00", "request", at(3, 11, 13)),
        ("Stock", "When: March 11, 2025 1:00 PM\n*~*~*~*~*~*\nHi", "request", at(3, 11, 13)),
        ("Accepted: Stock", "", "reply", 0),
        ("Aceptado: Invitation: Stock", "", "reply", 0),
        ("Refusé : Stock", "Désolé, je suis pris.", "reply", 0),
        ("Geannuleerd: Stock", "", "cancel", 0),
    ],
)
def test_a_subject_stands_in_for_the_part(subject, body, method, start):
    assert reading(subject, body).calendar == Calendar(method, "", "stock", start)


@pytest.mark.parametrize(
    ("subject", "body", "sender"),
    [
        ("Invitation: speak at our fair", "We would love to have you.", "mira@fair.example"),
        ("Accepted: your paper", "Can you send the final text?", "mira@fair.example"),
        ("Declined: card payment", "Update your card.", "noreply@shop.example"),
        ("Re: Accepted: Stock", "", "mira@fair.example"),
    ],
)
def test_people_and_shops_use_those_words_too(subject, body, sender):
    assert reading(subject, body, sender).calendar is None


def test_a_producers_content_type():
    headers = {"content-type": 'text/calendar; charset=utf-8; method="CANCEL"'}
    assert reading("Stock", headers=headers).calendar == Calendar("cancel", "", "stock")
