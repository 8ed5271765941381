"""Split an mbox into messages, holding one at a time."""

import re
from collections.abc import Iterable, Iterator

from ...models.mail.mime import MESSAGE_READ

LOOKAHEAD = 1_000
SEPARATOR = re.compile(
    # An envelope with a date, or Thunderbird's empty one, and then a header. Not every writer
    # escapes the lines of a body that start with "From ".
    rb"\nFrom (?:[^\n]{0,400}?\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? [^\n]{5,20} \d\d?:\d\d"
    rb"[^\n]{0,80}|-? ?\r?)\n(?=>?[!-9;-~]{1,100}:)"
)
ESCAPED = re.compile(rb"\n>(>*From )")


def is_mbox(head: bytes) -> bool:
    return head.lstrip(b"\xef\xbb\xbf\r\n").startswith(b"From ") and not head.startswith(b"From :")


def split(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """The messages of an mbox that arrives in pieces of any size."""
    message, pending = bytearray(), b""
    for chunk in chunks:
        pending += chunk
        start = 0
        for separator in SEPARATOR.finditer(pending):
            _extend(message, pending[start : separator.start()])
            yield from _finished(message)
            start = separator.start() + 1
        safe = max(start, len(pending) - LOOKAHEAD)
        _extend(message, pending[start:safe])
        pending = pending[safe:]
    _extend(message, pending)
    yield from _finished(message)


def _extend(message: bytearray, more: bytes) -> None:
    message += more[: MESSAGE_READ + LOOKAHEAD - len(message)]


def _finished(message: bytearray) -> Iterator[bytes]:
    text = bytes(message).lstrip(b"\xef\xbb\xbf\r\n").partition(b"\n")[2]
    text = text.removesuffix(b"\r")  # of the line end before the next message
    message.clear()
    if text:
        yield ESCAPED.sub(rb"\n\1", text)
