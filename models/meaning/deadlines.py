"""Which of the dates near a request or a promise is its deadline, if any is."""

from collections.abc import Iterable, Iterator
from itertools import repeat
from typing import NamedTuple

from ..contract.events import Need
from .dates import Mention, mentions, tokens_of
from .languages import Language
from .model import UNIT

REACH, NOTICE_REACH = 2, 6
"""In sentences, to either side. A notice has a line for each field. The subject is always near."""
PLAIN = UNIT
"""A date with this score ends the search."""
_LONGEST = 600
"""In characters. What a sentence says after that is not searched."""
_AMERICAN_ZONES = (
    "America/", "US/", "Canada/", "Pacific/Honolulu", "Pacific/Guam", "Asia/Manila",
    "EST", "CST", "MST", "PST",
)  # fmt: skip


class Setting(NamedTuple):
    """A request or a promise, in its message."""

    sentences: list[str]
    """The subject comes first."""
    at: int
    need: Need
    language: Language
    is_notice: bool


class Candidate(NamedTuple):
    sentence: int
    mention: Mention
    cues: list[str]
    """The features by which it is weighed."""


def candidates(setting: Setting) -> Iterator[Candidate]:
    """Nearest first."""
    sentences, at, need, language, is_notice = setting
    reach = NOTICE_REACH if is_notice else REACH
    near = {0, *range(max(at - reach, 0), min(at + reach + 1, len(sentences)))}
    side = "notice" if is_notice else "promise" if need == "promise" else "request"
    earlier = 0
    for index in sorted(near, key=lambda index: (abs(index - at), -index)):
        tokens = tokens_of(sentences[index][:_LONGEST])
        found = mentions(tokens, language)
        if not found:
            continue
        place = "own" if index == at else "subject" if index == 0 else "other"
        words = ["^", "^", "^", *["0" if t[0].isdigit() else t for t in tokens], "$", "$"]
        for rank, mention in enumerate(found):
            start, stop, form = mention.start + 3, mention.stop + 3, mention.form
            third, second, last = words[start - 3 : start]
            around = {*words[max(start - 7, 3) : start], *words[stop : stop + 5]} - {"0", ","}
            cues = [
                f"{place} {need}",
                f"{place} {side} {form}",
                f"{place} {side} at {max(-2, min(index - at, 3))}",
                f"{place} {side} beyond {min(earlier, 2)}",
                f"{place} {min(rank, 2)} of {min(len(found), 3)}",
                f"form {form}",
                f"after {last}",
                f"after {second} {last}",
                f"after {last} {words[start]}",
                f"{place} {side} after {last}",
                f"second {second[:5]}",
                f"third {third[:5]}",
                f"before {words[stop]}",
                f"before {words[stop]} {words[stop + 1]}",
                *[f"holds {word}" for word in {*words[start:stop]} - {"0", ","}],
                *[f"near {word[:5]}" for word in around],
                *[f"{index == at:d} {side} {word[:6]}" for word in around],
            ]
            yield Candidate(index, mention, cues)
        earlier += len(found)


def likeliest(found: Iterable[Candidate], weights: dict[str, int]) -> list[Candidate]:
    """Those that are more likely deadlines than not, likeliest first."""
    scored: list[tuple[int, Candidate]] = []
    settled = None
    for candidate in found:
        if settled not in (None, candidate.sentence):
            break
        score = sum(map(weights.get, candidate.cues, repeat(0)))
        if score > 0:
            scored.append((score, candidate))
        if score >= PLAIN:
            settled = candidate.sentence
    return [candidate for _, candidate in sorted(scored, key=lambda pair: -pair[0])]


def month_first(language: Language, zone: str) -> bool | None:
    """Whether 3/4 is in March. None for English in an unknown place."""
    if language.code != "en":
        return False
    return None if zone in ("", "UTC") else zone.startswith(_AMERICAN_ZONES)
