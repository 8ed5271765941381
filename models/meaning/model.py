"""The trained reader: its weights, its file, and its scores for a batch.

Scores are log-odds, as integers in units of `1 / UNIT`. Sums of integers are exact in any order,
which keeps a message's scores the same in every batch.
"""

import math
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from .features import features_of

SHIPPED = Path(__file__).with_name("reader.npz")
UNIT = 256
SURE = 8 * UNIT
"""No sentence is taken as surer than this, either way."""

OF_SENTENCES = (
    "request", "promise", "done", "holding", "withdraws", "thanks", "waives",
    "notice_request", "notice_closes", "task",
)  # fmt: skip
"""`task` is given that it is a request. The `notice_` ones are given that it is in a notice."""
OF_TEXTS = ("human", "cold", "bulk", "automatic", "asking", "notice_asking")
"""Of all a message's words together. `cold` is given `human`, and `bulk` is given the opposite."""
COLUMNS = (*OF_SENTENCES, *OF_TEXTS)
OF_MESSAGES = (
    "human", "cold", "bulk", "automatic", "request", "promise", "done", "holding", "withdraws",
    "thanks", "notice_request", "notice_closes",
)  # fmt: skip
EVIDENCE = (
    *(f"{name} as a whole" for name in COLUMNS),
    *(f"{name} at best" for name in OF_SENTENCES),
    *(f"{name} over a half" for name in OF_SENTENCES),
    *(f"{name} in all" for name in OF_SENTENCES),
    "brevity",
    "reply",
    "constant",
)
"""What the scores of a message are made from."""

_SPLIT = len(OF_SENTENCES)
_PEOPLES = np.array([not name.startswith("notice_") for name in OF_SENTENCES])

Integers = NDArray[np.int64]


def chance(score: float) -> float:
    return 1 / (1 + math.exp(min(-score / UNIT, 50)))


class Passage(NamedTuple):
    """A message, as the model sees it."""

    sentences: list[str]
    """The subject, which may be empty, and then those of the body."""
    subject_speaks: bool
    """A person's subject counts as a sentence. That of a notice always does."""
    is_reply: bool


class Wording(msgspec.Struct, frozen=True):
    deadlines: dict[str, int]
    """The weights that tell a deadline from another date, by the cues of deadlines.py."""
    common: frozenset[str]
    """Words that are usually written in lower case, and so are seldom names."""


class Model(NamedTuple):
    table: NDArray[np.int8]
    """A row for each hashed feature, and `COLUMNS`."""
    scales: NDArray[np.float64]
    biases: NDArray[np.float64]
    pooling: Integers
    """From `EVIDENCE` to `OF_MESSAGES`, in units of `1 / UNIT`."""
    wording: Wording

    def evidence(self, passages: Sequence[Passage]) -> tuple[Integers, Integers]:
        """`OF_SENTENCES` for every sentence in order, and `EVIDENCE` for every passage."""
        rows, starts, sizes = features_of([s for passage in passages for s in passage.sentences])
        words = self.table.take(rows, axis=0).sum(axis=0, dtype=np.int16)
        sums = np.add.reduceat(words, starts, dtype=np.int32)
        counts = np.array([len(passage.sentences) for passage in passages])
        subjects = counts.cumsum() - counts
        lengths = np.add.reduceat(sizes, subjects)

        sentences = self._scores(sums, sizes)[:, :_SPLIT]
        silent = subjects[[not passage.subject_speaks for passage in passages]]
        sentences[silent] = np.where(_PEOPLES, -SURE, sentences[silent])
        best = np.maximum.reduceat(sentences, subjects)
        likely = np.minimum(np.maximum(sentences + 2 * UNIT, 0), 3 * UNIT)
        evidence = (
            self._scores(np.add.reduceat(sums, subjects), lengths),
            best,
            np.maximum(best, 0),
            np.sqrt(UNIT * np.add.reduceat(likely, subjects)),
            10 * UNIT / np.sqrt(lengths)[:, None],
            [(UNIT * passage.is_reply, UNIT) for passage in passages],
        )
        return sentences, np.concatenate(evidence, axis=1, dtype=np.int64, casting="unsafe")

    def pooled(self, evidence: Integers) -> Integers:
        """`OF_MESSAGES` for every passage."""
        return evidence @ self.pooling // UNIT

    def _scores(self, sums: NDArray[np.integer], sizes: NDArray[np.intp]) -> Integers:
        scores = sums / np.sqrt(sizes)[:, None] * self.scales + self.biases
        return np.minimum(np.maximum(scores, -SURE), SURE).astype(np.int64)

    def save(self, path: Path) -> None:
        wording = msgspec.json.encode(self.wording, order="deterministic")
        with path.open("wb") as file:
            np.savez_compressed(
                file,
                table=self.table,
                scales=self.scales,
                biases=self.biases,
                pooling=self.pooling,
                wording=np.frombuffer(wording, np.uint8),
            )


def load(path: Path) -> Model:
    with np.load(path, allow_pickle=False) as file:
        wording = msgspec.json.decode(file["wording"].tobytes(), type=Wording)
        return Model(file["table"], file["scales"], file["biases"], file["pooling"], wording)


@cache
def shipped() -> Model:
    return load(SHIPPED)
