"""What a replay shows while it runs, and when it ends."""

import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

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
def bar(state: Callable[[], tuple[int, int | None, str]], hidden: bool = False) -> Iterator[None]:
    """On standard error, if that is a terminal. `state` gives done, total and a note."""
    screen = display.console(stderr=True)

    def row() -> RenderableType:
        done, total, note = state()
        cells = Table.grid(padding=(0, 2))
        count = f"{done:,} of {total:,}" if total else f"{done:,}"
        cells.add_row(ProgressBar(total, done, 24), count, note)
        return cells

    if hidden or not screen.is_terminal:
        yield
        return
    with Live(console=screen, get_renderable=row, transient=True, redirect_stdout=False):
        yield


def progress(replay: Replay, hidden: bool = False) -> AbstractContextManager[None]:
    def state() -> tuple[int, int | None, str]:
        return replay.done, replay.total, display.date(replay.time) if replay.time else ""

    return bar(state, hidden)


class Summary:
    def __init__(self) -> None:
        self.rejected = 0
        self._started = time.monotonic()
        self.users: set[str] = set()
        self._recent: dict[str, bytes] = {}

    def take(self, user: str, record: bytes | None) -> None:
        self.users.add(user)
        self._recent.pop(user, None)
        if record:
            self._recent[user] = record
        if len(self._recent) > USERS_KEPT:
            del self._recent[next(iter(self._recent))]

    def show(self, screen: Console, events: int, whole_lists: bool) -> None:
        """One user's list at some length, or the tops of the busiest few."""
        rankings = [Ranking.model_validate_json(record) for record in self._recent.values()]
        rankings.sort(key=lambda ranking: (-ranking.waiting, ranking.user))
        rows = None if whole_lists else 12 if len(rankings) == 1 else 4
        for ranking in rankings[:USERS_SHOWN]:
            display.show(screen, display.listing(ranking, rows) + "\n")
        users, seconds = len(self.users), time.monotonic() - self._started
        counts = f"{events:,} event{'s' * (events != 1)} of {users:,} user{'s' * (users != 1)}"
        display.show(screen, Text(f"Ranked {counts} in {seconds:.1f} s."))
