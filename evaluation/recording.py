"""Every feature that the core computes on a mailbox, beside what the user went on to do."""

from dataclasses import dataclass, field, replace

import numpy as np

from ..models.inbox.numbers import short_key
from ..models.learning import arrival, chasing
from ..models.learning.context import Context
from ..models.learning.prior import Floats, Prior, Stage
from ..models.learning.scorer import Scored, Scorer, adjustment
from ..models.mail.reading import message_key
from ..models.mailbox import Mailbox
from ..models.rankers import waiting
from ..models.rankers.open_items import OpenItems
from ..models.settings import DAY, Settings
from .figures import TOP
from .playback import play
from .truth import SPAN, Truth

SAMPLED = 100
"""Lists are also recorded this often, whatever follows, to calibrate the probability."""
_BLANK = Prior([], *(Stage({}, [bias], [], []) for bias in (-3.0, 0.0, -3.0)))


@dataclass
class Snapshot:
    """The `reply` items at one moment, newest first."""

    index: int
    values: Floats
    messages: list[tuple[int, int]]
    """For each item, the indexes of the message that holds it and of its newest."""
    on_arrival: bool = False
    """It has only the item that has just come."""

    @property
    def sampled(self) -> bool:
        return self.index % SAMPLED == 0


@dataclass
class Recording:
    truth: Truth
    arrivals: dict[int, Floats] = field(default_factory=dict)
    tokens: dict[int, bytes] = field(default_factory=dict)
    adjustments: dict[int, float] = field(default_factory=dict)
    sent: dict[int, Floats] = field(default_factory=dict)
    snapshots: list[Snapshot] = field(default_factory=list)


class _Recorder(Scorer):
    """It notes a message's features when that is first scored."""

    def __init__(self, recording: Recording, index_of: dict[int, int]) -> None:
        super().__init__(_BLANK)
        self._recording, self._index_of = recording, index_of

    def received(self, context: Context, wording: float) -> Scored:
        recording, index = self._recording, self._index_of.get(context.mail.key)
        if index is not None and index not in recording.arrivals:
            values = [feature.compute(context) for feature in arrival.FEATURES]
            recording.arrivals[index] = np.array(values, np.float64)
            recording.tokens[index] = context.tokens
            recording.adjustments[index] = adjustment(context, wording)
        return 0.0, []

    def sent(self, context: Context) -> Scored:
        values = np.array([feature.compute(context) for feature in chasing.FEATURES], np.float64)
        if (index := self._index_of.get(context.mail.key)) is not None:
            self._recording.sent.setdefault(index, values)
        return 0.0, []


def record(truth: Truth, settings: Settings, training: bool) -> Recording:
    """Without `training`, the features that come from the trainer's model are constant."""
    recording = Recording(truth)
    index_of = {message_key(mail.id): index for index, mail in reversed(truth.mail.items())}
    newest_of = {short_key(key): index for key, index in index_of.items()}
    box = Mailbox(truth.events[0].user, _as_mosr(settings), scorer=_Recorder(recording, index_of))
    for index in play(box, truth.events, training, truth.read):
        moment = truth.moments.get(index)
        whole = index % SAMPLED == 0 or bool(moment and (moment.answered_next or moment.owed))
        if not (whole or index in truth.arrivals):
            continue
        items = OpenItems([box.view()], settings)
        replies = (~items.of.follow_up).nonzero()[0]
        if index % SAMPLED:  # older mail can get no answer, and is most of a list
            replies = replies[items.age[replies] <= SPAN + DAY][:TOP]
        if not len(replies):
            continue
        values = waiting.columns(waiting.FEATURES, waiting.Waiting(items, replies))
        named = items.only(replies if whole else replies[:1])
        messages = [
            (index_of[message_key(id_)], newest_of.get(newest, 0))
            for id_, newest in zip(named.ids(), named.of.rows["newest"].tolist(), strict=True)
        ]
        if whole:
            recording.snapshots.append(Snapshot(index, values, messages))
        if messages[0][1] == index and index in truth.arrivals:
            recording.snapshots.append(Snapshot(index, values[:1].copy(), messages[:1], True))
    return recording


def _as_mosr(settings: Settings) -> Settings:
    """MOSR learns only while it is the ranker, and the rest of the state is the same under any."""
    return replace(settings, ranker="mosr")
