import pytest

from inboxrank.models.mail.own_words import TEXT_KEPT
from tests.mail.messages import multipart, parsed, reading

OWN = "Hi Ana,\n\nIt is booked.\n\nRaj"
KIM = "Kim Salo <kim@corp.example>"


def text(body, subject="Re: Budget", **fields):
    return reading(subject, body, **fields).text


ATTRIBUTIONS = [
    f"On Mon, Mar 3, 2025 at 2:10 PM {KIM} wrote:",
    f"On Mon, Mar 3, 2025 at 2:10 PM {KIM}\nwrote:",
    "On Mon, 3 Mar 2025 at 14:10, Kim Salo <\nkim@corp.example> wrote:",
    "Am 03.03.25 um 14:10 schrieb Kim Salo:",
    f"Le lun. 3 mars 2025 à 14:10, {KIM} a écrit\xa0:",
    "El 3/3/25 a las 14:10, Kim Salo escribió:",
    "Il 03/03/25 14:10, Kim Salo ha scritto:",
    "Op 3 mrt 2025 om 14:10 heeft Kim Salo het volgende geschreven:",
    "Em seg., 3 de mar. de 2025 às 14:10, Kim Salo escreveu:",
    "Den 3. mar. 2025 kl. 14.10 skrev Kim Salo:",
    "ma 3.3.2025 klo 14.10 Kim Salo (kim@corp.example) kirjoitti:",
    f"{KIM} schrieb am Mo., 3. März 2025,\n14:10:",
    "On Monday, March 3, 2025, Kim Salo wrote:",
    f"2025-03-03 14:10 GMT+01:00 {KIM}:",
]
HEADERS = [
    "-----Original Message-----",
    "---------- Mensaje reenviado ---------",
    "Begin forwarded message:",
    "----- Forwarded by Raj Patel/Corp on 03/03/2025 02:10 PM -----",
    f"________________________________\nFrom: {KIM}\nSent: Monday\nTo: Raj\nSubject: Budget",
    "*Von:* Kim Salo\n*Gesendet:* Montag, 3. März 2025 14:10\n*An:* Raj\n*Betreff:* Budget",
    "De : Kim Salo\nEnvoyé : lundi 3 mars 2025 14:10\nÀ : Raj\nObjet : Budget",
    "Från: Kim Salo\n\nDatum: 3 mars 2025\n\nTill: Raj\n\nÄmne: Budget",
    "Kim Salo\n03/03/2025 02:10 PM\nTo: Raj Patel/Corp@Corp\ncc:\nSubject: Budget",
    f"{KIM} on 03/03/2025 02:10:00 PM\nPlease respond to Kim\nTo: Raj\ncc:\nSubject: Budget",
    "\tCorp Ltd.\n\t\n\tFrom:  Kim Salo     03/03/2025 02:10 PM\n\t\n\nTo: Raj\ncc:\nSubject:",
    "Kim Salo/Corp\n03.03.2025 14:10\n\nAn\nRaj\nKopie\n\nThema\nBudget",
    "---- Kim Salo wrote ----",
    f">>> {KIM} 03/03/25 02:10PM >>>",
]


@pytest.mark.parametrize("head", ATTRIBUTIONS + HEADERS)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_an_unmarked_quotation(head, line_end):
    assert text(f"{OWN}\n\n{head}\n\nCan you book it?\n".replace("\n", line_end)) == OWN


@pytest.mark.parametrize(
    "head", [*ATTRIBUTIONS, "Kim wrote:", f"Quoting {KIM}:", f"{KIM} writes:\n[...]"]
)
def test_answers_between_marked_quotations_are_kept(head):
    body = f"{head}\n> Booked?\n>> Well?\n\nYes.\n\n> Paid?\nNo. Can you pay?\n"
    assert text(body) == "Yes.\n\nNo. Can you pay?"


def test_a_forward_keeps_only_the_forwarders_note():
    forwarded = f"From: {KIM}\nDate: 3 March\nSubject: Budget\n\nCan you book it?"
    assert text(forwarded, "Fwd: Budget") == ""
    assert text(f"Yours.----- Forwarded by Raj -----\n{forwarded}", "Fwd: Budget") == "Yours."


@pytest.mark.parametrize(
    "middle",
    [
        "From: London\nTo: Leeds\nDate: 12 March, 09:30",
        "Von: Berlin\nAn: Bonn",
        "_" * 40,
        "*" * 40,
        "--",
        "---",
        "As the landlord wrote:\nno pets",
        "On Monday at 10:00 we need these:\nchairs",
        "Original message was lost.",
        "This email is confidential, so keep it to yourself.",
        "This message is confidential and privileged, so delete it.",
        "From: London\nTo: Leeds\nSent: by courier",
        "The information you sent was deleted by mistake.",
        "Thanks.\nNext Steps\n- book the room",
        "Sent from my other account, did it arrive?",
        ">From here on it is mine.",
    ],
)
@pytest.mark.parametrize("subject", ["Train", "Re: Train"])
def test_these_cut_nothing(middle, subject):
    body = f"Hi Ana,\nThe trip is on.\n{middle}\nCan you approve it?"
    assert text(body, subject) == body


