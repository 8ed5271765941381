"""One pass over mail files of any kind, which leaves their events in a timeline."""

import itertools
import re
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

from ...models.mail.mime import MESSAGE_READ, NotMail, Parsed, parse
from . import enron, mbox
from .filing import filing
from .personal import PersonalMail
from .tally import READ_ERRORS, SourceError, Tally
from .timeline import Timeline
from .tree import File, files

NOT_MESSAGES = re.compile(
    r"(/tmp/\d+\.[^/]*\.[^/]*(?<!\.eml)(?<!\.mbox)|\.msf|/dovecot[-.][^/]*|/\._[^/]*)$"
)
"""Deliveries that a Maildir has not finished, and the indexes that mail programs keep."""
CR_ONLY = re.compile(rb"(?:\xef\xbb\xbf)?(?:From |[!-9;-~]{1,100}:)[^\r\n]*\r[^\r\n]+\r(?!\n)")
"""The start of mail with the line ends of the classic Mac OS."""
MAILDIR_TIME = re.compile(r"/(?:cur|new)/(1[0-9]{9})\.[^/]*$")


def scan(
    paths: list[Path],
    user: str | None,
    flags: bool,
    tally: Tally,
    progress: Callable[[int], None] | None,
) -> Timeline:
    """Raises `SourceError` if there is no mail at all, or its owner cannot be told."""
    timeline = Timeline()
    corpus, personal = enron.Corpus(timeline, tally), PersonalMail(timeline, tally)
    tomorrow = datetime.now(UTC) + timedelta(days=1)
    count = 0
    try:
        for path in paths:
            path = path.resolve() if path.name in ("", "..") else path.absolute()
            root = len(_root(path).as_posix())
            for file, in_mbox, message in _messages(path, tally):
                time = message.time()
                if not in_mbox and enron.belongs(file.name, message):
                    corpus.take(file.name, message, time)
                else:
                    # One wild date must not move the owner's clock on and empty their list.
                    time = time if time and time < tomorrow else _delivery_time(file)
                    filed = filing(file.name[root:].lstrip("/"), in_mbox, message)
                    personal.take(message, filed, time, file.modified)
                count += 1
                if progress and count % 500 == 0:
                    progress(count)
    except OSError as error:
        raise SourceError(f"Cannot write a temporary file: {error.strerror}. Set TMPDIR") from None
    if not count:
        raise SourceError(next(iter(tally.problems), f"{paths[0]}: no mail found"))
    corpus.finish()
    personal.finish(user, flags)
    tally.skipped = +tally.skipped
    return timeline


def _root(path: Path) -> Path:
    """Folders above this say nothing about how mail was filed."""
    inner = path.name in ("cur", "new", "mbox") or path.suffix.lower() == ".eml"
    return path.parent.parent if inner else path.parent


def _messages(path: Path, tally: Tally) -> Iterator[tuple[File, bool, Parsed]]:
    for file in files(path, tally):
        if CR_ONLY.match(file.head) and b"\n" not in file.head.partition(b"\r\r")[0]:
            tally.problem(file.name, "its lines end in CR alone. Convert them to LF or CRLF")
            continue
        in_mbox = mbox.is_mbox(file.head)
        try:
            for raw in mbox.split(_chunks(file)) if in_mbox else [_content(file)]:
                try:
                    yield file, in_mbox, parse(raw)
                except NotMail:
                    tally.skipped["not mail"] += 1
        except READ_ERRORS as error:
            tally.unreadable(file.name, error)


def _content(file: File) -> bytes:
    if not file.name.endswith(".") and NOT_MESSAGES.search(file.name):
        return b""
    return file.head + file.rest.read(MESSAGE_READ) if file.rest else file.head


def _chunks(file: File) -> Iterator[bytes]:
    rest = file.rest
    return itertools.chain([file.head], iter(lambda: rest.read(1 << 20), b"") if rest else ())


def _delivery_time(file: File) -> datetime | None:
    """A Maildir's file names begin with it."""
    found = MAILDIR_TIME.search(file.name)
    return found and datetime.fromtimestamp(int(found[1]), UTC)
