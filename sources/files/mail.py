"""Any mix of mail files and events files as one stream of events."""

import heapq
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from operator import attrgetter
from os import PathLike
from pathlib import Path

from ...models.contract.events import Event, Forget, Profile, Rule
from .events_file import STDIN, holds_events, read_events
from .job_levels import read_job_levels
from .owner import can_be_user
from .scan import scan
from .tally import SourceError, Tally

StrPath = str | PathLike[str]


class Mail:
    """Events in time order. It can be iterated again, unless it comes from a pipe."""

    def __init__(
        self,
        paths: list[Path],
        user: str | None,
        job_levels: StrPath | dict[str, int] | None,
        since: datetime | None,
        until: datetime | None,
        flags: bool,
        progress: Callable[[int], None] | None,
    ) -> None:
        self._scanned, self._streamed = Tally(), Tally()
        if job_levels is not None and not isinstance(job_levels, dict):
            job_levels = read_job_levels(Path(job_levels), self._scanned)
        self._job_levels, self._since, self._until = job_levels, since, until
        self._events_files = [path for path in paths if holds_events(path)]
        self._timeline = None
        self.total: int | None = None
        """How many events there are, where that is known beforehand."""
        if mail_files := [path for path in paths if path not in self._events_files]:
            self._timeline = scan(mail_files, user, flags, self._scanned, progress)
            self._timeline.cut(since, until)
            self.total = None if self._events_files else len(self._timeline)

    @property
    def skipped(self) -> Counter[str]:
        """How many files or messages were left out, by reason."""
        return self._scanned.skipped

    @property
    def problems(self) -> list[str]:
        """What could not be read, as `file:line: reason`. Complete once iteration has ended."""
        tallies = (self._scanned, self._streamed)
        lines = [line for tally in tallies for line in tally.problems]
        more = sum(tally.problem_count for tally in tallies) - len(lines)
        return [*lines, f"and {more:,} more problems"] if more else lines

    def __iter__(self) -> Iterator[Event]:
        self._streamed = Tally()
        streams: list[Iterable[Event]] = [
            filter(self._in_period, read_events(path, self._streamed))
            for path in self._events_files
        ]
        events = heapq.merge(self._timeline or (), *streams, key=attrgetter("time"))
        return _with_levels(events, self._job_levels) if self._job_levels else iter(events)

    def _in_period(self, event: Event) -> bool:
        if self._until and event.time >= self._until:
            return False
        lasting = isinstance(event, Profile | Rule | Forget)
        return lasting or not self._since or event.time >= self._since


def read(
    paths: StrPath | Iterable[StrPath],
    user: str | None = None,
    job_levels: StrPath | dict[str, int] | None = None,
    since: datetime | None = None,
    until: datetime | None = None,
    flags: bool = True,
    progress: Callable[[int], None] | None = None,
) -> Mail:
    """The events in `paths`, from `since` to just before `until`, or `SourceError`.

    Mail files are scanned at once, and `progress` is told how many messages that has found.
    `user` names the owner where the mail does not. `flags=False` leaves out read, starred and
    other flags, which an evaluation must not see because a file does not date them.
    """
    found = [Path(path) for path in ([paths] if isinstance(paths, str | PathLike) else paths)]
    for path in found:
        if path != STDIN and not path.exists():
            raise SourceError(f"{path}: no such file or folder")
    if since and until and since >= until:
        raise SourceError("--since must be earlier than --until")
    if user is not None and not can_be_user(user := user.strip().lower()):
        raise SourceError(f"--user: {user[:80]!r} is not a mail address")
    return Mail(found, user, job_levels, since, until, flags, progress)


def _with_levels(events: Iterable[Event], levels: dict[str, int]) -> Iterator[Event]:
    """Give each user the levels at their start, in their own profile if they open with one."""
    told: set[str] = set()
    for event in events:
        if event.user not in told:
            told.add(event.user)
            if isinstance(event, Profile):
                own = [levels[a] for a in (event.user, *(event.aliases or ())) if a in levels]
                mine = {event.user: own[0]} if own else {}
                event.job_levels = (event.job_levels or {}) | levels | mine
            else:
                yield Profile(type="profile", user=event.user, time=event.time, job_levels=levels)
        yield event
