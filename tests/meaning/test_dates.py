import re
from datetime import date
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inboxrank.models.meaning.dates import mentions, tokens_of
from inboxrank.models.meaning.languages import language_of, languages
from inboxrank.models.meaning.understanding import Claim, deadline, understand

from .letters import reading

TUESDAY = date(2026, 11, 10)
LANGUAGES = {language.code: language for language in languages()}
TEXT = Path(__file__).parents[2] / "evaluation/data/text"


def days(text, code, today=TUESDAY, month_first=False):
    found = mentions(tokens_of(text), LANGUAGES[code])
    return [str(mention.day(today, month_first)) for mention in found]


WRITTEN = {
    "2026-11-10": {
        "en": ["today", "by EOD", "by 5pm", "within 2 hours", "this Tuesday", "by end of day"],
        "de": ["heute Morgen", "bis 17.00 Uhr"],
        "fr": ["cet après-midi", "avant 16h30"],
        "es": ["esta mañana"],
    },
    "2026-11-11": {
        "en": ["tomorrow at 9am", "by noon tomorrow", "Weds", "within 24 hours"],
        "de": ["morgen früh", "bis Mittwochabend", "kommenden Mittwoch"],
        "es": ["mañana por la mañana", "el próximo miércoles"],
        "it": ["domani"],
        "nl": ["morgenochtend"],
        "pt": ["até quarta-feira"],
    },
    "2026-11-12": {"de": ["übermorgen"], "fr": ["après-demain"], "es": ["pasado mañana"]},
    "2026-11-13": {
        "en": ["by Friday", "Fri 13 Nov", "the end of the week", "this week", "Friday 3.30"],
        "de": ["Freitag, der 13.", "Ende der Woche"],
        "fr": ["vendredi 13", "en fin de semaine"],
        "it": ["entro venerdì"],
        "nl": ["uiterlijk vrijdag"],
    },
    "2026-11-15": {"en": ["over the weekend"], "es": ["el fin de semana"], "de": ["bis zum 15."]},
    "2026-11-17": {"en": ["by Tuesday", "within five working days", "early next week"]},
    "2026-11-18": {
        "en": ["next Wednesday", "Wednesday next week"],
        "de": ["nächste Woche Mittwoch"],
        "fr": ["mercredi prochain", "sous huitaine"],
        "es": ["el miércoles de la semana que viene"],
    },
    "2026-11-20": {
        "en": ["within 10 days", "next Friday, 20 November", "Nov. 20th", "the 20th", "2026-11-20"],
        "de": ["bis 20.11.", "am 20. November 2026", "in KW 47", "binnen zehn Tagen"],
        "fr": ["le 20 novembre", "avant le 20/11/26"],
        "es": ["antes del 20 de noviembre de 2026", "el día 20"],
        "it": ["entro il 20 novembre"],
        "nl": ["binnen tien dagen"],
        "pt": ["até dia 20"],
    },
    "2026-11-30": {
        "en": ["end of month", "by month end", "EOM", "by the end of November"],
        "de": ["bis Monatsende"],
        "fr": ["d'ici la fin du mois"],
        "es": ["a finales de mes"],
        "nl": ["eind van de maand"],
    },
    "2026-12-01": {"en": ["by the 1st"], "fr": ["le 1er décembre"]},
    "2026-12-31": {"en": ["by the end of the quarter", "year end", "the end of next month"]},
    "2027-01-08": {"en": ["January 8"]},
    "2026-10-28": {"en": ["was due on 28 October"]},
}


@pytest.mark.parametrize(
    ("day", "code", "text"),
    [(day, code, text) for day, by in WRITTEN.items() for code in by for text in by[code]],
)
def test_a_date_as_people_write_it(day, code, text):
    assert days(text, code) == [day]


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ("en", "It costs 1234.5 or 2,400.00"),
        ("en", "Good morning, you may go"),
        ("en", "She is in room 9."),
        ("de", "Guten Morgen, so geht das"),
        ("es", "Cerramos los viernes junto al mar"),
    ],
)
def test_what_only_looks_like_a_date(code, text):
    assert days(text, code) == []


def test_a_day_that_does_not_exist_is_none():
    assert days("31 February", "en") == days("45/45", "en") == ["None"]


def test_spans_cross_weekends_and_short_months():
    assert days("in 2 working days", "en", date(2026, 11, 13)) == ["2026-11-17"]
    assert days("within a month", "en", date(2027, 1, 31)) == ["2027-02-28"]


def due(body, zone="Europe/London", subject="Harbour job", **fields):
    letter = reading(body, subject, **fields)
    [meaning] = understand([letter])
    claim = meaning.requests[0] if meaning.request > 0.5 else meaning.promise
    return str(deadline(letter, claim, TUESDAY, zone))


@pytest.mark.parametrize(
    ("body", "zone", "day"),
    [
        ("Please send the form by 12/11.", "Europe/London", "2026-11-12"),
        ("Please send the form by 12/11.", "America/Chicago", "2026-12-11"),
        ("Please send the form by 11/24.", "Europe/London", "2026-11-24"),
        ("Please send the form by 12/1.", "UTC", "2026-12-01"),
        ("Por favor, envía el formulario antes del 12/11.", "America/Mexico_City", "2026-11-12"),
    ],
)
def test_day_or_month_first(body, zone, day):
    assert due(body, zone) == day


@pytest.mark.parametrize(
    ("body", "day"),
    [
        ("We met on Monday. Could you send me the plans by Thursday?", "2026-11-12"),
        ("Please fill in the survey form. The deadline is 27 November.", "2026-11-27"),
        ("I'll send you the plans tomorrow.", "2026-11-11"),
        ("Could you send me the plans? I was in Hull on Monday.", "None"),
        ("Are you free for lunch on Thursday?", "None"),
    ],
)
def test_which_date_is_the_deadline(body, day):
    assert due(body) == day


def test_a_notices_deadline_may_be_a_field_of_its_own():
    body = "Please pay this invoice.\nIssued: 2 Nov 2026\nAmount: £410.00\nDue date: 2 Dec 2026"
    assert due(body, subject="Invoice 5521", sender="no-reply@mill.example") == "2026-12-02"


def test_the_parser_finds_most_deadlines_of_the_training_text():
    """The rest are such as "before the audit"."""
    found = [
        bool(mentions(tokens_of(braced), language_of(line)))
        for path in TEXT.glob("*.tsv")
        for line in path.read_text(encoding="utf-8").splitlines()
        for braced in re.findall(r"\{(.*?)\}", line)
    ]
    assert len(found) > 1_000
    assert sum(found) / len(found) > 0.85


PIECES = sorted({words for language in languages() for words in language.terms})
FIGURES = st.from_regex(r"[0-9]{1,5}([./:h-][0-9]{1,4}){0,2}\.?", fullmatch=True)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from(PIECES) | FIGURES, max_size=8),
    st.dates(date(1970, 1, 1), date(9999, 1, 1)),
    st.sampled_from([True, False, None]),
)
def test_any_run_of_date_words_gives_days_or_nothing(pieces, today, month_first):
    text = " ".join(pieces)
    for language in languages():
        for mention in mentions(tokens_of(text), language):
            assert isinstance(mention.day(today, month_first), date | None)
    assert isinstance(
        deadline(reading(text), Claim(1, "task", ["", text], 1), today, "UTC"), date | None
    )
