"""Text into features: the sender's own words, their hashed stems, and what they ask for."""

import re
import string
from array import array
from collections.abc import Iterable

import Stemmer
from xxhash import xxh3_64_intdigest

from ..contract.events import BODY_READ
from ..learning.pep.inputs import TOKEN_SPACE
from ..memo import memoised

OWN_TEXT_READ = 2_000
WORDS_HASHED = 100

# Both start with a literal, which lets the search skip from line to line.
_QUOTED = re.compile(r"\n>.*")
_END_OF_OWN_TEXT = re.compile(
    r"\n[ \t]*(?:-{2,} ?(?:Original|Forwarded|Inline)|Begin forwarded|_{20}|\*{20}|-- ?\r?\n"
    r"|(?:From|To|Sent by):[ \t]|diff --git |Sent from my )"
)
_QUESTION = re.compile(r"\?(?![\w=])")
_ATTRIBUTION = re.compile(r"\n(?:On|At) .{0,160}\n?.{0,80}wrote:")
_SPACED = bytes.maketrans(string.punctuation.encode(), b" " * len(string.punctuation))
_WIDE_PUNCTUATION = re.compile("[“”‘’«»–—…¿¡、。，！？]")
_STEMMER = Stemmer.Stemmer("porter", 0)

STOP_WORDS = frozenset(
    """a about after all also am an and any are as at be because been before being but by can
    could d did do does for from had has have he her here him his how i if in into is it its just
    ll m me more most my no nor not of off on once only or other our out over re s she should so
    some such t than that the their them then there these they this those through to too under
    until up ve very was we were what when where which while who whom why will with would you
    your""".split()  # noqa: SIM905
)
_REQUESTS = re.compile(
    r" (?:(?:can|could|would|will|do|did|are|have) you|let (?:me|us) know|please|pls|plz"
    r"|your (?:thoughts|comments|approval|feedback|input|review|help)|get back to|(?:i|we) need)"
    r"(?= )"
)
_COURTESIES = frozenset(
    """thanks thank thx cheers ok okay great done noted perfect sounds welcome applied merci danke
    gracias congratulations congrats""".split()  # noqa: SIM905
)


def digest(text: str) -> int:
    """A stable 63-bit hash, never 0."""
    return xxh3_64_intdigest(text.encode(errors="replace")) >> 1 or 1


def words_of(text: str) -> list[str]:
    if not text.isascii():
        text = _WIDE_PUNCTUATION.sub(" ", text)
    # Bytes translate several times faster than a string does.
    return text.lower().encode(errors="replace").translate(_SPACED).decode().split()


@memoised
def word_token(word: str) -> int:
    return digest(_STEMMER.stemWord(word)) % TOKEN_SPACE


@memoised
def short_digest(text: str) -> int:
    """For what comes again and again, such as an address."""
    return digest(text)


def address_tokens(addresses: list[str], field: int) -> list[int]:
    """Each field takes other bits of an address's hash, so From and To are different tokens."""
    return [(whole >> 16 * field) % TOKEN_SPACE for whole in map(short_digest, addresses)]


def pack(tokens: Iterable[int]) -> bytes:
    return array("H", [*dict.fromkeys(tokens)]).tobytes()


class Text:
    """A body without its quotations and signature. It lasts only as long as its event."""

    __slots__ = ("has_patch", "length", "own", "question", "requests", "vocabulary", "words")

    def __init__(self, body: str) -> None:
        whole = "\n" + body[:BODY_READ]
        own, quoted = _QUOTED.subn("", whole) if ">" in whole else (whole, 0)
        own = own[:OWN_TEXT_READ]
        if end := _END_OF_OWN_TEXT.search(own):
            own = own[: end.start()]
        if quoted:
            own = _ATTRIBUTION.sub("", own)
        self.length = len(whole) - 1
        self.own = own
        self.has_patch = "+" in whole and "\n+++ " in whole
        self.words = words_of(own)
        self.vocabulary = set(self.words)
        self.question = _QUESTION.search(own) is not None or "？" in own
        self.requests = len(_REQUESTS.findall(f" {' '.join(self.words)} "))

    @property
    def asks(self) -> bool:
        return self.question or self.requests > 0

    @property
    def courtesy(self) -> bool:
        """A short acknowledgement, which expects nothing back."""
        opening = self.words[:6]
        return not self.asks and len(self.words) <= 30 and not _COURTESIES.isdisjoint(opening)

    @property
    def conciseness(self) -> float:
        """MOSR's share of words that are not stop words, or a half without a body."""
        if not self.words:
            return 0.5
        return 1 - sum(map(STOP_WORDS.__contains__, self.words)) / len(self.words)
