"""Every expression in a sentence that could be a date, and the day that it names.

Tokens become letters, by the language's table, and each form of date is a pattern of letters:

    n number     o ordinal   y year       N date in figures   c time      C "pm"      r "th"
    M month      W weekday   D today...   P "noon"            E weekend   K "week no."
    u minute     h hour      d day        j working day       b "working"
    w week       f fortnight m month      q quarter           a year
    x next       k coming    t this       l last              s start     i middle    e end
    T "the"      F "of"      B "by"       , comma             _ any other word

Whether an expression is a deadline is not decided here, so the patterns are generous.
"""

import re
from collections.abc import Callable
from datetime import date
from typing import NamedTuple

from . import days
from .days import Phrase
from .languages import TOKEN, Language, Term
from .letters import plain_letters

_FORMS: dict[str, tuple[str, Callable[[Phrase], date | None]]] = {
    "figures": ("(?:[xkt]?W[,FT]*)?N(?![Ch])", days.in_figures),
    "day and month": (
        "(?:[xkt]?W[,FT]*)?(?:T?[no][FT]?M|MT?[no](?![hudjwC]))(?:[,F]?y)?",
        days.by_name,
    ),
    "week number": ("Kn", days.week_number),
    "weekday of week": ("W[FT]*(?:[xkt]w|w[xk])|(?:[xkt]w|w[xk])[,B_]?W", days.weekday_of_week),
    "day of month": (
        "[xkt]?W,?[FT]*[no](?![hudjwCc])|(?:T?o|Tk?d?n(?![hudjwmbC]))(?:[FT]*[txk]?m)?|dn(?![hudjwC])",
        days.day_of_month,
    ),
    "weekday": ("[xktl]?W[xkl]?", days.weekday),
    "relative": ("D", days.relative),
    "span": ("n[xk]?b?[dj]b?|n[xk]?[wfm]|f", days.after_span),
    "clock": ("Bn[hC]|nC|N[Ch]|B?c[Ch]?", days.same_day),
    "hours": ("n[xk]?[hu]|[Txk]h", days.after_span),
    "part of month": ("[sie][FT]*(?:m[FT]*)?M", days.part_of_month),
    "weekend": ("[xktl]?E[xkl]?", days.weekend),
    "part of period": ("[sie][FT]*[xktl]?[wmqa][xktl]?|[wmqa]e", days.part_of_period),
    "period": ("[xkt][wmq]|[wm][xkt]", days.part_of_period),
    "time of day": ("t?P|e[FT]*d|eT", days.same_day),
    "bare hour": ("Bn(?![_,]?[nMdjwmb])", days.same_day),
}
_GRAMMAR = re.compile(f"(?=[^_,F])(?:{'|'.join(f'({form})' for form, _ in _FORMS.values())})")
_NAMES = list(_FORMS)
TIMES = frozenset({"clock", "time of day", "bare hour"})
"""Forms that mean today only if no day stands beside them."""
_DIGIT = re.compile(r"\d")
_OTHER: Term = "_", 0
_FIGURES = re.compile(
    r"(\d\d?)|(\d\d?)\.|((?:19|20)\d\d)|(\d+[:h]\d+|\d+\.(?:00|1[3-9]|[2-5]\d)\.?)"
    r"|(\d{4}-\d\d-\d\d|\d\d?[./-]\d\d?(?:[./-]\d{4}|[./-]\d\d|\.)?)"
)


class Mention(NamedTuple):
    form: str
    start: int
    stop: int
    """With `start`, a slice of the sentence's tokens."""
    terms: list[Term]
    figures: str
    """Its last token."""

    def day(self, today: date, month_first: bool | None) -> date | None:
        """None if there is no such day. `month_first` is None if the custom is unknown."""
        try:
            return _FORMS[self.form][1](Phrase(dict(self.terms), self.figures, today, month_first))
        except (ValueError, OverflowError):
            return None


def tokens_of(sentence: str) -> list[str]:
    return TOKEN.findall(plain_letters(sentence))


def mentions(tokens: list[str], language: Language) -> list[Mention]:
    if language.signs.isdisjoint(tokens) and not _DIGIT.search("".join(tokens)):
        return []
    terms, starts, stops = _terms(tokens, language)
    found = []
    for match in _GRAMMAR.finditer("".join([letter for letter, _ in terms])):
        first, after = match.span()
        form, stop = _NAMES[(match.lastindex or 1) - 1], stops[after - 1]
        found.append(Mention(form, starts[first], stop, terms[first:after], tokens[stop - 1]))
    if len(found) < 2:
        return found
    dated = [mention for mention in found if mention.form not in TIMES]
    return [
        mention
        for mention in found
        if mention.form not in TIMES
        or not any(mention.start - 4 <= d.stop and d.start <= mention.stop + 3 for d in dated)
    ]


def _terms(tokens: list[str], language: Language) -> tuple[list[Term], list[int], list[int]]:
    """The terms, with the token at which each starts and stops. The longest spelling wins."""
    terms: list[Term] = []
    starts: list[int] = []
    stops: list[int] = []
    stop = 0
    for start, token in enumerate(tokens):
        if start < stop:
            continue
        longest = language.openers.get(token, 0)
        if not longest and token.isalpha():
            terms.append(_OTHER)
            starts.append(start)
            stops.append(start + 1)
            continue
        for size in range(longest, 0, -1):
            if found := language.terms.get(" ".join(tokens[start : start + size])):
                stop = min(start + size, len(tokens))
                break
        else:
            found, stop = [_unlisted(token, language)], start + 1
        if found[0][0] == "r" and terms and terms[-1][0] == "n":
            terms[-1], stops[-1] = ("o", terms[-1][1]), stop
            continue
        for term in found:
            terms.append(term)
            starts.append(start)
            stops.append(stop)
    return terms, starts, stops


def _unlisted(token: str, language: Language) -> Term:
    if token[0].isdigit() and (match := _FIGURES.fullmatch(token)):
        letter = "noycN"[(match.lastindex or 1) - 1]
        if letter == "o" and not language.dotted_ordinals:
            letter = "n"
        return letter, int(token.rstrip(".")) if letter in "noy" else 0
    return (",", 0) if token == "," else _OTHER
