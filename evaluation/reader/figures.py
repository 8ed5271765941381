"""How well the reader does on examples that it has not seen."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...models.meaning.category import SURELY_AUTOMATIC
from ...models.meaning.deadlines import likeliest
from ...models.meaning.model import OF_MESSAGES, Integers, Model, chance
from ...models.meaning.understanding import understand
from . import targets
from .deadlines import choices, train_deadlines
from .examples import FOLDS, Example

ENOUGH = 10
"""With fewer cases than this, a figure says nothing."""


class Figure(NamedTuple):
    name: str
    examples: str
    wanted: int
    found: int
    right: int
    sureness: float | None = None
    """The mean chance of what was found. It is near the precision if the chances are calibrated."""

    @property
    def precision(self) -> float:
        return self.right / max(self.found, 1)

    @property
    def recall(self) -> float:
        return self.right / max(self.wanted, 1)

    @property
    def f1(self) -> float:
        return 2 * self.right / max(self.wanted + self.found, 1)


def cross_validated(examples: Sequence[Example], scores: Integers) -> Iterator[Figure]:
    """Each score from the text alone, by source, and `request` by language too."""
    for name, column in zip(OF_MESSAGES, scores.T.tolist(), strict=True):
        groups: dict[str, list[tuple[bool, float]]] = {}
        for example, score in zip(examples, column, strict=True):
            wanted = targets.of_message(name, example)
            if wanted is None or example.source == "parakweet":
                continue
            case = wanted, chance(score)
            groups.setdefault(example.source, []).append(case)
            if name == "request" and example.source == "invented":
                groups.setdefault(f"invented, {example.language}", []).append(case)
        figures = (_counted(name, group, groups[group]) for group in sorted(groups))
        yield from (figure for figure in figures if figure.wanted >= ENOUGH)


def on_parakweet(model: Model, held_out: Sequence[Example]) -> Figure:
    """Through the whole stage, as mail from a colleague. Only people and notices can ask."""
    meanings = understand([example.reading for example in held_out], model)
    cases = [
        (bool(example.tags), meaning.request * (meaning.category in ("person", "notice")))
        for example, meaning in zip(held_out, meanings, strict=True)
    ]
    return _counted("request", "Parakweet, held out", cases)


def of_deadlines(examples: Sequence[Example]) -> Figure:
    """A deadline that is no date, such as "before the audit", counts as missed."""
    wanted = found = right = 0
    for fold in range(FOLDS):
        weights = train_deadlines([example for example in examples if example.fold != fold])
        for choice in (c for example in examples if example.fold == fold for c in choices(example)):
            chosen = likeliest(choice.candidates, weights)
            wanted += choice.has_deadline
            found += bool(chosen)
            right += bool(chosen) and choice.right[choice.candidates.index(chosen[0])]
    return Figure("deadline", "invented", wanted, found, right)


def _counted(name: str, examples: str, cases: Sequence[tuple[bool, float]]) -> Figure:
    """From what is so, and the chance that was given to it."""
    threshold = SURELY_AUTOMATIC if name == "automatic" else 0.5
    found = [(is_so, said) for is_so, said in cases if said > threshold]
    wanted, right = (sum(is_so for is_so, _ in some) for some in (cases, found))
    sureness = sum(said for _, said in found) / len(found) if found else None
    return Figure(name, examples, wanted, len(found), right, sureness)
