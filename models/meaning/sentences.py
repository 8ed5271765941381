"""The sentences of a message, however its lines were broken."""

import re

FIRST, LAST = 1_100, 400
"""Of a longer text, only so many characters at each end are read. Requests are seldom between."""
OPENING, CLOSING = 16, 8
"""The same, in sentences."""
WRAPPED, UNWRAPPED = 55, 100
"""A line between these lengths may have been broken to fit. Others were ended on purpose."""

_SHORT_FORMS = ("[A-Za-z]", "Mr|Ms|Dr|St|Nr|Hr|Fr|Sr|ca|vs", "Mrs|Mme|Sra|Sig|bzw|ggf", "Prof|inkl")
_NO_SHORT_FORM = "".join(rf"(?<![ .\n(](?:{forms})\.)" for forms in _SHORT_FORMS)
_GERMAN_MONTH = r"J[aäu][nl]|Feb|Mär|Apr|Mai\b|Aug|Sep|Okt|Nov|Dez"
_IN_A_DATE = rf"(?<=\d\.)(?<!\d\d\d\.) (?:{_GERMAN_MONTH}|[a-zäöü])"
# Each starts with a literal, which lets the search skip from one candidate to the next. A wrap
# follows a full line and leads to no bullet or field, or else it leads on in lower case.
_WRAP = re.compile(
    rf"\n(?:(?<=[^\n]{{{WRAPPED}}}\n)(?<![^\n]{{{UNWRAPPED}}}\n)"
    r"(?![-*•>\n]|\d\d?[.)] |[\w ]{2,24}: )"
    r"|(?<=[^\n.!?:,]\n)(?=[a-zß-ÿ](?!ttp)))"
)
_FULL_STOP = re.compile(rf"\.(?=[\"')”]? ){_NO_SHORT_FORM}(?!{_IN_A_DATE})(?! \d)[\"')”]?")


def sentences_of(text: str) -> list[str]:
    if len(text) > FIRST + LAST:
        text = f"{text[:FIRST]}\n\n{text[-LAST:]}"
    text = "\n".join(map(str.strip, text.splitlines()))
    text = _FULL_STOP.sub(".\n", "\n" + _WRAP.sub(" ", text))
    lines = text.replace("? ", "?\n").replace("! ", "!\n").split("\n")
    found = [*filter(None, map(str.strip, lines))]
    del found[OPENING:-CLOSING]
    return found
