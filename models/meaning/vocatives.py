"""Whom a sentence is put to, by the names that it or an earlier one calls out."""

import re
from functools import cached_property

from ..mail.reading import Reading

_WORD = re.compile(r"[^\W\d_]+")
_MENTION = re.compile(r"@(?<![\w.]@)([^\W\d_]+)")
_NAME = r"[A-ZÀ-ÞĀ-ž][^\W\d_]*(?:['’.-][^\W\d_]*)?"
_NAMES = rf"{_NAME}(?:(?: ?[/&+] ?|, | | (?:and|und|et|y|e|en) ){_NAME}){{0,5}}"
_GREETING = re.compile(r"((?:[^\s,:;!]+,? ){0,5}?[^\s,:;!]+) ?(?:[,:;!]| [-–—]|--|[-–—.]?$)")
_OPENING = re.compile(rf"[-*• ]*({_NAMES}) ?(?:,|(:)| [-–—]|--|[–—]|-$|- )")
_INSET = re.compile(rf", ({_NAMES}) ?(?:[?!.]*$|,)")
_LONGEST = 300
_MOST_RECIPIENTS = 10


class Vocatives:
    def __init__(self, common: frozenset[str], reading: Reading, sentences: list[str]) -> None:
        """`common` are the words that are seldom names. Sentence 0 is the subject."""
        self._common = common
        self._reading = reading
        self._sentences = sentences
        self._openings: dict[int, tuple[str, ...]] = {}

    def addressee(self, at: int) -> tuple[str, ...]:
        names = self._opening(at) or self._inset(self._sentences[at][:_LONGEST])
        while not names and at > 1:
            at -= 1
            names = self._opening(at)
        return names

    def _opening(self, at: int) -> tuple[str, ...]:
        if at not in self._openings:
            self._openings[at] = self._called(self._sentences[at][:_LONGEST], first=at == 1)
        return self._openings[at]

    def _called(self, sentence: str, first: bool) -> tuple[str, ...]:
        if "@" in sentence and (mentioned := _MENTION.findall(sentence)):
            return tuple(name.lower() for name in mentioned)
        opening = _OPENING.match(sentence)
        # Before a colon there is as often a label as a name.
        if opening and (names := self._names(opening[1], known=bool(opening[2]) and not first)):
            return names
        if first and (greeting := _GREETING.match(sentence)):
            return self._names(greeting[1], known=greeting[1].count(" ") > 3)
        return ()

    def _inset(self, sentence: str) -> tuple[str, ...]:
        for inset in _INSET.finditer(sentence) if "," in sentence else ():
            if names := self._names(inset[1], known=not inset[0].endswith("?")):
                return names
        return ()

    def _names(self, phrase: str, known: bool) -> tuple[str, ...]:
        """Nothing unless it ends in a name, which with `known` must be in a recipient's address."""
        words = _WORD.findall(phrase)
        names = [
            lower
            for word in words
            if (len(lower := word.lower()) > 2 and lower in self._recipients)
            or not (known or not word.istitle() or lower in self._common)
        ]
        return tuple(names) if names and names[-1] == words[-1].lower() else ()

    @cached_property
    def _recipients(self) -> set[str]:
        addresses = self._reading.to[:_MOST_RECIPIENTS] + self._reading.cc[:_MOST_RECIPIENTS]
        return set(_WORD.findall(" ".join([address.partition("@")[0] for address in addresses])))
