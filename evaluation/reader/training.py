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
from .variants import variants

SHIFTS = {"notice_request": -0.4, "notice_closes": 1.5, "cold": 0.5}
"""Log-odds for what is rarer or commoner in a mailbox than in the examples. A third of the invented
notices are tasks, and far fewer real ones. Whether a notice closes a task is only asked when one is
open, and `cold` only of strangers."""

_WORD = re.compile(r"[^\W\d_]+")
_POOLED_FROM = {
    "human": ("human", "automatic", "cold"),
    "cold": ("cold", "request", "done", "promise", "thanks"),
    "bulk": ("bulk", "notice_request", "notice_closes"),
    "automatic": ("automatic", "human"),
    "request": ("request", "asking", "waives", "withdraws", "promise", "brevity", "reply"),
    "promise": ("promise", "holding", "request", "brevity", "reply"),
    "done": ("done", "promise", "holding", "withdraws", "asking", "thanks", "brevity", "reply"),
    "holding": ("holding", "promise", "done", "asking", "brevity", "reply"),
    "withdraws": ("withdraws", "waives", "asking", "brevity", "reply"),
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
    if not examples:
        raise BadExample("there are too few examples to train on")
    lessons = Lessons([*examples, *variants(examples)])
    passages = [example.passage for example in examples]
    folds = np.array([example.fold for example in examples])
    if real := [index for index, example in enumerate(examples) if example.source == "real"]:
        # Their labels are of whole messages. A first model finds which sentence holds each tag.
        first = lessons.fit(lambda example: example.source != "real")
        lessons.place_tags(real, first.evidence([passages[index] for index in real])[0])
    evidence = np.zeros((len(examples), len(EVIDENCE)), np.int64)
    for fold in set(folds):
        unseeing = lessons.fit(lambda example, fold=fold: example.fold != fold)
        evidence[folds == fold] = unseeing.evidence([*compress(passages, folds == fold)])[1]
    model = lessons.fit(lambda example: True)._replace(
        pooling=np.stack([_pooling(name, examples, evidence) for name in OF_MESSAGES], axis=1),
        wording=Wording(train_deadlines(examples), _common_words(examples)),
    )
    scores = model.pooled(evidence)
    model.pooling[-1] += [round(UNIT * SHIFTS.get(name, 0)) for name in OF_MESSAGES]
    return model, scores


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
