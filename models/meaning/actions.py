"""A name for what a request asks, for its reason. Whether it asks at all is the model's to say."""

import re

_STEMS = {
    "approve": "approv approu aprob apruéb aprueb aprov genehmig freigab freigeb goedkeur",
    "sign": "sign$ signat signe countersign unterschr unterzeich firm[ae] onderteken assina",
    "pay": "pay$ payment overdue settle$ zahl überweis paye paiem régle pag[aou] betaal betal",
    "review": "review proofread prüf relire relis relect revis rivede nakijk",
    "confirm": "confirm bestätig conferm bevestig",
    "send something": "send$ schick sende envo[iy] envi[aeí] manda invia stuur stur",
    "call": "call$ ring$ anruf rückruf appel rappele llam chiam bellen ligar",
}
"""In English, German, French, Spanish, Italian, Dutch and Portuguese. `$` ends a word."""
_ACTIONS = list(_STEMS)
_NAMED = re.compile(
    r"\b(?:"
    + "|".join(f"({'|'.join(stems.split())})" for stems in _STEMS.values()).replace("$", r"\b")
    + ")"
)


def action_in(sentence: str) -> str:
    """A verb to follow "Asks you to", or nothing."""
    found = _NAMED.search(sentence.lower())
    return _ACTIONS[(found.lastindex or 1) - 1] if found else ""
