"""Fitting the reader: a logistic regression for each column of the table, and one to pool them."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, diags_array
from sklearn.linear_model import LogisticRegression

from ...models.meaning.features import ROWS, features_of
from ...models.meaning.languages import languages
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
from .deadlines import train_deadlines
from .examples import FOLDS, BadExample, Example

LOOSENESS = 2.0
"""scikit-learn's `C`."""
WEIGHTS = {"invented": 1.0, "parakweet": 0.5, "real": 1.0}
STEP = 0.04
"""Weights are rounded to at least this, so that most become 0 and the file stays small."""

_WORD = re.compile(r"[^\W\d_]+")
_NO_WORDING = Wording({}, frozenset())
_NO_POOLING = np.zeros((len(EVIDENCE), len(OF_MESSAGES)), np.int64)
_POOLED_FROM = {
    "human": ("human", "automatic", "cold"),
    "cold": ("cold",),
    "bulk": ("bulk", "notice_request", "notice_closes"),
    "automatic": ("automatic", "human"),
    "request": ("request", "asking", "waives", "withdraws", "brevity"),
    "promise": ("promise", "holding", "brevity"),
    "done": ("done", "promise", "holding", "withdraws", "asking", "thanks", "brevity"),
    "holding": ("holding", "promise", "done", "asking", "brevity"),
    "withdraws": ("withdraws", "waives", "asking", "brevity"),
    "thanks": ("thanks", "request", "promise", "done", "holding", "withdraws", "brevity"),
    "notice_request": (
        "notice_request",
        "notice_asking",
        "notice_closes",
        "waives",
        "bulk",
        "brevity",
    ),
    "notice_closes": ("notice_closes", "notice_asking", "brevity"),
}


def train(examples: Sequence[Example]) -> tuple[Model, Integers]:
    """The model, and each example's `OF_MESSAGES` by a table that has not seen it.

    The pooling is fitted to those unseen scores, so its chances hold for new mail.
    """
    lessons = _Lessons(examples)
    evidence = np.zeros((len(examples), len(EVIDENCE)), np.int64)
    by_sentence = np.zeros((len(lessons.owners), len(OF_SENTENCES)), np.int64)
    # The first round finds which sentence of a real message holds its tag. The second uses that.
    for last_round in (False, True):
        for fold in range(FOLDS):
            held = lessons.folds == fold
            passages = [examples[index].passage for index in held.nonzero()[0]]
            by_sentence[held[lessons.owners]], evidence[held] = lessons.fit(~held).evidence(
                passages
            )
        if last_round or not lessons.place_tags(by_sentence):
            break
    model = lessons.fit(np.ones(len(examples), bool))._replace(
        pooling=np.stack([_pooling(name, examples, evidence) for name in OF_MESSAGES], axis=1),
        wording=Wording(train_deadlines(examples), _common_words(examples)),
    )
    return model, model.pooled(evidence)


