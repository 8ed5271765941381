"""Which of the dates near a request or a promise is its deadline, if any is."""

from collections.abc import Iterator
from typing import NamedTuple

from ..contract.events import Need
from .dates import Mention, mentions, tokens_of
from .languages import Language

REACH = 5
"""In sentences, to either side. The subject is always within reach."""
_LONGEST = 120
"""In tokens. What a sentence says after that is not searched."""
_AMERICAN_ZONES = (
    "America/", "US/", "Canada/", "Pacific/Honolulu", "Pacific/Guam", "Asia/Manila",
    "EST", "CST", "MST", "PST",
)  # fmt: skip


class Candidate(NamedTuple):
    sentence: int
    mention: Mention
    cues: list[str]
    """The features by which it is weighed."""


def candidates(
    sentences: list[str], at: int, need: Need, language: Language
) -> Iterator[Candidate]:
    """The dates near sentence `at`, nearest first. Sentence 0 is the subject."""
    near = {0, *range(max(at - REACH, 0), min(at + REACH + 1, len(sentences)))}
    side = "promise" if need == "promise" else "request"
    for index in sorted(near, key=lambda index: abs(index - at)):
        if not language.may_hold_date(tokens := tokens_of(sentences[index])[:_LONGEST]):
            continue
        place = "own" if index == at else "subject" if index == 0 else "other"
        distance = str(max(-2, min(index - at, 3)))
        found = mentions(tokens, language)
        words = ["^", "^", "^", *["0" if t[0].isdigit() else t for t in tokens], "$", "$"]
        for rank, mention in enumerate(found):
            start, stop, form = mention.start + 3, mention.stop + 3, mention.form
            third, second, last = words[start - 3 : start]
            cues = [
                f"{place} {need}",
                f"{place} {side} {form}",
                f"{place} at {distance}",
                f"{place} {min(rank, 2)} of {min(len(found), 3)}",
                f"form {form}",
                f"after {last}",
                f"after {second} {last}",
                f"after {last} {words[start]}",
                f"{place} {side} after {last}",
                f"second {second}",
                f"third {third}",
                f"before {words[stop]}",
                f"before {words[stop]} {words[stop + 1]}",
                *[f"holds {word}" for word in words[start:stop]],
                *{f"near {word[:5]}" for word in words[max(start - 5, 3) : stop + 4]},
                *{f"{index == at:d} {side} {word[:6]}" for word in words[3 : stop + 12]},
            ]
            yield Candidate(index, mention, cues)


def likeliest(found: Iterator[Candidate], weights: dict[str, int]) -> list[Candidate]:
    """Those that are more likely deadlines than not, likeliest first."""
    scored = [(sum([weights.get(cue, 0) for cue in each.cues]), each) for each in found]
    return [each for score, each in sorted(scored, key=lambda pair: -pair[0]) if score > 0]


def month_first(language: Language, zone: str) -> bool | None:
    """Whether 3/4 is in March. None for English in an unknown place."""
    if language.code != "en":
        return False
    return None if zone in ("", "UTC") else zone.startswith(_AMERICAN_ZONES)
