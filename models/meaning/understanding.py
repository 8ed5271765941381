"""The understanding stage: what a batch of messages ask, promise and settle."""

from collections.abc import Sequence
from datetime import date

from msgspec import Struct

from ..contract.events import Need
from ..mail.reading import Reading
from . import deadlines
from .category import Sort, category_of
from .deadlines import Setting
from .languages import language_of
from .model import OF_MESSAGES, OF_SENTENCES, Model, Passage, chance, shipped
from .sentences import sentences_of
from .vocatives import Vocatives

POSSIBLE = 0.1
"""A sentence that is less likely than this to hold a need is no `Claim`."""
DOUBTFUL = 0.05
"""A mailing this likely to be a person's is read as one too, in case it is a correspondent's."""
MAX_REQUESTS = 3
TINY = 6
"""In words. A body no longer than this leaves the subject to say what is wanted."""
_AT_ONCE = 64
"""Messages in one set of arrays. More would not fit the processor's cache."""
_FOR_CLAIMS = {n: OF_SENTENCES.index(n) for n in ("request", "promise", "notice_request", "task")}


class Claim(Struct, frozen=True):
    """A sentence that may hold a need."""

    chance: float
    need: Need
    sentences: list[str]
    """All of its message's, with the subject first."""
    at: int
    in_notice: bool = False

    @property
    def sentence(self) -> str:
        return self.sentences[self.at]


class Meaning(Struct, kw_only=True):
    """Each float is a chance, from 0 to 1, and over a half means yes."""

    category: Sort = "person"
    """From the text and the headers. `automatic` is an out-of-office or a ticket's receipt."""
    human: float = 1.0
    """That a person wrote it, pitch or not."""
    cold: float = 0.0
    """That it is an unasked pitch, given that a person wrote it."""
    request: float = 0.0
    """That the message as a whole wants something of a reader. For a notice, that it is a task."""
    requests: list[Claim] = []
    """Up to three, likeliest first. There is at least one if `request` is over 0.1."""
    promise: Claim | None = None
    """The likeliest, if its chance is over 0.1."""
    done: float = 0.0
    """That it delivers, answers or decides. For a notice, that it closes a task in any way."""
    holding: float = 0.0
    """That it says the answer is not here yet."""
    withdraws: float = 0.0
    """That it takes back an earlier request."""
    thanks: float = 0.0
    """That it does nothing but thank or acknowledge."""


def understand(readings: Sequence[Reading], model: Model | None = None) -> list[Meaning]:
    """A message's meaning does not depend on the others in its batch."""
    model = model or shipped()
    meanings = []
    for start in range(0, len(readings), _AT_ONCE):
        some = readings[start : start + _AT_ONCE]
        passages = [passage_of(reading) for reading in some]
        by_sentence, evidence = model.evidence(passages)
        columns = {name: by_sentence[:, column].tolist() for name, column in _FOR_CLAIMS.items()}
        first = 0
        pooled = model.pooled(evidence).tolist()
        for reading, passage, scores in zip(some, passages, pooled, strict=True):
            scored = _Scored(reading, passage, columns, first)
            meanings.append(scored.meaning(dict(zip(OF_MESSAGES, scores, strict=True))))
            first += len(passage.sentences)
    return meanings


def deadline(
    reading: Reading, claim: Claim, today: date, zone: str, model: Model | None = None
) -> date | None:
    """The day by which a claim is due, given the message's date in the user's zone, if known."""
    language = language_of(f"{reading.topic} {claim.sentence} {reading.text[:300]}")
    setting = Setting(claim.sentences, claim.at, claim.need, language, claim.in_notice)
    found = deadlines.candidates(setting)
    month_first = deadlines.month_first(language, zone)
    for candidate in deadlines.likeliest(found, (model or shipped()).wording.deadlines):
        if day := candidate.mention.day(today, month_first):
            return day
    return None


def addressees(reading: Reading, claims: list[Claim]) -> list[tuple[str, ...]]:
    """For each of a message's requests, lower-case words that may name whom it is put to.

    They are those of its own vocative ("Tom, can you", "could you, Tom?", "@tom"), or else of the
    nearest one before it or the greeting.
    """
    vocatives = Vocatives(shipped().wording.common, reading, claims[0].sentences)
    return [vocatives.addressee(claim.at) for claim in claims]


def passage_of(reading: Reading) -> Passage:
    is_reply = reading.says_re or bool(reading.ancestors)
    speaks = not (is_reply or reading.is_forward) and reading.word_count <= TINY
    return Passage([reading.topic, *sentences_of(reading.text)], speaks, is_reply)


class _Scored(Struct):
    """A message with its sentences' scores, which start at `first` in each of `columns`."""

    reading: Reading
    passage: Passage
    columns: dict[str, list[int]]
    first: int

    def meaning(self, scores: dict[str, int]) -> Meaning:
        category, human = category_of(self.reading, scores)
        if category == "person" or (category == "bulk" and human > DOUBTFUL):
            has_body = len(self.passage.sentences) > 1
            speaks = has_body or self.passage.subject_speaks
            request = speaks * chance(scores["request"])
            return Meaning(
                category=category,
                human=human,
                request=request,
                requests=self._requests(request),
                promise=self._promise(speaks * chance(scores["promise"])),
                cold=has_body * chance(scores["cold"]),
                done=has_body * chance(scores["done"]),
                holding=has_body * chance(scores["holding"]),
                withdraws=has_body * chance(scores["withdraws"]),
                thanks=has_body * chance(scores["thanks"]),
            )
        if category == "notice":
            request = chance(scores["notice_request"])
            tasks, sentences = self._likeliest("notice_request", request), self._sentences()
            return Meaning(
                category=category,
                human=human,
                request=request,
                requests=[Claim(p, "task", sentences, at, in_notice=True) for at, p in tasks],
                done=chance(scores["notice_closes"]),
            )
        return Meaning(category=category, human=human)

    def _requests(self, overall: float) -> list[Claim]:
        likeliest = self._likeliest("request", overall)
        tasks, sentences = self.columns["task"], self._sentences()
        return [
            Claim(likelihood, "task" if tasks[self.first + at] > 0 else "answer", sentences, at)
            for at, likelihood in likeliest
        ]

    def _promise(self, overall: float) -> Claim | None:
        likeliest = self._likeliest("promise", overall)
        return Claim(overall, "promise", self._sentences(), likeliest[0][0]) if likeliest else None

    def _likeliest(self, column: str, overall: float) -> list[tuple[int, float]]:
        """Sentences and their chances. The best has the message's, and none has a higher one."""
        if overall <= POSSIBLE:
            return []
        scores = self.columns[column][self.first : self.first + len(self.passage.sentences)]
        best, *others = sorted(range(len(scores)), key=scores.__getitem__, reverse=True)
        rest = [(at, min(chance(scores[at]), overall)) for at in others[: MAX_REQUESTS - 1]]
        return [(best, overall), *[pair for pair in rest if pair[1] > POSSIBLE]]

    def _sentences(self) -> list[str]:
        return [self.reading.subject, *self.passage.sentences[1:]]
