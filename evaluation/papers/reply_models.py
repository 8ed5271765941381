"""MS-LR and MS-ADA as rankers of people: each by the chance of a reply to their last message."""

from datetime import date
from itertools import takewhile

from ...models.settings import DAY, HOUR, Settings
from ..baselines.inputs import Chances, labels
from ..baselines.microsoft import Microsoft
from ..playback import Mailboxes
from ..recording import Recording, record
from ..truth import Truth
from .days import EPOCH, Day
from .periods import Period
from .scoring import Ranks, ranked
from .statistics import mean

EARLIEST_MIDNIGHT = 14 * HOUR
"""How long before UTC's a user's own day can start."""


class ReplyModels:
    def __init__(self, mailboxes: Mailboxes, settings: Settings) -> None:
        recordings = {
            user: record(Truth(events), settings, training=False)
            for user, events in mailboxes.items()
            if events
        }
        self._recordings = {user: each for user, each in recordings.items() if each.arrivals}

    def ranks(self, period: Period, days: list[Day]) -> list[Ranks]:
        """Both are fitted once, on everyone's training dates. If those teach nothing, no ranks."""
        training = [_training_part(recording, period) for recording in self._recordings.values()]
        outcomes = {
            bool(each) for answered, around in map(labels, training) for each in answered[around]
        }
        if len(outcomes) < 2:
            return [{} for _ in days]
        model = Microsoft(training)
        chances = {
            name: {user: predict(recording) for user, recording in self._recordings.items()}
            for name, predict in (("MS-LR", model.regression), ("MS-ADA", model.boosting))
        }
        return [
            {
                name: ranked([_costs(day, by_user.get(day.user, {}))])
                for name, by_user in chances.items()
            }
            for day in days
        ]


def _training_part(recording: Recording, period: Period) -> Recording:
    """The training dates' messages, labelled with only what was known when they ended."""
    whole, end = recording.truth, _midnight(period.test_from) - EARLIEST_MIDNIGHT
    truth = Truth(list(takewhile(lambda event: event.time.timestamp() < end, whole.events)))
    start = _midnight(period.train_from)
    kept = [i for i in recording.arrivals if i < len(truth.events) and whole.times[i] >= start]
    return Recording(
        truth, {i: recording.arrivals[i] for i in kept}, {i: recording.tokens[i] for i in kept}
    )


def _midnight(day: date) -> int:
    return (day - EPOCH).days * DAY


def _costs(day: Day, chances: Chances) -> list[float]:
    """Someone who has never written gets the mean of the others."""
    known = [
        None if each.message is None else chances.get(each.message) for each in day.backgrounds
    ]
    usual = mean(chance for chance in known if chance is not None) or 0.0
    return [-(usual if chance is None else chance) for chance in known]
