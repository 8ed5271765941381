"""What is kept of a user. These are stored by position: add fields at the end, with a default."""

from msgspec import Struct, field


class Row(Struct, array_like=True, gc=False):
    pass


class Head(Row):
    """The user's counters. Every write includes them, so they stay small."""

    sequence: int = 0
    last_event_id: str | None = None
    clock: float = 0.0
    started: float = 0.0
    leap: float = 0.0
    """The time claimed by the last event, if that was too far ahead to believe."""
    leap_message: int = 0
    horizon: float = 0.0
    """Events before this have left `seen`, and are taken for repeats."""
    day: int = 0
    window_end: float = 0.0
    windows: int = 0
    untrained: bool = False
    prior: int = 0
    """Which prior the personal weights of features correct."""
    next_node: int = 1
    received: int = 0
    sent: int = 0
    answers: int = 0
    labels: int = 0
    last_sent: float = 0.0
    last_active: float = 0.0
    sittings: int = 0
    """Spells of activity, told apart by a pause."""
    delay: float = 2.0
    """A running mean of log(1 + hours) from a message to the user's answer."""
    answered_place: int = 0
    """How many messages had come before the one that the user last answered."""
    answered_times: list[float] = field(default_factory=list)
    """When the last few messages that the user answered had arrived."""


class Owner(Row):
    aliases: list[str] = field(default_factory=list)
    domains: list[str] = field(default_factory=list)
    timezone: str = ""
    job_levels: dict[str, int] = field(default_factory=dict)
    same_person: dict[str, str] = field(default_factory=dict)
    names: list[str] = field(default_factory=list)
    time: float = 0.0


class Node(Row):
    id: int
    senders: int = 0
    recipients: int = 0


class Contact(Row):
    touched: float = 0.0
    received: int = 0
    sent: int = 0
    replies: int = 0
    last_received: float = 0.0
    last_sent: float = 0.0
    inflow: float = 0.0
    """Messages from them, faded to `last_received`."""
    outflow: float = 0.0
    unreturned: int = 0
    """Messages from them since the user last wrote to them."""
    outcomes: int = 1
    """A leading 1, then one bit for each of their latest settled messages: 1 if answered."""
    delay: float = 0.0
    regard: float = 0.0
    """Log-odds earned by labels, stars and junking."""
    surprise: float = 0.0
    """Log-odds learned from how the user's answers to them differed from the forecast."""
    conciseness: float = 0.0
    recent_received: list[int] = field(default_factory=list)
    recent_sent: list[int] = field(default_factory=list)


class Conversation(Row):
    last: float = 0.0
    last_sent: float = 0.0
    sent: int = 0
    unanswered: int = 0
    label: int = 0


class Known(Row):
    """A message that later mail, or an action, may refer to."""

    conversation: int
    sender: str = ""
    """Empty for a message that was referred to but never seen."""
    time: float = 0.0
    sole_recipient: str = ""
    to_own: bool = False
    """It answers a message of the user's."""
    opened: bool = False


class Waiting(Row):
    """A conversation in a candidate set, as its newest waiting message."""

    message: int
    id: str
    contact: str
    subject: str
    time: float
    due: float
    expires: float
    score: float = 0.0
    """The log-odds, on arrival, that the user acts on it."""
    reasons: list[str] = field(default_factory=list)
    earlier_score: float = -9.0
    count: int = 1
    received_before: int = 0
    sent_before: int = 0
    sittings_before: int = 0
    level: int = 0
    """What the SVMs say, or 0."""
    label: int = 0
    starred: bool = False
    snoozed: bool = False
    says_re: bool = False
    asks: bool = False
    courtesy: bool = False


class Pending(Row):
    """A received message whose outcome can still teach, with its features as they were."""

    conversation: int
    sender: str
    time: float
    score: float
    """The prior's log-odds, before the user's own weights."""
    features: bytes
    groups: list[int]
    sittings_before: int


class Forecast(Row):
    """MOSR's experts' ranks of each candidate, made before the day's first sent message."""

    people: list[str]
    ranks: list[list[int]]


class Quality(Row):
    """Where answered conversations stood in the list, and in a newest-first inbox."""

    answers: int = 0
    reciprocal_rank: float = 0.0
    top3: float = 0.0
    newest_reciprocal_rank: float = 0.0
    newest_top3: float = 0.0
