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
MAX_REQUESTS = 3
TINY = 6
"""In words. A body no longer than this leaves the subject to say what is wanted."""
_AT_ONCE = 64
"""Messages in one set of arrays. More would not fit the processor's cache."""
_REQUEST, _PROMISE, _NOTICE_REQUEST, _TASK = map(
    OF_SENTENCES.index, ("request", "promise", "notice_request", "task")
)


class Claim(Struct, frozen=True):
    """A sentence that may hold a need."""

    chance: float
    need: Need
    sentence: str
    addressee: tuple[str, ...] = ()
    """Lower-case words that may name whom it is put to: those of its own vocative ("Tom, can
    you", "could you, Tom?", "@tom"), or else of the nearest one before it, or of the greeting."""
    in_notice: bool = False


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
    holding: float = 0.0
    withdraws: float = 0.0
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
        columns, first = by_sentence.T.tolist(), 0
        pooled = model.pooled(evidence).tolist()
        for reading, passage, scores in zip(some, passages, pooled, strict=True):
            scored = _Scored(
                reading, passage.sentences, passage.subject_speaks, columns, first, model
            )
            meanings.append(scored.meaning(dict(zip(OF_MESSAGES, scores, strict=True))))
            first += len(passage.sentences)
    return meanings


def deadline(
    reading: Reading, claim: Claim, today: date, zone: str, model: Model | None = None
) -> date | None:
    """The day by which a claim is due, given the message's date in the user's zone, if known."""
    sentences = [reading.subject, *sentences_of(reading.text)]
    if claim.sentence not in sentences:
        sentences.append(claim.sentence)
    language = language_of(f"{reading.topic} {claim.sentence} {reading.text[:300]}")
    at = sentences.index(claim.sentence)
    found = deadlines.candidates(Setting(sentences, at, claim.need, language, claim.in_notice))
    month_first = deadlines.month_first(language, zone)
    for candidate in deadlines.likeliest(found, (model or shipped()).wording.deadlines):
        if day := candidate.mention.day(today, month_first):
            return day
    return None


def passage_of(reading: Reading) -> Passage:
    is_reply = reading.says_re or bool(reading.ancestors)
    speaks = not (is_reply or reading.is_forward) and len(reading.words) <= TINY
    return Passage([reading.topic, *sentences_of(reading.text)], speaks, is_reply)


class _Scored(Struct):
    """A message with its sentences' scores, which start at `first` in each of `columns`."""

    reading: Reading
    sentences: list[str]
    subject_speaks: bool
    columns: list[list[int]]
    first: int
    model: Model

    def meaning(self, scores: dict[str, int]) -> Meaning:
        category, human = category_of(self.reading, scores)
        # A doubtful mailing is read as a person's too, in case its sender is a correspondent.
        if category == "person" or (category == "bulk" and human > DOUBTFUL):
            has_body = len(self.sentences) > 1
            speaks = has_body or self.subject_speaks
            request, promise = (speaks * chance(scores[name]) for name in ("request", "promise"))
            return Meaning(
                category=category,
                human=human,
                request=request,
                requests=self._claims(_REQUEST, request, MAX_REQUESTS),
                promise=next(iter(self._claims(_PROMISE, promise, 1)), None),
                cold=has_body * chance(scores["cold"]),
                done=has_body * chance(scores["done"]),
                holding=has_body * chance(scores["holding"]),
                withdraws=has_body * chance(scores["withdraws"]),
                thanks=has_body * chance(scores["thanks"]),
            )
        if category == "notice":
            request = chance(scores["notice_request"])
            return Meaning(
                category=category,
                human=human,
                request=request,
                requests=self._claims(_NOTICE_REQUEST, request, MAX_REQUESTS),
                done=chance(scores["notice_closes"]),
            )
        return Meaning(category=category, human=human)

    def _claims(self, column: int, overall: float, most: int) -> list[Claim]:
        """The best sentence stands for the message and has its chance. None has a higher one."""
        if overall <= POSSIBLE:
            return []
        scores = self.columns[column][self.first : self.first + len(self.sentences)]
        best, *others = sorted(range(len(scores)), key=scores.__getitem__, reverse=True)[:most]
        chances = {best: overall} | {at: min(chance(scores[at]), overall) for at in others}
        return [self._claim(column, at, odds) for at, odds in chances.items() if odds > POSSIBLE]

    def _claim(self, column: int, at: int, likelihood: float) -> Claim:
        reading = self.reading
        sentence = self.sentences[at] if at else reading.subject
        if column == _NOTICE_REQUEST:
            return Claim(likelihood, "task", sentence, in_notice=True)
        need = "task" if self.columns[_TASK][self.first + at] > 0 else "answer"
        vocatives = Vocatives(self.model.wording.common, reading)
        names = vocatives.addressee([reading.subject, *self.sentences[1:]], at)
        return Claim(likelihood, "promise" if column == _PROMISE else need, sentence, names)
