"""Labelled messages: the invented text, Parakweet's sentences, and real mail."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Literal

from ...models.contract.events import Message
from ...models.mail.reading import Reading, read
from ...models.mail.words import digest
from ...models.meaning.model import Passage
from ...models.meaning.understanding import passage_of

SORTS = frozenset({"person", "cold", "bulk", "notice", "automatic"})
TAGS = frozenset({"ask", "task", "promise", "holding", "done", "withdraw", "waive", "thanks"})
FOLDS = 5
_TAGGED = re.compile(r"(?:\[([a-z]+)\] )?(.*)")
_BRACES = re.compile("[{}]")


class BadExample(ValueError):
    """A line of labelled data that cannot be used. The text says where it is."""


@dataclass
class Example:
    source: Literal["invented", "variant", "parakweet", "real"]
    language: str
    sort: str
    """Empty if unknown."""
    reading: Reading
    passage: Passage
    tags: frozenset[str]
    """Of the whole message."""
    sentence_tags: list[str | None]
    """For each sentence of the passage: its tag, "" if it has none, or None if that is unknown."""
    marked: list[str] = field(default_factory=list)
    """The sentences as written, with their deadlines in braces."""

    @cached_property
    def fold(self) -> int:
        return digest(" ".join([self.reading.event.subject, self.reading.event.body])) % FOLDS


def invented(folder: Path) -> Iterator[Example]:
    for path in sorted(folder.glob("*.tsv")):
        for place, (sort, subject, body) in _rows(path, 3):
            parts = [subject, *filter(None, body.split(" | "))]
            tagged = [match for part in parts if (match := _TAGGED.fullmatch(part.strip()))]
            tags: list[str | None] = [match[1] or "" for match in tagged]
            marked = [match[2] for match in tagged]
            subject, *sentences = (_BRACES.sub("", sentence) for sentence in marked)
            reading = _from_a_colleague(subject, "\n".join(sentences))
            passage = passage_of(reading)._replace(sentences=[reading.topic, *sentences])
            whole = _checked(place, sort, filter(None, tags))
            if sort == "person" and whole and not tags[0]:
                tags[0] = None  # a subject often sums up the request, and is not tagged for that
            yield Example("invented", path.name[:2], sort, reading, passage, whole, tags, marked)


def parakweet(path: Path) -> Iterator[Example]:
    """Each sentence as a mail of its own. Its `Yes` does not tell `ask` from `task`."""
    for place, (label, sentence) in _rows(path, 2):
        if label not in ("Yes", "No"):
            raise BadExample(f"{place}: the label is neither Yes nor No")
        tag = "ask" if label == "Yes" else ""
        reading, passage = _from_a_colleague("", sentence), Passage(["", sentence], False, False)
        yield Example("parakweet", "en", "", reading, passage, frozenset({tag} - {""}), [None, tag])


def real(labels: Path, messages: Iterable[Message]) -> Iterator[Example]:
    """Those of `messages` that have a label, each once."""
    waiting = {
        message_id: (sort, _checked(place, sort, filter(None, tags.split(","))))
        for place, (message_id, sort, tags) in _rows(labels, 3)
    }
    for message in messages:
        if label := waiting.pop(message.id, None):
            sort, tags = label
            passage = passage_of(reading := read(message))
            unknown: list[str | None] = [None] * len(passage.sentences)
            yield Example("real", "en", sort, reading, passage, tags, unknown)


def _rows(path: Path, width: int) -> Iterator[tuple[str, list[str]]]:
    """Each line's place and fields. The last field may be missing."""
    lines = path.read_text(encoding="utf-8", errors="replace").split("\n")
    for number, line in enumerate(lines, 1):
        fields = line.split("\t", width - 1)
        if len(fields) >= width - 1 and line.strip():
            yield f"{path}:{number}", [*fields, ""][:width]
        elif line.strip():
            raise BadExample(f"{path}:{number}: expected {width} fields with tabs between")


def _checked(place: str, sort: str, tags: Iterable[str]) -> frozenset[str]:
    found = frozenset(tag.strip() for tag in tags)
    if unknown := ({sort} - SORTS) | (found - TAGS):
        raise BadExample(f"{place}: unknown sort or tag: {', '.join(sorted(unknown))}")
    return found


def _from_a_colleague(subject: str, body: str) -> Reading:
    fields = {
        "type": "received",
        "user": "ana.reyes@corp.example",
        "time": datetime(2026, 1, 5, tzinfo=UTC),
        "id": "<example@corp.example>",
        "from": "Tom Hale <tom.hale@corp.example>",
        "to": ["ana.reyes@corp.example"],
    }
    return read(Message.model_validate(fields | {"subject": subject, "body": body}))
