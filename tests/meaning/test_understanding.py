import random
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inboxrank.models.meaning.understanding import Meaning, addressees, understand

from .letters import meaning, reading

REQUESTS = [
    ("Which crane did we hire last time?", "answer"),
    ("Please countersign the lease and post it back.", "task"),
    ("I need the tide tables from you before I can plan the lift.", "task"),
    ("Bitte schick mir die Statik für den Kran.", "task"),
    ("Wie schwer ist der Kran?", "answer"),
    ("Quelle grue avons-nous louée la dernière fois ?", "answer"),
    ("Por favor, firma el contrato del muelle y devuélvemelo.", "task"),
]
PROMISES = [
    "I'll send you the tide tables on Friday.",
    "Ich schicke dir die Statik morgen.",
    "Je t'envoie le plan du quai demain.",
    "Mañana te mando el plano del muelle.",
]
NEWS = [
    "The crane arrived and the weather held. Let me know if you have any questions.",
    "Der Kran steht, das Wetter hat gehalten.",
    "La grue est arrivée et il a fait beau.",
    "La grúa ya llegó y el tiempo aguantó.",
]
MAILING = {"List-Unsubscribe": "<https://mill.example/u>"}


@pytest.mark.parametrize(("sentence", "need"), REQUESTS)
def test_a_request_is_found_with_its_sentence(sentence, need):
    found = meaning(f"{NEWS[0]}\n\n{sentence}\n\nTom")
    assert found.category == "person"
    assert found.request > 0.5
    assert (found.requests[0].sentence, found.requests[0].need) == (sentence, need)


@pytest.mark.parametrize("sentence", PROMISES)
def test_a_promise_is_no_request(sentence):
    found = meaning(sentence, "Re: Harbour job")
    assert (found.promise.sentence, found.promise.need) == (sentence, "promise")
    assert found.promise.chance > 0.5 > found.request


@pytest.mark.parametrize("body", NEWS)
def test_news_needs_nothing(body):
    found = meaning(body)
    assert found.request < 0.5
    assert not found.promise or found.promise.chance < 0.5


@pytest.mark.parametrize(
    ("body", "chance"),
    [
        ("Here are the tide tables, attached.", "done"),
        ("Still waiting for the harbour master, no news yet.", "holding"),
        ("Never mind, I found them, so ignore my last mail.", "withdraws"),
        ("Lovely, thanks Ana!", "thanks"),
        ("Vielen Dank, Ana!", "thanks"),
    ],
)
def test_what_a_reply_settles(body, chance):
    found = meaning(body, "Re: Harbour job")
    over = [
        n for n in ("request", "done", "holding", "withdraws", "thanks") if getattr(found, n) > 0.5
    ]
    assert over == [chance]


def test_thanks_with_a_request_is_not_only_thanks():
    found = meaning("Thanks! Could you also send the tide tables?", "Re: Harbour job")
    assert found.request > 0.5 > found.thanks


def test_no_need_to_reply_lowers_a_request():
    body = "Have a look at the photos of the quay."
    assert meaning(f"{body} No need to reply.").request < 0.8 * meaning(body).request


def test_a_persons_subject_counts_only_when_the_body_leaves_it_to():
    subject = "Can you sign the lease today?"
    assert meaning("", subject).requests[0].sentence == subject
    assert meaning("", subject).request > 0.5
    assert meaning("", f"Re: {subject}").request < 0.2
    assert meaning(NEWS[0], subject).request < 0.5


def test_headers_alone_give_the_category_and_low_chances():
    plain = meaning("")
    assert (plain.category, plain.cold, plain.promise) == ("person", 0, None)
    assert max(plain.request, plain.done, plain.holding, plain.withdraws, plain.thanks) < 0.4
    assert meaning("", "Your receipt", sender="no-reply@mill.example").category == "notice"
    assert meaning("", "20% off", sender="hello@mill.example", headers=MAILING).category == "bulk"


def test_a_notice_is_a_task_even_with_an_unsubscribe_header():
    fields = {"sender": "Mill <billing@mill.example>", "headers": MAILING}
    task = meaning(
        "Your card was declined. Update it to keep your plan.", "Payment failed", **fields
    )
    paid = meaning("We have received your payment of £12.", "Payment received", **fields)
    sale = meaning("Save 30% this weekend. Shop now!", "Action required: sale ends", **fields)
    assert (task.category, task.requests[0].need) == ("notice", "task")
    assert task.request > 0.5 > task.done
    assert paid.category == "notice"
    assert paid.done > 0.5 > paid.request
    assert (sale.category, sale.request) == ("bulk", 0)


