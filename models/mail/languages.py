"""The words of each language, from the one table in `languages.toml`."""

import re
import tomllib
from collections import Counter
from pathlib import Path

from .words import words_of

LANGUAGES: dict[str, dict[str, list[str]]] = {
    language: {key: [phrase.strip() for phrase in text.split(",")] for key, text in keys.items()}
    for language, keys in tomllib.loads(
        Path(__file__).with_suffix(".toml").read_text("utf-8")
    ).items()
}
_LABEL = re.compile(r"\n[> *]{0,4}(\w{2,14}) ?:")


def phrases(*keys: str) -> tuple[str, ...]:
    """Those of every language."""
    found = (phrase for key in keys for row in LANGUAGES.values() for phrase in row.get(key, ()))
    return tuple(dict.fromkeys(found))


def meanings(*keys: str) -> dict[str, str]:
    """Each phrase with its key. Where two keys share a phrase, the earlier has it."""
    return {phrase: key for key in reversed(keys) for phrase in phrases(key)}


def mentions(text: str, wanted: tuple[str, ...]) -> bool:
    return any(phrase in text for phrase in wanted)


def evidence(text: str, address: str) -> Counter[str]:
    """Points for each language that the writer or their mail program may use.

    The header of a quotation counts most, because the program that wrote it also wrote the prefix.
    """
    words = set(words_of(text[:600]))
    labels = {label.lower() for label in _LABEL.findall(text[:3_000])}
    country = address.rpartition(".")[2]
    points: Counter[str] = Counter()
    for language, row in LANGUAGES.items():
        quoted = all(labels.intersection(row.get(key, ())) for key in ("from", "subject"))
        local = country in row.get("countries", ())
        points[language] = 100 * quoted + 2 * local + len(words.intersection(row.get("common", ())))
    return points