@pytest.mark.parametrize(
    "head",
    [
        "MEMO\nFrom: Raj\nDate: 3 March\nTo: All staff\nSubject: Parking",
        "To: All staff\nFrom: Raj\nSubject: Parking",
        f"Somebody used the form on your website.\n\nFrom: {KIM}\nSubject: Plates",
    ],
)
def test_a_memo_or_a_form_has_a_header_of_its_own(head):
    assert text(f"{head}\n\nCan you?", "Note") == f"{head}\n\nCan you?"


@pytest.mark.parametrize(
    "ending",
    [
        "-- \nRaj Patel\nHave you seen our catalogue?",
        "--\nRaj Patel\n0123 456",
        "Sent from my iPhone",
        "Von meinem iPhone gesendet",
        "CONFIDENTIALITY NOTICE\n\nIf you are not the intended recipient, please delete it.",
        "This e-mail is confidential and may be\nprivileged. If it came in error, please tell us.",
        "Diese E-Mail enthält vertrauliche Informationen. Wenn Sie nicht der richtige Adressat "
        "sind, informieren Sie bitte den Absender.",
        "The contents of this email are confidential. Are you not the addressee? Tell us.",
        "AVISO: Esta mensagem é confidencial. Se você a recebeu por engano, apague-a.",
        "Ce message est confidentiel. Si vous l'avez reçu par erreur, merci de le détruire.",
        "Este mensaje es confidencial. Si no es usted el destinatario, por favor elimínelo y "
        "avise al remitente.",
        "Dit bericht is vertrouwelijk en uitsluitend bestemd voor de geadresseerde.",
        "_______________\nkiln mailing list\nkiln@lists.example",
        "You received this message because you are subscribed. Want to leave?",
        "---\n kiln.c | 2 +-\n",
        "diff --git a/kiln.c b/kiln.c\n--- a/kiln.c\n+++ b/kiln.c\n+why?",
    ],
)
def test_signatures_and_footers(ending):
    found = reading("Budget", f"{OWN}\n\n{ending}")
    assert (found.text, found.has_patch) == (OWN, "+++" in ending)


def test_a_signature_with_no_mark_goes_and_a_postscript_stays():
    own, block = "It is booked.\n\nViele Grüße\nRaj Patel", "\nHead of Sales\nSeen our catalogue?"
    assert text(own + block) == own
    assert text(f"{own}{block}\n\nPS: Lunch?") == f"{own}\nPS: Lunch?"
    assert text(f"Done.\n\nRaj Patel{block}", from_name="Raj Patel") == "Done.\n\nRaj Patel"
    assert text(f"{own}\n\nCan you pay it too?") == f"{own}\n\nCan you pay it too?"


@pytest.mark.parametrize(
    "notice",
    [
        "CAUTION: This email came from outside the organisation. Do not click links.",
        "This message is confidential, privileged and only for its addressee.",
    ],
)
def test_a_notice_above_the_text_goes_alone(notice):
    assert text(f"{notice}\n\n{OWN}") == text(f"{notice}\n{OWN}") == OWN


def test_the_text_is_bounded_and_begins_after_a_long_quotation():
    found = reading(body="> old\n" * 2_000 + "New words. " * 1_000)
    assert (len(found.text), found.words.split()[:2]) == (TEXT_KEPT, ["new", "words"])


HTML = ("text/html", "<p>Hi Ana,</p><p>Could you send the price of forty chairs?</p>")


@pytest.mark.parametrize(
    "stub",
    ["", "This message needs HTML.", "Tämä viesti on HTML-muotoinen.", "https://x.example/1"],
)
def test_a_stub_yields_to_the_html(stub):
    found = parsed(multipart(("text/plain", stub), HTML, kind="alternative"))
    assert found.text == "Hi Ana,\nCould you send the price of forty chairs?"


def test_a_real_plain_part_does_not():
    plain = "Hi Ana,\n\nCould you send the *price* of forty chairs?"
    assert parsed(multipart(("text/plain", plain), HTML, kind="alternative")).text == plain
    assert parsed(multipart(("text/plain", "Done."), HTML)).text == "Done."


@pytest.mark.parametrize(
    "kind", ["text/plain", "text/html", "text/plain; charset=us-ascii", "text/plain; charset=odd"]
)
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_utf8_is_the_default_charset(kind, encoding):
    raw = f"Subject: x\nContent-Type: {kind}\n\n“Grüße” vom Café"
    assert parsed(raw.encode(encoding)).text == "“Grüße” vom Café"