def test_a_post_to_a_list_is_a_persons():
    headers = MAILING | {
        "List-Id": "<boats.lists.example>",
        "List-Post": "<mailto:boats@lists.example>",
    }
    assert meaning("Build 41 passed. Download it here.", headers=headers).category == "person"


def test_a_pitch_is_cold_and_an_enquiry_is_not():
    pitch = "We help boatyards like yours double their leads. Open to a quick 15-minute call?"
    enquiry = "I have a 28-foot sloop that needs a new mast. Could you give me a quote?"
    assert meaning(pitch, "Quick question").cold > 0.5 > meaning(enquiry, "New mast").cold


@pytest.mark.parametrize(
    "body",
    [
        "Hello,\n\nCan you send me a quote for two moorings?\n\nEva Roth",
        "Guten Tag,\n\nkönnen Sie mir ein Angebot für zwei Liegeplätze machen?\n\nEva Roth",
        "Bonjour,\n\nPouvez-vous me faire un devis pour deux amarrages ?\n\nEva Roth",
        "Hola:\n\n¿Pueden darme presupuesto para dos amarres?\n\nEva Roth",
    ],
)
def test_a_stranger_who_wants_to_buy_is_not_cold(body):
    found = meaning(body, "")
    assert found.request > 0.5 > found.cold


def test_a_person_who_mentions_being_away_is_not_automatic():
    body = "I am out of the office until Monday. Can you sign the lease for me?"
    assert meaning(body, "Re: Harbour job").category == "person"


@pytest.mark.parametrize(
    ("body", "names"),
    [
        ("Priya, can you send the plans?", ("priya",)),
        ("priya, can you send the plans?", ("priya",)),
        ("Could you send the plans, Priya?", ("priya",)),
        ("@priya can you send the plans?", ("priya",)),
        (
            "Hi Priya and Ana,\n\nThe crane is booked. Also, can you send the plans?",
            ("priya", "ana"),
        ),
        ("Hi Ana,\n\nThe crane is booked.\nPriya - see below. Can you send the plans?", ("priya",)),
        ("Hallo Jürgen,\n\nkannst du mir die Pläne schicken?", ("jürgen",)),
        ("Hi all,\n\nCan you send the plans to Priya?", ()),
        ("FYI. Unfortunately, they are lost. Can you send the plans?", ()),
    ],
)
def test_whom_a_request_is_put_to(body, names):
    assert called(body, cc=["priya.nair@corp.example"])[0] == names


def called(body, **fields):
    letter = reading(body, **fields)
    return addressees(letter, understand([letter])[0].requests)


def test_each_request_has_its_own_addressee():
    found = called("Priya, can you book the crane? Ana, could you send the plans?")
    assert set(found) == {("priya",), ("ana",)}


def test_a_meaning_is_the_same_in_any_batch():
    chooser = random.Random(0)
    sentences = [*NEWS, *PROMISES, *(sentence for sentence, _ in REQUESTS), "", "👍", "Привет?"]
    readings = [
        reading(" ".join(chooser.choices(sentences, k=chooser.randrange(30))), subject, sender)
        for subject in ("", "Re: Quay", "Invoice overdue")
        for sender in ("tom@corp.example", "no-reply@mill.example") * 30
    ]
    chooser.shuffle(readings)
    alone = [understand([each])[0] for each in readings]
    assert understand(readings) == alone
    assert understand(readings[::-1]) == alone[::-1]
    assert understand([]) == []


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.text(max_size=200), st.text(max_size=40))
def test_any_text_has_a_meaning_within_the_contract(body, subject):
    found = meaning(body, subject)
    chances = [claim.chance for claim in found.requests]
    floats = [getattr(found, name) for name in Meaning.__struct_fields__]
    assert all(0 <= value <= 1 for value in floats if isinstance(value, float))
    assert chances == sorted(chances, reverse=True)
    assert (1 <= len(chances) <= 3) == (found.request > 0.1)


@pytest.mark.parametrize("piece", ["A", "A, ", "Aa ", ". ", "?\n", "1.", "漢", "@a", "://", " "])
def test_a_huge_odd_body_is_read_quickly(piece):
    letter = reading("Can you send it? " + piece * 20_000)
    understand([letter])
    start = time.process_time()
    understand([letter])
    assert time.process_time() - start < 0.1
