"""Text as one byte a letter, in lower case and without accents."""

import codecs
import unicodedata

_ENCODING = "cp1252"
_LOOKALIKES = {"’": "'", "‘": "'", "´": "'", "`": "'", "–": "-", "—": "-", "ß": "s", "œ": "o"}
PICTURE = "¤"
"""Stands for any emoji or other symbol."""


def _stand_in(error: UnicodeError) -> tuple[str, int]:
    """What Western European text cannot hold: other accents, other scripts, and pictures."""
    assert isinstance(error, UnicodeEncodeError)
    return "".join(map(_nearest, error.object[error.start : error.end])), error.end


def _nearest(character: str) -> str:
    base = unicodedata.normalize("NFKD", character)[0]
    kind = unicodedata.category(character)
    if base.isascii():
        return base
    if character == "؟":
        return "?"
    return {"L": "x", "S": PICTURE, "P": " ", "Z": " "}.get(kind[0], "")


def _plain(byte: int) -> int:
    character = bytes([byte]).decode(_ENCODING, "ignore").lower() or " "
    character = _LOOKALIKES.get(character, character)
    base = unicodedata.normalize("NFKD", character)[0]
    return (base if base.isascii() else character).encode(_ENCODING)[0]


codecs.register_error("inboxrank.letters", _stand_in)
_PLAIN = bytes(map(_plain, range(256)))


def folded(text: str) -> bytes:
    encoding = "ascii" if text.isascii() else _ENCODING
    return text.encode(encoding, "inboxrank.letters").translate(_PLAIN)


def plain_letters(text: str) -> str:
    return folded(text).decode("latin-1")
