"""What went wrong, or was left out, while mail was read."""

import lzma
import tarfile
import zipfile
import zlib
from collections import Counter
from dataclasses import dataclass, field

MAX_PROBLEMS = 1_000
READ_ERRORS = (
    OSError,
    EOFError,
    lzma.LZMAError,
    zlib.error,
    tarfile.TarError,
    zipfile.BadZipFile,
)


class SourceError(ValueError):
    """The input cannot be used at all. The text is one line for the user."""


@dataclass
class Tally:
    skipped: Counter[str] = field(default_factory=Counter)
    """Files and messages that were rightly left out, by reason."""
    problems: list[str] = field(default_factory=list)
    """Input that should have been read and was not. Only the first `MAX_PROBLEMS` are kept."""
    problem_count: int = 0

    def problem(self, place: object, reason: object) -> None:
        self.problem_count += 1
        if len(self.problems) < MAX_PROBLEMS:
            self.problems.append(f"{place}: {reason}")

    def unreadable(self, place: object, error: Exception) -> None:
        self.problem(place, getattr(error, "strerror", None) or "damaged, cut short or encrypted")
