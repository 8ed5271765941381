"""Words and hashes."""

import re
import string

from xxhash import xxh3_64_intdigest

_SPACED = bytes.maketrans(string.punctuation.encode(), b" " * len(string.punctuation))
_WIDE_PUNCTUATION = re.compile("[“”‘’«»–—…¿¡、。，！？]")


def digest(text: str) -> int:
    """A stable 63-bit hash, never 0."""
    return xxh3_64_intdigest(text.encode(errors="replace")) >> 1 or 1


def topic_key(topic: str) -> int:
    """Shorter, since every message is stored with it and two topics may share one unharmed."""
    return digest(topic) >> 31 or 1


def words_of(text: str) -> list[str]:
    if not text.isascii():
        text = _WIDE_PUNCTUATION.sub(" ", text)
    # Bytes translate several times faster than a string does.
    return text.lower().encode(errors="replace").translate(_SPACED).decode().split()
