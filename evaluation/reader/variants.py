"""Altered copies of the invented messages, which are tidier and shorter than real ones."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random

from .examples import Example

DROPPED = 0.2
"""The share of words that a copy loses."""


def careless(examples: Sequence[Example]) -> Iterator[Example]:
    """Copies that teach the table to lean on no single word. Each is in its original's fold."""
    random = Random(0)
    for example in examples:
        if example.source != "invented":
            continue
        sentences, tags = example.passage.sentences, example.sentence_tags
        thinned = [" ".join(w for w in s.split() if random.random() > DROPPED) for s in sentences]
        yield _copy(example, thinned, tags)
        # Two sentences run together, as they do with no full stop, if only one has a tag.
        pairs = [at for at in range(1, len(tags) - 1) if not (tags[at] and tags[at + 1])]
        if pairs:
            at = random.choice(pairs)
            joined = f"{sentences[at]} {sentences[at + 1]}"
            yield _copy(
                example,
                [*sentences[:at], joined, *sentences[at + 2 :]],
                [*[None] * at, tags[at] or tags[at + 1], *[None] * (len(tags) - at - 2)],
            )


def combined(examples: Sequence[Example]) -> Iterator[Example]:
    """Pairs of messages as one, which teach the pooling that a request may stand beside anything.

    Both are of one fold, sort and language. A notice has one matter, so its partner has no tag.
    """
    random = Random(0)
    invented = [example for example in examples if example.source == "invented"]
    partners: dict[tuple[int, str, str], list[Example]] = {}
    for example in invented:
        if example.sort == "person" or not example.tags:
            partners.setdefault((example.fold, example.sort, example.language), []).append(example)
    for example in invented:
        if others := partners.get((example.fold, example.sort, example.language)):
            other = random.choice(others)
            passage = example.passage._replace(
                sentences=example.passage.sentences + other.passage.sentences[1:],
                subject_speaks=False,
            )
            tags = [*example.sentence_tags, *other.sentence_tags[1:]]
            whole = frozenset(filter(None, tags))
            yield replace(
                example, source="variant", passage=passage, tags=whole, sentence_tags=tags
            )


def _copy(example: Example, sentences: list[str], tags: list[str | None]) -> Example:
    passage = example.passage._replace(sentences=sentences)
    return replace(example, source="variant", passage=passage, sentence_tags=tags, marked=[])
