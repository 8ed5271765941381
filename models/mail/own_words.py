"""A body without its quotations, signature and footers."""

import re

from .languages import meanings, phrases
from .quotes import attribution, bare_header_start, header_start, role_of
from .signatures import notice_at, paragraph_end, without_signature

TEXT_KEPT = 2_000
_LOOKED_AT = TEXT_KEPT + 600
"""Enough to recognise a header or a footer that begins just before the limit."""
_QUOTE = ">"
_MARKED = re.compile(r">(?:(?<=\n>)|(?<=\n >)|(?<=\n  >))")
_QUOTED = re.compile(r"\n {0,2}>(?!From [^@\n]*\n[^>]|>> .*>>> *\n).*(?:\n {0,2}>.*)*")
"""Not a line that an mbox has escaped, nor GroupWise's header, after which nothing is marked."""
_PATCH = re.compile(r"\n(?:diff --git |--- .*\n\+\+\+ )")
_GLUED = re.compile(r"-----(?<=[^\s-]-----) ?[^\W\d].{10,120}-----")
"""A divider that begins on the author's last line."""
_OMISSIONS = ("", "...", "[...]", "[…]", "(...)", "[snip]", "<snip>")
_BLANKS = re.compile(r"\n\n\n+")
_DECORATION = " \t\xa0-_*=+#[]<~"
_SIGN_OFFS = frozenset(phrases("sign_offs"))
_HEAD = 6
_OPENINGS: dict[str, list[tuple[str, str]]] = {}
"""By their first letters, so that most lines cost one look-up."""
for _phrase, _key in (
    meanings("dividers", "devices", "footers", "notices") | {"begin pgp signature": "dividers"}
).items():
    _OPENINGS.setdefault(_phrase[:_HEAD], []).append((_phrase, _key))


def own_words(body: str, follows: bool, name: str = "") -> str:
    """`follows` is for a reply or a forward. `name` is the author's, which may head a signature."""
    text = "\n" + (body.replace("\r\n", "\n") if "\r" in body else body)
    if _MARKED.search(text, 0, _LOOKED_AT):
        text = _QUOTED.sub(f"\n{_QUOTE}", text)
    text = text[:_LOOKED_AT]
    if "--" in text:
        text = _GLUED.sub(r"\n\g<0>", _PATCH.split(text, 1)[0])
    lines = text[1:].split("\n")
    end, signed = _sift(lines, follows, name)
    del lines[end:]
    if signed is not None and signed < end - 1:
        lines = without_signature(lines, signed)
    text = "\n".join(lines).strip().rstrip(" \t\n-_=*")
    return (_BLANKS.sub("\n\n", text) if "\n\n\n" in text else text)[:TEXT_KEPT]


def _sift(lines: list[str], follows: bool, name: str) -> tuple[int, int | None]:
    """Blank what is not the author's among their lines. Gives where those end, and are signed."""
    signed = None
    written = closing = False
    for at, line in enumerate(lines):
        if not line:
            continue
        if not (bare := line.strip(_DECORATION)):
            if line[0] in "-_" and _is_last_rule(lines, at, written):
                return at, signed
            continue
        if line == _QUOTE:
            lines[at], signed = "", None
            continue
        if bare[:_HEAD].lower() in _OPENINGS and (kind := _opening(lines, at, bare)):
            if kind == "divider" or (kind in ("footer", "legal") and _has_substance(lines[:at])):
                return at, signed
            last = at + 1 if kind == "device" else paragraph_end(lines, at)
            lines[at:last] = [""] * (last - at)
            continue
        if ":" in bare or "：" in bare or line[-1] == "-":
            # A memo or a web form opens with a header of its own.
            start = (
                _quotation(lines, at, follows) if follows or written or bare[-1] == ":" else None
            )
            if start is not None:
                return start, signed
        if closing or (bare == name and written and signed is None):
            signed = at
        closing = written and len(bare) < 32 and bare.lower().rstrip(",.!") in _SIGN_OFFS
        written = written or bool(lines[at])
    return len(lines), signed


def _quotation(lines: list[str], at: int, follows: bool) -> int | None:
    """Where an unmarked quotation begins, if this line heads one. A marked one's head goes."""
    line = lines[at].rstrip(" \xa0*")
    if role_of(line):
        return header_start(lines, at, follows)
    if line.startswith(">>> ") and line.endswith(">>>"):
        return at
    if not line.endswith((":", "：", " ----")):
        return bare_header_start(lines, at) if len(line) < 30 else None
    after = (later for later in lines[at + 1 : at + 6] if later.strip() not in _OMISSIONS)
    marked = next(after, "") == _QUOTE
    start = attribution(lines, at, marked, follows)
    if start is None or not marked:
        return start
    end = lines.index(_QUOTE, at)
    lines[start:end] = [""] * (end - start)
    return None


def _has_substance(lines: list[str]) -> bool:
    """More than a greeting. Some put their notice above the text."""
    text = " ".join(lines).strip()
    return bool(text) and not (text.endswith(",") and len(text) < 40)


def _opening(lines: list[str], at: int, bare: str) -> str | None:
    """The kind of passage that begins with this line, if it is not the author's."""
    lowered = bare.lower().replace("’", "'")
    for phrase, key in _OPENINGS.get(lowered[:_HEAD], ()):
        if not lowered.startswith(phrase):
            continue
        if key == "notices":
            return notice_at(lines, at)
        if key == "devices":
            return "device" if len(bare.split()) < 9 and "?" not in bare else None
        if key == "footers":
            return "footer"
        ruled = lines[at].lstrip()[:2] in ("--", "__", "==", "**", "##")
        return "divider" if ruled or lowered.rstrip(" :") == phrase else None
    return None


def _is_last_rule(lines: list[str], at: int, written: bool) -> bool:
    """A rule ends the text only as the mark of a signature, of a patch or of a list's footer."""
    line, after = lines[at], " ".join(lines[at + 1 : at + 3])
    if line == "---":
        return any(" | " in later or later.startswith("diff ") for later in lines[at : at + 20])
    if not written:  # they typed below their signature's mark
        return False
    if line == "--":  # some programs trim the mark's space, but people write this between points
        return len(lines) - at < 12 and not any("?" in later for later in lines[at:])
    return line == "-- " or (line.startswith("____") and " mailing list" in after)
