"""What is kept of a user. These are stored by position: add fields at the end, with a default."""

from typing import Literal

from msgspec import Struct

from ..contract.events import Category, Need


class Row(Struct, array_like=True, gc=False, omit_defaults=True):
    pass


class Quality(Row):
    """Where answered mail stood in the list, and in a newest-first inbox."""

    answers: int = 0
    reciprocal_rank: float = 0.0
    top3: float = 0.0
    newest_reciprocal_rank: float = 0.0
    newest_top3: float = 0.0


class Activity(Row):
    """What the user does, over all their mail. It does not depend on the order of events."""

    received: int = 0
    sent: int = 0
    answers: int = 0
    labels: int = 0
    delays: float = 0.0
    """The sum, over answers, of log(1 + hours until the answer)."""
    last_day: int = 0
    days: bytes = b""
    """A bit for each day on which they were at their mail, counting back from `last_day`."""
    sent_times: list[int] = []
    answer_times: list[tuple[int, int]] = []
    """When the last few answers were sent, and when what they answered had come."""
    outcomes: list[int] = []
    request_outcomes: list[int] = []


class Head(Row):
    """The user's clock and counters. Every event reads and writes them, so they stay small."""

    sequence: int = 0
    last_event_id: str | None = None
    clock: float = 0.0
    started: float = 0.0
    leap: float = 0.0
    """The time claimed by the last event, if that was too far ahead to believe."""
    leap_message: int = 0
    horizon: float = 0.0
    """Format 1 forgot the ids of events before this, so they are taken for repeats."""
    day: int = 0
    window_end: float = 0.0
    windows: int = 0
    untrained: bool = False
    model: int = 0
    """The version of the model that serves."""
    late: int = 0
    """Messages that have come late since the open items were last scored."""


class Owner(Row):
    aliases: list[str] = []
    domains: list[str] = []
    timezone: str = ""
    same_person: dict[str, str] = {}
    names: list[str] = []
    time: float = 0.0
    merged: dict[str, str] = {}
    """A contact's other address, to their main one, where mail has proved it."""


class Contact(Row):
    address: str
    name: str = ""
    received: int = 0
    sent: int = 0
    heard: list[int] = []
    """The times of their latest messages, ascending."""
    wrote: list[int] = []
    outcomes: list[int] = []
    conciseness: int = 50
    """Of the latest message either way, in hundredths."""
    replies: int = 0
    answers: int = 0
    delays: float = 0.0
    answered_at: int = 0
    chases: int = 0
    pitched: bool = False
    ratings: int = 0
    rating_sum: float = 0.0
    """Log-odds given by labels, stars and junking."""
    demoted_at: int = 0
    dismissals: int = 0


class Group(Row):
    """A kind of mail: from one domain, or addressed in one way."""

    outcomes: list[int] = []
    sent: int = 0


class Namesake(Row):
    address: str
    trust: int = 0
    """2 if the user writes to them, and 1 if they are a colleague or write often."""


class Mark(Row, order=True):
    """An action or a label."""

    time: float
    name: str
    value: float = 0.0
    """A label's level, or the end of a snooze."""
    kind: str | None = None


class Lesson(Row):
    """What became of a message. All that is learned is a sum of these, so each can be revised."""

    counts: bool = True
    """It says something of whether the user answers such mail."""
    answered: int = 0
    """The time of the answer."""
    done: bool = False
    level: int = 0
    rated: bool = False
    rating: float | None = None
    rated_at: int = 0
    dismissed: bool = False
    chased: bool = False


class Cues(Row):
    """What a message's text and headers say to the prior. Chances are in hundredths."""

    words: int = 0
    length: int = 0
    question: bool = False
    early_question: bool = False
    closing_question: bool = False
    signed: bool = False
    opens_with_name: bool = False
    mentions_name: bool = False
    patch: bool = False
    request: int = 0
    human: int = 100
    cold: int = 0
    conciseness: int = 50
    subject_length: int = 0
    subject_tag: bool = False
    subject_seen: bool = False
    likely_alias: bool = False
    first_in_to: bool = False


