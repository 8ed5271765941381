"""The user's own weights for words: how often mail with each hashed word was wanted."""

import numpy as np
from msgspec import msgpack
from numpy.typing import NDArray

from ..tables.pages import Pages
from ..tables.rows import Lesson

PAGE = "words"
PLACES = 2_048
TOLD = 3
"""What the user says of a message counts as much as this many outcomes."""
DOUBT = 2.0
"""Each word starts with this many answers, at the user's own rate."""
_FULL = 60_000
_decode = msgpack.Decoder(bytearray).decode


def weight_of(lesson: Lesson) -> tuple[int, int]:
    """What a message adds to its words' counts: as seen, and as wanted."""
    if lesson.dismissed or (lesson.rated and lesson.level < 3):
        return TOLD, 0
    if (lesson.rating or 0) > 0:
        return TOLD, TOLD
    return 1, int(bool(lesson.answered))


class Wording:
    """Two rows of counts. The last column counts every message."""

    def __init__(self, pages: Pages) -> None:
        self._pages = pages

    def counts(self) -> NDArray[np.uint16]:
        data = self._pages.get(PAGE, _decode, lambda: bytearray(4 * (PLACES + 1)))
        return np.frombuffer(data, "<u2").reshape(2, -1)

    def add(self, tokens: bytes, seen: int, wanted: int) -> None:
        counts, places = self.counts(), _places(tokens)
        for row, step in zip(counts, (seen, wanted), strict=True):
            if step > 0:
                row[places] += step
                row[-1] += step
            elif step:
                row[places] -= np.minimum(row[places], -step)
                row[-1] -= min(row[-1], -step)
        if counts[0, -1] > _FULL:
            counts >>= 1
        self._pages.put(PAGE, self._pages.decoded[PAGE])

    def lift(self, tokens: bytes) -> float:
        """How far these words' rate is from that of all the user's mail, as a mean of logs."""
        counts = self.counts()
        messages, answers = counts[:, -1].tolist()
        if not (answers and tokens):
            return 0.0
        seen, wanted = counts.take(_places(tokens), axis=1)
        expected = (seen - 1.0) * (answers / messages)  # less the message itself
        return float(np.log((wanted + DOUBT) / (expected + DOUBT)).sum()) / len(seen)


def _places(tokens: bytes) -> NDArray[np.intp]:
    return (np.frombuffer(tokens, "<u2") & PLACES - 1).astype(np.intp)
