"""Careless copies of the invented messages, so that the reader leans on no single word."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random

from .examples import Example

DROPPED = 0.2
"""The share of words that a copy loses."""


def variants(examples: Sequence[Example]) -> Iterator[Example]:
    """Each is in its original's fold."""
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


def _copy(example: Example, sentences: list[str], tags: list[str | None]) -> Example:
    passage = example.passage._replace(sentences=sentences)
    return replace(example, source="variant", passage=passage, sentence_tags=tags, marked=[])
