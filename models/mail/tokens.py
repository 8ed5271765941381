"""The papers' view of a text: PEP's hashed stems, and MOSR's conciseness."""

from array import array
from functools import lru_cache

import Stemmer

from .words import digest, words_of

TOKEN_SPACE = 1 << 14
WORDS_HASHED = 100
RECIPIENTS_HASHED = 10
LONGEST_WORD = 60

STOP_WORDS = frozenset(
    """a about after all also am an and any are as at be because been before being but by can
    could d did do does for from had has have he her here him his how i if in into is it its just
    ll m me more most my no nor not of off on once only or other our out over re s she should so
    some such t than that the their them then there these they this those through to too under
    until up ve very was we were what when where which while who whom why will with would you
    your""".split()  # noqa: SIM905
)
_STEMMER = Stemmer.Stemmer("porter", 0)


def tokens(sender: str, to: list[str], cc: list[str], topic: str, words: list[str]) -> bytes:
    """PEP's basic features: From, To, Cc, and the stems of the subject and the text."""
    read = words_of(topic) + words[:WORDS_HASHED]
    if max(map(len, read), default=0) > LONGEST_WORD:  # so that the cache is bounded in bytes
        read = [word[:LONGEST_WORD] for word in read]
    # Each field takes other bits of an address's hash, so From and To are different tokens.
    found = [
        digest(sender) % TOKEN_SPACE,
        *[(digest(address) >> 16) % TOKEN_SPACE for address in to[:RECIPIENTS_HASHED]],
        *[(digest(address) >> 32) % TOKEN_SPACE for address in cc[:RECIPIENTS_HASHED]],
        *map(_token, read),
    ]
    return array("H", [*dict.fromkeys(found)]).tobytes()


def conciseness(words: list[str]) -> float:
    """The share of words that are not stop words, or a half without a body."""
    return 1 - sum(map(STOP_WORDS.__contains__, words)) / len(words) if words else 0.5


@lru_cache(1 << 16)
def _token(word: str) -> int:
    return digest(_STEMMER.stemWord(word)) % TOKEN_SPACE
