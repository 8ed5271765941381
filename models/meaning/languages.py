"""How each language writes dates: the tables of `languages.toml`."""

import re
import tomllib
from collections import Counter
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from ..mail.words import words_of
from .letters import plain_letters

TOKEN = re.compile(
    r"(?=[^ ])(?:[a-z]+|\d{4}-\d\d-\d\d|\d\d?[./-]\d\d?(?:[./-]\d{4}|[./-]\d\d|\.)?(?!\d)"
    r"|\d\d?[:h]\d\d|\d\d?\.(?!\d)|\d+(?:[.,]\d+)*|[?,:()%$\x80\xa3#])"
)
"""Over `plain_letters`. A date in figures, a time and a German ordinal are one token each."""

Term = tuple[str, int]
"""A letter of the grammar in dates.py, and its value."""

_SERIES = {"months": ("M", 1), "weekdays": ("W", 0), "days": ("D", 0), "numbers": ("n", 1)}
_SINGLES = {
    "hour": "h", "minute": "u", "day": "d", "week": "w", "fortnight": "f", "month": "m",
    "quarter": "q", "year": "a", "weekend": "E", "working": "b", "next": "x", "coming": "k",
    "this": "t", "last": "l", "start": "s", "middle": "i", "end": "e", "the": "T", "of": "F",
    "ordinal": "r", "clock": "C", "time_of_day": "P", "week_number": "K", "by": "B",
    "working_day": "j", "no_date": "_",
}  # fmt: skip


class Language(NamedTuple):
    code: str
    common: frozenset[str]
    """Words by which it is recognised."""
    terms: dict[str, list[Term]]
    """By their tokens, with spaces between."""
    openers: dict[str, int]
    """For the first token of each term, the most tokens of a term that starts so."""
    signs: frozenset[str]
    """Every date that is not in figures holds one of these tokens."""
    dotted_ordinals: bool


def _key(spelling: str) -> str:
    return " ".join(TOKEN.findall(plain_letters(spelling)))


def _terms(table: dict[str, Any]) -> dict[str, list[Term]]:
    groups = [(table.get(name, ""), (letter, 0)) for name, letter in _SINGLES.items()]
    for name, (letter, first) in _SERIES.items():
        groups += [(words, (letter, value)) for value, words in enumerate(table[name], first)]
    groups += [(words, ("n", int(value))) for value, words in table["more_numbers"].items()]
    groups.append((table["first"], ("o", 1)))
    for ending in table.get("weekday_endings", "").split("|"):
        names = (words.partition("|")[0] for words in table["weekdays"])
        groups += [(name + ending, ("W", day)) for day, name in enumerate(names)]
    terms = {_key(word): [term] for words, term in groups for word in words.split("|") if word}
    for compound, parts in table.get("compounds", {}).items():
        terms[_key(compound)] = [terms[part][0] for part in _key(parts).split()]
    return terms


@cache
def languages() -> list[Language]:
    tables = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    own = {code: _terms(table) for code, table in tables.items()}
    # A long word for a day or a month is understood in any mail, since a short message may not
    # show its language. A short one, such as "mar" or "do", means something else elsewhere.
    shared = {
        words: term
        for terms in own.values()
        for words, term in terms.items()
        if term[0][0] in "MWD" and len(words) > 4
    }
    found = []
    for code, table in tables.items():
        terms = shared | own[code]
        openers: dict[str, int] = {}
        for first, *rest in map(str.split, terms):
            openers[first] = max(openers.get(first, 1), 1 + len(rest))
        common = frozenset([*plain_letters(table["common"]).split(), *own[code]])
        signs = frozenset(
            max(words.split(), key=len)
            for words, (*_, (letter, _)) in terms.items()
            if letter in "MWDPEuhdjwfmqao"
        )
        dotted = table.get("dotted_ordinals", False)
        found.append(Language(code, common, terms, openers, signs, dotted))
    return found


@cache
def _votes() -> dict[str, int]:
    """For each common word, a byte for each language, so that one sum counts them all."""
    votes: Counter[str] = Counter()
    for place, language in enumerate(languages()):
        votes.update(dict.fromkeys(language.common, 1 << 8 * place))
    return dict(votes)


def language_of(text: str) -> Language:
    """English, if nothing speaks for another."""
    words = set(words_of(plain_letters(text[:400])))
    counts = sum(filter(None, map(_votes().get, words))).to_bytes(len(languages()), "little")
    return languages()[counts.index(max(counts))]
