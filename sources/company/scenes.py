"""Ana's last week, written out so that every seed shows each kind of item."""

from collections.abc import Iterator
from datetime import UTC, datetime

from .letters import DOMAIN, GENERATED, Letter, Person, person_at

KIND = "scene"
"""Nobody answers, rates or files these, so they are still open at the end."""
ANA, RAJ, MEI, TOMAS, ZARA = (person_at(number, DOMAIN) for number in range(5))
HUGO, PRIYA = person_at(7, "bluefern.example"), person_at(8, "oakline.example")
SIGNLY = Person("Signly", "no-reply@signly.example")
BILLING = Person("Cloudyard Billing", "billing@cloudyard.example")
PITCHER = Person("Chad Brandt", "chad@leadrocket.example")
FALSE_RAJ = Person(RAJ.name, "raj@c0rp.example")
INVITATION = {
    "X-Calendar-Method": "REQUEST",
    "X-Calendar-UID": f"planning-2025-q2@{DOMAIN}",
    "X-Calendar-Title": "Second quarter planning",
    "X-Calendar-Start": "2025-03-14T10:00:00Z",
}

# The day of March 2025, the hour and minute, who writes to whom, and what.
SCENES = (
    (6, 9, 20, ANA, PRIYA, "Security questionnaire",
     "Could you send me the completed questionnaire by 14 March?", {}),
    (6, 15, 5, HUGO, ANA, "Pricing for the second year",
     "What would a second year cost us at 200 seats?", {}),
    (6, 16, 40, ANA, HUGO, "Re: Pricing for the second year",
     "Good question. I will send you a revised quote by 13 March.", {}),
    (7, 9, 15, ANA, TOMAS, "Load test results",
     "Can you share the results of the load test?", {}),
    (7, 10, 30, TOMAS, ANA, "Re: Load test results",
     "One run is still going. I will send you the full report on Thursday.", {}),
    (7, 11, 45, PITCHER, ANA, "Ana, quick question about your pipeline",
     "I came across your profile and was impressed. We help teams like yours book three times "
     "more demos. Do you have 15 minutes this week for a quick call?", {}),
    (7, 16, 10, BILLING, ANA, "Payment failed for invoice 20931",
     "We could not charge your card. Please update your payment method by 14 March to avoid "
     "an interruption.", GENERATED),
    (10, 7, 35, SIGNLY, ANA, "Signature requested: Kestrel services agreement",
     "Please review and sign the agreement by 12 March.", GENERATED),
    (10, 7, 50, FALSE_RAJ, ANA, "Urgent transfer",
     "I am in a meeting and cannot talk. Please pay the attached invoice today.", {}),
    (10, 8, 5, MEI, ANA, "Invitation: Second quarter planning",
     "When: Friday 14 March 2025, 10:00 to 11:30\nWhere: Room 4", INVITATION),
    (10, 8, 20, ZARA, ANA, "New coffee machine",
     "Just so you know, it has arrived and it works. No need to reply.", {}),
    (10, 8, 40, RAJ, ANA, "Board slides",
     "Can you send me the final board slides by tomorrow?", {}),
)  # fmt: skip


def scenes() -> Iterator[tuple[datetime, Letter]]:
    for day, hour, minute, sender, to, subject, body, headers in SCENES:
        letter = Letter(KIND, sender, (to,), subject, body, headers=headers)
        yield datetime(2025, 3, day, hour, minute, tzinfo=UTC), letter
