"""Fitting the table of weights: a logistic regression for each of its columns."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, diags_array
from sklearn.linear_model import LogisticRegression

from ...models.meaning.features import ROWS, features_of
from ...models.meaning.model import (
    COLUMNS,
    EVIDENCE,
    OF_MESSAGES,
    OF_SENTENCES,
    UNIT,
    Integers,
    Model,
    Wording,
)
from . import targets
from .examples import BadExample, Example

LOOSENESS = 3.0
"""scikit-learn's `C`."""
WEIGHTS = {"invented": 1.0, "variant": 0.4, "parakweet": 0.5, "real": 0.35}
"""A real message has several times the sentences of an invented one."""
BORROWED = 0.3
STEP = 0.04
"""Weights are rounded to at least this, so that most become 0 and the file stays small."""

Floats = NDArray[np.float64]


class Lessons:
    """The examples as sparse matrices, with each column's targets: 1, 0, or NaN for none."""

    def __init__(self, examples: Sequence[Example]) -> None:
        self._examples = examples
        counts = np.array([len(example.passage.sentences) for example in examples])
        self._subjects = counts.cumsum() - counts
        self._owners = np.arange(len(examples)).repeat(counts)

        rows, _, sizes = features_of([s for example in examples for s in example.passage.sentences])
        sentence_of_word = np.arange(len(sizes)).repeat(sizes)
        self._sentences = _matrix(rows, sentence_of_word)
        self._texts = _matrix(rows, self._owners[sentence_of_word])
        self._targets = {
            name: np.array(
                [target for example in examples for target in targets.of_sentences(name, example)]
                if name in OF_SENTENCES
                else [targets.of_message(name, example) for example in examples],
                float,
            )
            for name in COLUMNS
        }
        self._weights = {
            name: np.array([_weight(name, example) for example in examples]) for name in COLUMNS
        }

    def place_tags(self, indices: Sequence[int], scores: Integers) -> None:
        """Give each tag of these examples to the likeliest sentence, by their `scores` in order."""
        first = 0
        for index in indices:
            example = self._examples[index]
            after = first + len(example.passage.sentences)
            for name, best in zip(OF_SENTENCES, scores[first:after].argmax(axis=0), strict=True):
                if name != "task" and targets.of_message(name, example):
                    self._targets[name][self._subjects[index] + best] = 1
            first = after

    def fit(self, is_chosen: Callable[[Example], bool]) -> Model:
        """It has no pooling and no wording yet."""
        chosen = np.array([is_chosen(example) for example in self._examples])
        table = np.zeros((ROWS, len(COLUMNS)), np.int8)
        scales, biases = np.zeros((2, len(COLUMNS)))
        for column, name in enumerate(COLUMNS):
            of_sentences = name in OF_SENTENCES
            owners = self._owners if of_sentences else np.arange(len(chosen))
            taught = chosen[owners] & ~np.isnan(self._targets[name])
            if len(set(wanted := self._targets[name][taught])) < 2:
                raise BadExample(f"there are too few examples to learn `{name}` from")
            inputs = (self._sentences if of_sentences else self._texts)[taught]
            weights, bias = _regression(inputs, wanted, self._weights[name][owners[taught]])
            step = max(STEP, np.abs(weights).max() / 127)
            table[:, column] = np.rint(weights / step)
            scales[column], biases[column] = step * UNIT, bias * UNIT
        pooling = np.zeros((len(EVIDENCE), len(OF_MESSAGES)), np.int64)
        return Model(table, scales, biases, pooling, Wording({}, frozenset()))


def _weight(name: str, example: Example) -> float:
    return WEIGHTS[example.source] * (BORROWED if targets.is_borrowed(name, example) else 1)


def _matrix(rows: Integers, owner_of_word: NDArray[np.intp]) -> csr_array:
    """Counts of features over the root of the count of words, as `Model` takes them."""
    sizes = np.bincount(owner_of_word)
    places = (np.tile(owner_of_word, len(rows)).astype(np.int32), rows.ravel().astype(np.int32))
    counts = csr_array((np.ones(rows.size), places), shape=(len(sizes), ROWS))
    return csr_array(diags_array(1 / np.sqrt(sizes)) @ counts)


def _regression(inputs: csr_array, wanted: Floats, weights: Floats) -> tuple[Floats, float]:
    fitted = LogisticRegression(
        C=LOOSENESS, solver="liblinear", dual=True, tol=0.3, intercept_scaling=3, random_state=0,
        max_iter=1_000,
    ).fit(inputs, wanted, sample_weight=weights)  # fmt: skip
    return fitted.coef_[0], float(np.ravel(fitted.intercept_)[0])
