"""Events in JSON Lines."""

import codecs
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import IO

from ...models.contract.events import MAX_EVENT_BYTES, Event, InvalidEvent
from ...models.mail.decoding import decode
from .tally import READ_ERRORS, Tally
from .tree import decompressed

STDIN = Path("-")
SUFFIXES = {".jsonl", ".ndjson", ".json"}


def holds_events(path: Path) -> bool:
    """By its name, or else its first character. A pipe cannot be looked into, so it does."""
    if path == STDIN or not (path.is_file() or path.is_dir()):
        return True
    if path.is_dir():
        return False
    if SUFFIXES.intersection(suffix.lower() for suffix in path.suffixes[-2:]):
        return True
    try:
        with decompressed(path, ahead=False) as stream:
            return stream.read(64).removeprefix(codecs.BOM_UTF8).lstrip().startswith(b'{"')
    except READ_ERRORS:
        return False


def read_events(path: Path, tally: Tally) -> Iterator[Event]:
    """Each valid line's event. The others are reported with their numbers."""
    name = "stdin" if path == STDIN else path
    try:
        with _opened(path) as stream:
            for number, line in enumerate(_lines(stream), 1):
                line = line.removeprefix(codecs.BOM_UTF8)
                if number == 1 and (advice := _mistaken_format(line)):
                    tally.problem(name, advice)
                    return
                if line and not line.isspace():
                    try:
                        yield decode(line)
                    except InvalidEvent as error:
                        tally.problem(f"{name}:{number}", error)
    except READ_ERRORS as error:
        tally.unreadable(name, error)


def _mistaken_format(first_line: bytes) -> str | None:
    """One piece of advice serves better than an error for every line."""
    if first_line.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "this is UTF-16; save it as UTF-8"
    if first_line.strip() == b"[":
        return "this is a JSON array; write one event a line (jq -c '.[]')"
    if first_line.startswith(b"From "):
        return "this is an mbox, which must be given as a file and not named as JSON"
    return None


def _opened(path: Path) -> AbstractContextManager[IO[bytes]]:
    """A pipe is read as it is, so that each line is passed on as soon as it comes."""
    if path == STDIN:
        return nullcontext(sys.stdin.buffer)
    return decompressed(path) if path.is_file() else path.open("rb")


def _lines(stream: IO[bytes]) -> Iterator[bytes]:
    """Of a line past the limit, only enough for the decoder to refuse it."""
    while line := stream.readline(MAX_EVENT_BYTES + 8):
        rest = line
        while rest and not rest.endswith(b"\n"):
            rest = stream.readline(1 << 20)
        yield line
