"""One run of MOSR's protocol over a set of mailboxes."""

from collections.abc import Iterator

from ...models.settings import Settings
from ..playback import Mailboxes
from .days import Day, record_days
from .periods import Period
from .reply_models import ReplyModels
from .scoring import Ranks, Score, controls, forecasts, score


class Trial:
    def __init__(self, mailboxes: Mailboxes, settings: Settings) -> None:
        self.settings = settings
        self._days = [record_days(user, events, settings) for user, events in mailboxes.items()]
        self.days = [day for days in self._days for day in days]
        self._reply_models = ReplyModels(mailboxes, settings)
        self._others: dict[Period, list[Ranks]] = {}

    def scores(self, period: Period, settings: Settings | None = None) -> list[Score]:
        """Every ranker on each test day, perhaps with another λ, δ or distance."""
        settings = settings or self.settings
        if period not in self._others:
            self._others[period] = self._reply_models.ranks(period, self._tested(period))
        return [
            score(day, baselines | ours | controls(day, settings), settings.mosr_delta)
            for (day, ours), baselines in zip(
                self._forecasts(period, settings), self._others[period], strict=True
            )
        ]

    def _tested(self, period: Period) -> list[Day]:
        return [day for day in self.days if period.tests(day.date)]

    def _forecasts(self, period: Period, settings: Settings) -> Iterator[tuple[Day, Ranks]]:
        for days in self._days:
            since = [day for day in days if day.date >= period.train_from]
            for day, ranks in zip(since, forecasts(since, settings), strict=True):
                if period.tests(day.date):
                    yield day, ranks
