"""What the page knows of a running replay, and may change."""

from dataclasses import dataclass
from datetime import datetime


@dataclass
class Replay:
    total: int | None = None
    done: int = 0
    time: datetime | None = None
    invented: bool = False
    paused: bool = False
    skipping: bool = False
    """The rest is played with no waiting."""
    finished: bool = False
