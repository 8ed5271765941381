"""Fitting the reader: the table of sentence weights, and then how their scores are pooled."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import compress

import numpy as np
from sklearn.linear_model import LogisticRegression

from ...models.meaning.languages import languages
from ...models.meaning.model import EVIDENCE, OF_MESSAGES, UNIT, Integers, Model, Wording
from . import targets
from .deadlines import train_deadlines
from .examples import BadExample, Example
from .lessons import WEIGHTS, Lessons
from .variants import careless, combined

SHIFTS = {"notice_request": -0.7, "notice_closes": 1.5, "cold": 1.1}
"""Log-odds for what is rarer or commoner in a mailbox than in the examples. A third of the invented
notices are tasks, and far fewer real ones. Whether a notice closes a task is only asked when one is
open, and `cold` only of strangers."""

_WORD = re.compile(r"[^\W\d_]+")


def train(examples: Sequence[Example]) -> tuple[Model, Integers]:
    """The model, and each example's `OF_MESSAGES` by a table that has not seen it.

    The pooling is fitted to those unseen scores, so its chances hold for new mail.
    """
    if not examples:
        raise BadExample("there are too few examples to train on")
    lessons = Lessons([*examples, *careless(examples)])
    pooled = [*examples, *combined(examples)]
    passages = [example.passage for example in pooled]
    folds = np.array([example.fold for example in pooled])
    if real := [index for index, example in enumerate(examples) if example.source == "real"]:
        # Their labels are of whole messages. A first model finds which sentence holds each tag.
        first = lessons.fit(lambda example: example.source != "real")
        lessons.place_tags(real, first.evidence([passages[index] for index in real])[0])
    evidence = np.zeros((len(pooled), len(EVIDENCE)), np.int64)
    for fold in set(folds):
        unseeing = lessons.fit(lambda example, fold=fold: example.fold != fold)
        evidence[folds == fold] = unseeing.evidence([*compress(passages, folds == fold)])[1]
    model = lessons.fit(lambda example: True)._replace(
        pooling=np.stack([_pooling(name, pooled, evidence) for name in OF_MESSAGES], axis=1),
        wording=Wording(train_deadlines(examples), _common_words(examples)),
    )
    scores = model.pooled(evidence[: len(examples)])
    model.pooling[-1] += [round(UNIT * SHIFTS.get(name, 0)) for name in OF_MESSAGES]
    return model, scores


def _pooling(name: str, examples: Sequence[Example], evidence: Integers) -> Integers:
    """The last column of `evidence` is the constant, and takes the intercept."""
    wanted = np.array([targets.of_message(name, example) for example in examples], float)
    taught = ~np.isnan(wanted)
    weights = np.array([WEIGHTS[example.source] for example in examples])
    fitted = LogisticRegression(C=0.03, solver="newton-cholesky")
    fitted.fit(evidence[taught, :-1] / UNIT, wanted[taught], sample_weight=weights[taught])
    return np.rint(np.append(fitted.coef_[0], fitted.intercept_) * UNIT).astype(np.int64)


def _common_words(examples: Sequence[Example]) -> frozenset[str]:
    """From the invented text alone, so that no word of real mail is shipped."""
    opening: Counter[str] = Counter()
    inner: Counter[str] = Counter()
    for example in examples:
        for sentence in example.passage.sentences[1:] if example.source == "invented" else []:
            words = _WORD.findall(sentence)
            opening.update(word.lower() for word in words[:1])
            inner.update(words[1:])
    usual = {word for word in inner if word.islower() and inner[word] > inner[word.title()]}
    greetings = {word for word, count in opening.items() if count > 2 + 5 * inner[word.title()]}
    dates = {word for language in languages() for word in language.signs if len(word) > 5}
    return frozenset(usual | greetings | dates)