class _Lessons:
    """The examples as sparse matrices, with each column's targets: 1, 0, or NaN for none."""

    def __init__(self, examples: Sequence[Example]) -> None:
        self._examples = examples
        self.folds = np.array([example.fold for example in examples])
        if len(set(self.folds)) < FOLDS:
            raise BadExample("there are too few examples to train on")
        counts = np.array([len(example.passage.sentences) for example in examples])
        self._subjects = counts.cumsum() - counts
        self.owners = np.arange(len(examples)).repeat(counts)
        self._weights = np.array([WEIGHTS[example.source] for example in examples])

        rows, _, sizes = features_of([s for example in examples for s in example.passage.sentences])
        sentence_of_word = np.arange(len(sizes)).repeat(sizes)
        self._sentences = _matrix(rows, sentence_of_word)
        self._texts = _matrix(rows, self.owners[sentence_of_word])
        self._targets = {
            name: np.array(
                [target for example in examples for target in targets.of_sentences(name, example)]
                if name in OF_SENTENCES
                else [targets.of_message(name, example) for example in examples],
                float,
            )
            for name in COLUMNS
        }

    def place_tags(self, scores: Integers) -> bool:
        """Give each tag of a whole message to its likeliest sentence. Whether there was any."""
        placed = False
        for first, example in zip(self._subjects, self._examples, strict=True):
            if example.source != "real":
                continue
            for column, name in enumerate(OF_SENTENCES):
                if name != "task" and name in OF_MESSAGES and targets.of_message(name, example):
                    own = scores[first : first + len(example.passage.sentences), column]
                    self._targets[name][first + own.argmax()] = placed = True
        return placed

    def fit(self, chosen: NDArray[np.bool_]) -> Model:
        table = np.zeros((ROWS, len(COLUMNS)), np.int8)
        scales, biases = np.zeros((2, len(COLUMNS)))
        for column, name in enumerate(COLUMNS):
            of_sentences = name in OF_SENTENCES
            owners = self.owners if of_sentences else np.arange(len(chosen))
            taught = chosen[owners] & ~np.isnan(self._targets[name])
            weights, bias = _regression(
                name,
                (self._sentences if of_sentences else self._texts)[taught],
                self._targets[name][taught],
                self._weights[owners[taught]],
            )
            step = max(STEP, np.abs(weights).max() / 127)
            table[:, column] = np.rint(weights / step)
            scales[column], biases[column] = step * UNIT, bias * UNIT
        return Model(table, scales, biases, _NO_POOLING, _NO_WORDING)


def _matrix(rows: NDArray[np.int64], owner_of_word: NDArray[np.intp]) -> csr_array:
    """Counts of features over the root of the count of words, as `Model` takes them."""
    sizes = np.bincount(owner_of_word)
    places = (np.tile(owner_of_word, len(rows)).astype(np.int32), rows.ravel().astype(np.int32))
    counts = csr_array((np.ones(rows.size), places), shape=(len(sizes), ROWS))
    return csr_array(diags_array(1 / np.sqrt(sizes)) @ counts)


def _regression(
    name: str, inputs: csr_array, wanted: NDArray[np.float64], weights: NDArray[np.float64]
) -> tuple[NDArray[np.float64], float]:
    if len(set(wanted)) < 2:
        raise BadExample(f"there are too few examples to learn `{name}` from")
    fitted = LogisticRegression(
        C=LOOSENESS, solver="liblinear", dual=True, tol=0.1, intercept_scaling=3, random_state=0
    ).fit(inputs, wanted, sample_weight=weights)
    return fitted.coef_[0], float(np.ravel(fitted.intercept_)[0])


def _pooling(name: str, examples: Sequence[Example], evidence: Integers) -> Integers:
    inputs = [at for at, title in enumerate(EVIDENCE) if title.split()[0] in _POOLED_FROM[name]]
    wanted = np.array([targets.of_message(name, example) for example in examples], float)
    taught = ~np.isnan(wanted)
    weights = np.array([WEIGHTS[example.source] for example in examples])
    fitted = LogisticRegression(C=0.1, max_iter=1_000)
    fitted.fit(evidence[taught][:, inputs] / UNIT, wanted[taught], sample_weight=weights[taught])
    pooling = np.zeros(len(EVIDENCE))
    pooling[inputs], pooling[-1:] = fitted.coef_[0], fitted.intercept_
    return np.rint(pooling * UNIT).astype(np.int64)


def _common_words(examples: Sequence[Example]) -> frozenset[str]:
    """From the invented text alone, so that no word of real mail is shipped."""
    written = Counter(
        word
        for example in examples
        if example.source == "invented"
        for sentence in example.passage.sentences[1:]
        for word in _WORD.findall(sentence)[1:]
    )
    usual = {w for w, count in written.items() if w.islower() and count > written[w.capitalize()]}
    dates = {w for language in languages() for w in language.signs if len(w) > 5}
    return frozenset(usual | dates)
