"""The hashed features of many sentences at once, by arithmetic on their bytes."""

import re
import string
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .letters import PICTURE, folded

BITS = 19
ROWS = 1 << BITS

_MARKS = [mark.encode("latin-1") for mark in f"?!,:@$%{PICTURE}"]
"""Punctuation that counts as a word."""
_END = b"\n"
_KEPT = b"".join([string.ascii_lowercase.encode(), _END, *_MARKS])
_AS = dict.fromkeys(b"0123456789", ord("0")) | dict.fromkeys(b"\x80\xa3", ord("$"))
_SPELLING = bytes(byte if byte in _KEPT else _AS.get(byte, ord(" ")) for byte in range(256))
_LINK = re.compile(rb"://\S*")
"""Only the scheme of an address is a word."""
_PAD = b" " * 8

_FIRST_BYTES = np.array([(1 << 8 * count) - 1 for count in range(9)], np.uint64)
_SPARE_BITS = np.array([64 - 8 * count for count in range(9)], np.uint64)
_ODD = np.uint64(0x9E3779B97F4A7C15)
_OTHER_ODD = np.uint64(0xC2B2AE3D27D4EB4F)
_KINDS = 9
_SALTS = (np.arange(1, _KINDS + 1, dtype=np.uint64) * _OTHER_ODD)[:, None]


class Features(NamedTuple):
    rows: NDArray[np.int64]
    """Rows of the table of weights: a line for each kind of feature, a column for each word."""
    starts: NDArray[np.intp]
    """Each sentence's first word."""
    sizes: NDArray[np.intp]
    """Each sentence's words, counting a mark for its end."""


def features_of(sentences: Sequence[str]) -> Features:
    """There is at least one sentence, and none holds a line break."""
    text = _LINK.sub(b" ", folded("\n".join(sentences))).translate(_SPELLING) + _END
    for mark in (_END, *_MARKS):
        text = text.replace(mark, b" %b " % mark)
    text = _PAD + text + _PAD
    filled = np.frombuffer(text, np.uint8) != ord(" ")
    edges = (filled[1:] != filled[:-1]).nonzero()[0] + 1
    begin, end = edges[::2], edges[1::2]

    # A word is known by its first and its last eight bytes, each read as one integer.
    eights = np.ndarray(len(text) - 7, "<u8", text, strides=(1,))
    length = np.minimum(end - begin, 8)
    head, tail = eights[begin] & _FIRST_BYTES[length], eights[end - 8]
    closing = tail >> _SPARE_BITS[length]
    stops = (head == ord(_END)).nonzero()[0] + 1
    starts = np.concatenate(([0], stops[:-1]))
    sizes = stops - starts

    keys = np.empty((_KINDS, len(head)), np.uint64)
    word, stem, middle_stem, long_stem, ending, pair, stem_pair, gapped, inflected = keys
    word[:] = head * _ODD + closing
    stem[:] = head & _FIRST_BYTES[4]
    middle_stem[:] = head & _FIRST_BYTES[5]
    long_stem[:] = head & _FIRST_BYTES[6]
    ending[:] = tail >> _SPARE_BITS[np.minimum(length, 3)]
    before = _shifted((word ^ word >> np.uint64(31)) * _OTHER_ODD, starts)
    pair[:] = before + word
    stem_pair[:] = _shifted(stem, starts) << np.uint64(32) | stem
    gapped[:] = _shifted(before, starts) + word
    inflected[:] = before + (tail >> _SPARE_BITS[2])

    keys += _SALTS
    keys ^= keys >> np.uint64(29)
    keys *= _ODD
    keys >>= np.uint64(64 - BITS)
    return Features(keys.view(np.int64), starts, sizes)


def _shifted(values: NDArray[np.uint64], starts: NDArray[np.intp]) -> NDArray[np.uint64]:
    """For each word, the value of the one before it in its sentence."""
    shifted = np.empty_like(values)
    shifted[1:] = values[:-1]
    shifted[starts] = 0
    return shifted
