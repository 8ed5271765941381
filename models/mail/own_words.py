"""A body without its quotations, signature and footers."""

import re

from .languages import meanings, phrases
from .quotes import attribution, header_start, role_of
from .signatures import notice_at, paragraph_end, without_signature

TEXT_KEPT = 2_000
_LOOKED_AT = TEXT_KEPT + 600
"""Enough to recognise a header or a footer that begins just before the limit."""
_QUOTE = ">"
_QUOTED = re.compile(r"\n {0,3}>(?!From [^@\n]*\n[^>]|>> .*>>> *\n).*(?:\n {0,3}>.*)*")
"""Not a line that an mbox has escaped, nor GroupWise's header, after which nothing is marked."""
_BLANKS = re.compile(r"\n\n\n+")
_DECORATION = " \t\xa0-_*=#[]<~"
_SIGN_OFFS = frozenset(phrases("sign_offs"))
_HEAD = 6
_OPENINGS: dict[str, list[tuple[str, str]]] = {}
"""By their first letters, so that most lines cost one look-up."""
for _phrase, _key in (
    meanings("dividers", "devices", "footers", "notices")
    | dict.fromkeys(("diff --git ", "begin pgp signature"), "footers")
).items():
    _OPENINGS.setdefault(_phrase[:_HEAD], []).append((_phrase, _key))


def own_words(body: str, follows: bool, name: str = "") -> str:
    """`follows` is for a reply or a forward. `name` is the author's, which may head a signature."""
    text = "\n" + (body.replace("\r\n", "\n") if "\r" in body else body)
    if text.find(">", 0, _LOOKED_AT) > 0:
        text = _QUOTED.sub(f"\n{_QUOTE}", text)
    lines = text[1:_LOOKED_AT].split("\n")
    end, signed = _sift(lines, follows, name)
    del lines[end:]
    if signed is not None and signed < end - 1:
        lines = without_signature(lines, signed)
    text = "\n".join(lines).strip().rstrip(" \t\n-_=*")
    return (_BLANKS.sub("\n\n", text) if "\n\n\n" in text else text)[:TEXT_KEPT]


def _sift(lines: list[str], follows: bool, name: str) -> tuple[int, int | None]:
    """Blank what is not the author's among their lines. Gives where those end, and are signed."""
    signed = None
    written = 0
    closing = False
    for at, line in enumerate(lines):
        bare = line.strip(_DECORATION)
        if not bare:
            if line and _is_last_rule(lines, at):
                return at, signed
            continue
        if bare[0] == _QUOTE:
            if line == _QUOTE:
                lines[at], signed = "", None
                continue
            if bare.startswith(">>> ") and bare.endswith(">>>"):
                return at, signed
        if bare[:_HEAD].lower() in _OPENINGS and (kind := _opening(lines, at, bare)):
            if kind == "end" or (kind == "legal" and written > 1):
                return at, signed
            last = at + 1 if kind == "device" else paragraph_end(lines, at)
            lines[at:last] = [""] * (last - at)
            continue
        if ":" in bare or "：" in bare:
            # A memo or a web form opens with a header of its own.
            if role_of(line) and (follows or written > 1):
                if (start := header_start(lines, at)) is not None:
                    return start, signed
            elif role_of(line):
                continue
            elif bare[-1] in ":：":
                marked = next(filter(str.strip, lines[at + 1 : at + 4]), "") == _QUOTE
                if (start := attribution(lines, at, marked)) is not None:
                    if not marked:
                        return start, signed
                    lines[start : at + 1] = [""] * (at + 1 - start)
                    continue
        if closing or (bare == name and written and signed is None):
            signed = at
        closing = len(bare) < 32 and written > 0 and bare.lower().rstrip(",.!") in _SIGN_OFFS
        written += 1 + (len(bare) > 30)
    return len(lines), signed


def _opening(lines: list[str], at: int, bare: str) -> str | None:
    """`end`, or the kind of passage that begins with this line."""
    lowered = bare.lower().replace("’", "'")
    for phrase, key in _OPENINGS.get(lowered[:_HEAD], ()):
        if not lowered.startswith(phrase):
            continue
        if key == "notices":
            return notice_at(lines, at)
        if key == "devices":
            return "device" if len(bare.split()) < 9 and "?" not in bare else None
        if key == "footers":
            return "end" if any(map(str.strip, lines[:at])) else None
        ruled = lines[at].lstrip()[:2] in ("--", "__", "==", "**", "##")
        return "end" if ruled or lowered.rstrip(" :") == phrase else None
    return None


def _is_last_rule(lines: list[str], at: int) -> bool:
    """A rule ends the text only as the mark of a signature, of a patch or of a list's footer."""
    line, after = lines[at], " ".join(lines[at + 1 : at + 3])
    if line == "--":  # some programs trim the mark's space, but people write this between points
        return len(lines) - at < 12 and not any("?" in later for later in lines[at:])
    if line == "---":
        return any(" | " in later or later.startswith("diff ") for later in lines[at : at + 20])
    return line == "-- " or (line.startswith("____") and " mailing list" in after)
