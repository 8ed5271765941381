"""The user's own weights for words: how often mail with each hashed word was wanted."""

from functools import lru_cache

import numpy as np
from msgspec import msgpack
from numpy.typing import NDArray

from ..tables.pages import Pages
from ..tables.rows import Lesson

PAGES = SEEN, WANTED = "words", "wanted"
PLACES = 2_048
TOLD = 3
"""What the user says of a message counts as much as this many outcomes."""
DOUBT = 2.0
"""Each word starts with this many answers, at the user's own rate."""
_FULL = 60_000
_NONE = bytes(2 * (PLACES + 1))
_decode = msgpack.Decoder(bytes).decode

Counts = NDArray[np.uint16]
"""One for each place, and a last one for every message."""


def weight_of(lesson: Lesson) -> tuple[int, int]:
    """What a message adds to its words' counts: as seen, and as wanted."""
    if lesson.dismissed or (lesson.rated and lesson.level < 3):
        return TOLD, 0
    if (lesson.rating or 0) > 0:
        return TOLD, TOLD
    return 1, int(bool(lesson.answered))


class Wording:
    """Every message changes what is seen, so that page is plain. The other is mostly zeros."""

    def __init__(self, pages: Pages) -> None:
        self._pages = pages

    @property
    def seen(self) -> Counts:
        return self._counts(self._pages.read(SEEN))

    @property
    def wanted(self) -> Counts:
        return self._counts(self._pages.get(WANTED, _decode, bytes))

    def set(self, seen: Counts, wanted: Counts) -> None:
        self._pages.write(SEEN, seen.tobytes())
        self._pages.put(WANTED, wanted.tobytes())

    def add(self, tokens: bytes, seen: int, wanted: int) -> None:
        if wanted:
            self._pages.put(WANTED, _added(self.wanted, tokens, wanted).tobytes())
        if seen:
            counts = _added(self.seen, tokens, seen)
            self._pages.write(SEEN, counts.tobytes())
            if counts.item(PLACES) > _FULL:
                self.set(counts // np.uint16(2), self.wanted // np.uint16(2))

    def lift(self, tokens: bytes) -> float:
        """How far these words' rate is from that of all the user's mail, as a mean of logs."""
        wanted = self.wanted
        if not (tokens and (answers := wanted.item(PLACES))):
            return 0.0
        seen, places = self.seen, _places(tokens)
        rate = answers / seen.item(PLACES)
        # What is seen holds the message itself, which is taken off.
        ratios = (wanted.take(places) + DOUBT) / (seen.take(places) * rate + (DOUBT - rate))
        return sum(np.log(ratios).tolist()[:-1]) / (len(places) - 1)

    def _counts(self, data: bytes) -> Counts:
        if len(data) not in (0, len(_NONE)):
            raise self._pages.damaged()
        return np.frombuffer(data or _NONE, "<u2")


def _added(counts: Counts, tokens: bytes, step: int) -> Counts:
    counts, places = counts.copy(), _places(tokens)
    before = counts.take(places)
    counts.put(places, before + step if step > 0 else before - np.minimum(before, -step))
    return counts


@lru_cache(1)
def _places(tokens: bytes) -> NDArray[np.intp]:
    """Those of the tokens, and then the last. A message is counted and weighed in a row."""
    places = np.frombuffer(tokens + b"\0\0", "<u2").astype(np.intp)
    places &= PLACES - 1
    places[-1] = PLACES
    return places