class Errand(Row):
    """What ties a program's notices about one task, or a meeting's mail, together."""

    identifiers: list[int] = []
    words: list[int] = []
    """Hashes of the subject's words, and `text` of the first few of the body's."""
    text: list[int] = []
    ends: float = 0.0


Role = Literal["", "notice", "bounce", "request", "reply", "cancel"]


class Filed(Row):
    """A message, reduced to what conversations, items and learning need."""

    key: int
    id: str
    """Empty for a message that may close items, but opens none."""
    time: float
    address: str
    """Its author. For the user's own mail, the first other recipient."""
    subject: str
    own: bool = False
    name: str = ""
    thread: int = 0
    to: list[int] = []
    cc: list[int] = []
    """The first few others, by `People.key`."""
    to_count: int = 0
    cc_count: int = 0
    in_to: bool = False
    in_cc: bool = False
    says_re: bool = False
    is_forward: bool = False
    cues: Cues | None = None
    group: int = 0
    """How it was addressed, and through which list."""
    score: int | None = None
    """The log-odds on arrival that the user answers or chases it, in thousandths."""
    sort: Category = "person"
    """What it is by itself."""
    category: Category = "person"
    """What it is to this user."""
    request: int = 0
    """The chance, in hundredths, that it asks something of its reader: the user, or theirs."""
    need: Need = "answer"
    singled_out: bool = False
    promise: int = 0
    settles: int = 0
    """The chance that it delivers, answers or reports something as done."""
    holding: bool = False
    withdraws: bool = False
    thanks: bool = False
    attached: bool = False
    lesson: Lesson | None = None
    about: list[int] = []
    """Hashes of a few words that say what it asks or promises."""
    due: int = 0
    promised_for: int = 0
    """Like `due`, a date's ordinal or 0."""
    parent: int = 0
    root: int = 0
    listed: bool = False
    """It has a `List-Id`."""
    discussion: bool = False
    generated: bool = False
    bulk: bool = False
    reply_to: int = 0
    marks: list[Mark] = []
    via: str = ""
    """Why `address` is only a claim: the relay that sent it, or `FORGED`."""
    role: Role = ""
    """Its part in an errand. The last three are a calendar's."""
    errand: Errand | None = None
    echo: bool = False
    """A copy, filed beside the message that it answers under another subject."""
    declared: bool = False
    """The producer gave its category."""
    certain: bool = False
    """The producer gave its need."""
    action: str = ""
    """The verb of its task, if the reader could tell."""
    ref: str | None = None
    link: str | None = None
    reasons: list[str] = []
    """Those of its item, once an action has closed that, in case it is restored."""

    @property
    def delivers(self) -> bool:
        return self.settles >= LIKELY


FORGED = "forged"
LIKELY, POSSIBLE = 50, 20
"""Chances of a `Filed`."""


class Known(Row):
    """Where a message is filed, or else what waits for it to come."""

    subject: int = 0
    day: int = 0
    marks: list[Mark] = []
    echoes: list[Filed] = []


class Example(Row):
    """A received message, reduced to PEP's basic features."""

    sender: str
    time: float
    tokens: bytes
    """Distinct hashed tokens below `TOKEN_SPACE`, as little-endian uint16."""
    level: int = 0
    """1 to 5, or 0 while nothing is known."""
    explicit: bool = False
    """The user gave the level. Otherwise it is derived from what they did."""


class Experts(Row):
    """MOSR's weights after each day, and what the present day's lesson will be drawn from."""

    weights: dict[int, list[float]] = {}
    people: list[str] | None = None
    ranks: list[list[int]] = []
    """Each expert's rank of each of `people`, made before the day's first sent message."""
    written: list[str] = []
