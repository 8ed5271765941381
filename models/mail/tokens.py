"""The papers' view of a text: PEP's hashed stems, and MOSR's conciseness."""

from array import array

import Stemmer

from .words import digest, words_of

TOKEN_SPACE = 1 << 14
WORDS_HASHED = 100
RECIPIENTS_HASHED = 10
LONGEST_WORD = 60
WORDS_REMEMBERED = 1 << 16

STOP_WORDS = frozenset(
    """a about after all also am an and any are as at be because been before being but by can
    could d did do does for from had has have he her here him his how i if in into is it its just
    ll m me more most my no nor not of off on once only or other our out over re s she should so
    some such t than that the their them then there these they this those through to too under
    until up ve very was we were what when where which while who whom why will with would you
    your""".split()  # noqa: SIM905
)
_STEMMER = Stemmer.Stemmer("porter", 0)


def stems(topic: str, words: list[str]) -> bytes:
    """The distinct tokens of a subject and a text."""
    read = words_of(topic) + words[:WORDS_HASHED]
    return array("H", [*dict.fromkeys(map(_tokens.__getitem__, read))]).tobytes()


def tokens(sender: str, to: list[str], cc: list[str], stems: bytes) -> bytes:
    """PEP's basic features: From, To, Cc, and the stems of the subject and the text."""
    # Each field takes other bits of an address's hash, so From and To are different tokens.
    found = {
        digest(sender) % TOKEN_SPACE,
        *[(digest(address) >> 16) % TOKEN_SPACE for address in to[:RECIPIENTS_HASHED]],
        *[(digest(address) >> 32) % TOKEN_SPACE for address in cc[:RECIPIENTS_HASHED]],
    }
    found.difference_update(array("H", stems))
    return array("H", sorted(found)).tobytes() + stems


def conciseness(words: list[str]) -> float:
    """The share of words that are not stop words, or a half without a body."""
    return 1 - sum(map(STOP_WORDS.__contains__, words)) / len(words) if words else 0.5


class _Tokens(dict[str, int]):
    """A bounded memo. Every word is looked up, and `lru_cache` would cost more than the look-up."""

    def __missing__(self, word: str) -> int:
        token = digest(_STEMMER.stemWord(word[:LONGEST_WORD])) % TOKEN_SPACE
        if len(self) >= WORDS_REMEMBERED:
            self.clear()
        if len(word) <= LONGEST_WORD:
            self[word] = token
        return token


_tokens = _Tokens()
