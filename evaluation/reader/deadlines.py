"""Learning which date is a deadline, from the braces of the invented text."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random
from typing import NamedTuple

from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from ...models.contract.events import Need
from ...models.meaning.dates import mentions, tokens_of
from ...models.meaning.deadlines import Candidate, Setting, candidates
from ...models.meaning.languages import language_of
from ...models.meaning.model import UNIT
from .examples import BadExample, Example

_NEEDS: dict[str | None, Need] = {"ask": "answer", "task": "task", "promise": "promise"}
_BRACED = re.compile(r"\{([^{}]*)\}")


class Choice(NamedTuple):
    """The dates near one request or promise."""

    candidates: list[Candidate]
    right: list[bool]
    has_deadline: bool
    """It may have one that is no date, such as "before the audit"."""


def choices(example: Example) -> Iterator[Choice]:
    sentences = [_BRACED.sub(r"\1", sentence) for sentence in example.marked]
    language = language_of(" ".join(sentences))
    needs: list[Need | None] = [_NEEDS.get(tag) for tag in example.sentence_tags]
    for at, need in enumerate(needs if sentences else []):
        if need is None:
            continue
        # A deadline in another sentence is this one's too, unless one asks and the other promises.
        spans = [
            (index, *span)
            for index, other in enumerate(needs)
            if other is None or (other == "promise") == (need == "promise")
            for span in _spans(example.marked[index])
        ]
        found = list(candidates(Setting(sentences, at, need, language, example.sort == "notice")))
        right = [
            any(i == index and m.start < stop and start < m.stop for i, start, stop in spans)
            for index, m, _ in found
        ]
        yield Choice(found, right, bool(spans))


def train_deadlines(examples: Sequence[Example]) -> dict[str, int]:
    pairs = [
        (candidate.cues, right)
        for example in _with_other_dates(examples)
        for choice in choices(example)
        for candidate, right in zip(choice.candidates, choice.right, strict=True)
    ]
    wanted = [right for _, right in pairs]
    if len(set(wanted)) < 2:
        raise BadExample("there are too few dates to learn deadlines from")
    vectoriser = DictVectorizer()
    inputs = vectoriser.fit_transform([Counter(cues) for cues, _ in pairs])
    fitted = LogisticRegression(C=0.7, fit_intercept=False, max_iter=1_000).fit(inputs, wanted)
    weights = zip(vectoriser.feature_names_, fitted.coef_[0], strict=True)
    return {cue: round(weight * UNIT) for cue, weight in weights if abs(weight) > 0.03}


def _with_other_dates(examples: Sequence[Example]) -> Iterator[Example]:
    """Real mail has many dates that are no deadline, so a person's borrows a sentence with one."""
    random = Random(0)
    idle: dict[str, list[str]] = {}
    letters = [example for example in examples if example.marked and example.sort == "person"]
    for example in letters:
        language = language_of(" ".join(example.marked))
        for text, tag in zip(example.marked[1:], example.sentence_tags[1:], strict=True):
            if tag not in _NEEDS and "{" not in text and mentions(tokens_of(text), language):
                idle.setdefault(example.language, []).append(text)
    yield from (example for example in examples if example.sort == "notice")
    for example in letters:
        marked, tags = example.marked.copy(), example.sentence_tags.copy()
        if others := idle.get(example.language):
            at = random.randint(1, len(marked))
            marked.insert(at, random.choice(others))
            tags.insert(at, "")
        yield replace(example, marked=marked, sentence_tags=tags)


def _spans(marked: str) -> Iterator[tuple[int, int]]:
    """In tokens."""
    for match in _BRACED.finditer(marked):
        start = len(tokens_of(marked[: match.start()]))
        yield start, start + len(tokens_of(match[1]))
