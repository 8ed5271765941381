"""What a replay shows while it runs, and when it ends."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console, RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from ..models.contract.ranking import Ranking
from ..web.replay import Replay
from . import display

USERS_KEPT = 200
USERS_SHOWN = 3


@contextmanager
def progress(replay: Replay, hidden: bool = False) -> Iterator[None]:
    """A bar on standard error, if that is a terminal."""
    screen = display.console(stderr=True)

    def bar() -> RenderableType:
        total = f" of {replay.total:,}" if replay.total else ""
        date = display.date(replay.time) if replay.time else ""
        row = Table.grid(padding=(0, 2))
        row.add_row(ProgressBar(replay.total, replay.done, 24), f"{replay.done:,}{total}", date)
        return row

    if hidden or not screen.is_terminal:
        yield
        return
    with Live(console=screen, get_renderable=bar, transient=True, redirect_stdout=False):
        yield


class Summary:
    def __init__(self) -> None:
        self.rejected = 0
        self._started = time.monotonic()
        self._users: set[str] = set()
        self._recent: dict[str, bytes] = {}

    def take(self, user: str, record: bytes | None) -> None:
        self._users.add(user)
        self._recent.pop(user, None)
        if record:
            self._recent[user] = record
        if len(self._recent) > USERS_KEPT:
            del self._recent[next(iter(self._recent))]

    def show(self, screen: Console, events: int) -> None:
        """One user's list at some length, or the tops of the busiest few."""
        rankings = [Ranking.model_validate_json(record) for record in self._recent.values()]
        rankings.sort(key=lambda ranking: (-ranking.waiting, ranking.user))
        for ranking in rankings[:USERS_SHOWN]:
            display.show(screen, display.listing(ranking, 12 if len(rankings) == 1 else 4) + "\n")
        users, seconds = len(self._users), time.monotonic() - self._started
        counts = f"{events:,} event{'s' * (events != 1)} of {users:,} user{'s' * (users != 1)}"
        display.show(screen, Text(f"Ranked {counts} in {seconds:.1f} s."))
