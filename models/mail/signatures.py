"""What follows an author's words or is put before them: signatures, legal notices and banners."""

import re

from .languages import mentions, phrases

_LEGAL = phrases("legal")
_MISDIRECTED = phrases("misdirected")
_BANNER = phrases("banners")
_TERMS = _LEGAL + _MISDIRECTED + _BANNER
_SENTENCE_END = re.compile(r"[.?!](?:\s|$)")
_POSTSCRIPT = re.compile(r"\s*(?:p\.? ?p?\.? ?[sd]\b|btw\b|n\.?b\b)", re.IGNORECASE)
_PARTICLES = frozenset({"de", "da", "di", "van", "von", "der", "den", "la", "del", "dos", "af"})
_SIGNATURE_LINES = 15


def paragraph_end(lines: list[str], at: int) -> int:
    """The line after the notice that begins at `at`. Text from HTML has no blank line there."""
    end = at + 1
    while end < min(len(lines), at + 12) and lines[end].strip():
        stops = lines[end - 1].rstrip().endswith((".", "!", "?"))
        if stops and not mentions(" ".join(lines[end : end + 2]).lower(), _TERMS):
            break
        end += 1
    return end


def notice_at(lines: list[str], at: int) -> str | None:
    """`banner` for a gateway's warning, `legal` for a disclaimer, and None for anything else.

    People begin sentences alike and call their own mail confidential, but only a disclaimer also
    wonders whether it has reached the wrong reader.
    """
    first = _joined(lines[at : paragraph_end(lines, at)])
    if sum(term in first for term in _BANNER) > 1:
        return "banner"
    if len(first) < 60 and not first.endswith((".", "?")):  # a heading
        first = _joined(lines[at : at + 12])
    if not mentions(" ".join(_SENTENCE_END.split(first, 2)[:2]), _TERMS):
        return None
    # Of terms that share a stem, as those of related languages do, one counts.
    terms = len({first.find(term) for term in _LEGAL} - {-1})
    return "legal" if terms > 2 or (terms and mentions(first, _MISDIRECTED)) else None


def without_signature(lines: list[str], at: int) -> list[str]:
    """The lines less a block of titles and numbers under the name at `at`. A postscript stays."""
    block = [line.strip() for line in lines[at + 1 :] if line.strip()]
    if not block or not _is_name(lines[at]) or _is_prose(block[0]):
        return lines
    postscript = next((n for n in range(at + 1, len(lines)) if _POSTSCRIPT.match(lines[n])), None)
    if postscript is None and len(block) > _SIGNATURE_LINES:
        return lines
    return lines[: at + 1] + (lines[postscript:] if postscript else [])


def _joined(lines: list[str]) -> str:
    return " ".join(" ".join(lines)[:1_200].lower().split())


def _is_name(line: str) -> bool:
    words = re.split(r" [|·–-] |, ", line, maxsplit=1)[0].split()
    capitals = all(word[0].isupper() or word in _PARTICLES for word in words)
    return 0 < len(words) < 5 and capitals and not line.rstrip().endswith(("?", "!", ":", ","))


def _is_prose(line: str) -> bool:
    words = line.split()
    lower = sum(word.islower() and word.isalpha() for word in words)
    listed = line.startswith(("- ", "* ", "• ", "1. ", "1) ")) or line.endswith(":")
    return listed or "?" in line or (lower > 2 and lower * 2 > len(words))
