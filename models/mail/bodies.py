"""One text from a message's plain and HTML parts."""

import codecs
import re

from ..contract.events import BODY_READ
from .html import HTML_READ, html_text
from .words import words_of

STUB_LENGTH = 600
"""A plain part that is no longer may only say that the message is in the HTML."""
_ALTERNATIVE = re.compile(rb"(?i)multipart/alternative")
_WINDOWS_1252 = codecs.charmap_build(
    "".join(bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in range(256))
)


def body_text(plain: list[str], html: list[str], raw: bytes) -> str:
    text = "\n".join(_as_utf8(part[: 2 * BODY_READ]) for part in plain)
    if html and len(text.strip()) <= STUB_LENGTH:
        shown = html_text(_as_utf8("\n".join(html)[:HTML_READ]))
        # Outside an alternative, the HTML is a further part, such as a list's footer.
        if not text.strip() or (_is_stub(text, shown) and _ALTERNATIVE.search(raw)):
            text = shown
    return text[: 2 * BODY_READ].replace("\r\n", "\n")[:BODY_READ]


def _is_stub(text: str, shown: str) -> bool:
    """In any language: it says something else than the HTML does, or only a small part of it."""
    words = set(words_of(re.sub(r"https?://\S+", "", text)))
    others = set(words_of(shown[:BODY_READ]))
    return bool(others) and (2 * len(words & others) < len(words) or 3 * len(words) < len(others))


def _as_utf8(text: str) -> str:
    """The parser takes unlabelled text for Windows-1252, but what is valid as UTF-8 is that."""
    if text.isascii():
        return text
    try:
        written = codecs.charmap_encode(text, "strict", _WINDOWS_1252)[0]
        decoded = codecs.utf_8_decode(written, "strict", False)[0]  # it may be cut in a character
    except UnicodeError:
        return text
    return text if decoded.isascii() else decoded
