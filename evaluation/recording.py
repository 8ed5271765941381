"""Every feature that the core computes on a mailbox, beside what the user went on to do."""

from collections import defaultdict
from dataclasses import dataclass, field, replace

import numpy as np

from ..models.learning import arrival, departure
from ..models.learning.learner import Learner, Verdict
from ..models.learning.prior import Floats, Prior, Stage
from ..models.learning.situation import Arrival, Departure
from ..models.mailbox import Mailbox
from ..models.rankers import standing
from ..models.settings import Settings
from .playback import play
from .truth import Truth

SAMPLED = 32
"""Lists are also recorded this often, whatever follows, to calibrate the probability."""

_BLANK = Prior(
    [], Stage({}, [-3.0], [], []), Stage({}, [0.0, 0.0], [], []), Stage({}, [-3.0], [], [])
)


@dataclass
class Snapshot:
    """The waiting conversations at one moment, newest first."""

    index: int
    values: Floats
    messages: list[list[int]]
    """For each conversation, the indexes of its waiting messages, the newest last."""

    @property
    def sampled(self) -> bool:
        return self.index % SAMPLED == 0


@dataclass
class Recording:
    truth: Truth
    arrivals: dict[int, Floats] = field(default_factory=dict)
    tokens: dict[int, bytes] = field(default_factory=dict)
    departures: dict[int, Floats] = field(default_factory=dict)
    snapshots: list[Snapshot] = field(default_factory=list)


class _Recorder(Learner):
    def __init__(self, box: Mailbox, recording: Recording) -> None:
        super().__init__(box.memory, _BLANK)
        self.recording = recording
        self.index = 0

    def arrive(self, situation: Arrival) -> Verdict:
        values = [feature.compute(situation) for feature in arrival.FEATURES]
        self.recording.arrivals[self.index] = np.array(values, np.float64)
        self.recording.tokens[self.index] = situation.tokens
        return Verdict(0.0, [], 0.0, b"")

    def depart(self, situation: Departure) -> tuple[float, list[str]]:
        values = [feature.compute(situation) for feature in departure.FEATURES]
        self.recording.departures[self.index] = np.array(values, np.float64)
        return 0.0, []


def record(truth: Truth, settings: Settings, training: bool) -> Recording:
    """Without `training`, the features that come from the trainer's model are constant."""
    box = Mailbox(truth.events[0].user, replace(settings, ranker="newest"), prior=_BLANK)
    recording = Recording(truth)
    box.learner = recorder = _Recorder(box, recording)
    members: dict[int, list[int]] = defaultdict(list)
    chains: dict[str, list[int]] = {}
    for index in play(box, truth.events, training):
        recorder.index = index + 1
        if index in recording.arrivals:
            for conversation in box.memory.replies.changed:
                item = box.memory.replies.get(conversation)
                if item and item.id == truth.mail[index].id:
                    members[conversation].append(index)
                    chains[item.id] = members[conversation][-item.count :]
        box.memory.changes()
        moment = truth.moments.get(index)
        judged = moment and (moment.answered_next or moment.owed)
        if (judged or index % SAMPLED == 0) and (items := box.replies.current()):
            values = standing.columns(standing.FEATURES, standing.Standing(box, items))
            recording.snapshots.append(Snapshot(index, values, [chains[i.id] for i in items]))
    return recording
