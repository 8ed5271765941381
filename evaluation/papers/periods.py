"""The dates to train and test on."""

from dataclasses import dataclass
from datetime import date

from .days import Day

TEST_SHARE = 0.3


@dataclass(frozen=True)
class Period:
    name: str
    train_from: date
    test_from: date
    test_to: date

    def trains(self, day: date) -> bool:
        return self.train_from <= day < self.test_from

    def tests(self, day: date) -> bool:
        return self.test_from <= day <= self.test_to

    def __str__(self) -> str:
        return f"{self.name} (tested from {self.test_from} to {self.test_to})"


ENRON = (
    Period("EnronA", date(1999, 1, 1), date(2001, 4, 1), date(2001, 12, 31)),
    Period("EnronB", date(2001, 1, 1), date(2001, 8, 1), date(2001, 12, 31)),
)


def periods_of(days: list[Day]) -> list[Period]:
    """The paper's, if the mail has days on both sides of their splits. Otherwise one of its own."""
    dates = sorted(day.date for day in days)
    if usable := [p for p in ENRON if any(map(p.trains, dates)) and any(map(p.tests, dates))]:
        return usable
    split = dates[int(len(dates) * (1 - TEST_SHARE))]
    return [Period(f"The last {TEST_SHARE:.0%} of days", date.min, split, dates[-1])]
