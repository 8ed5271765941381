"""Job levels from a CSV file."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path

from ...models.contract.events import MAX_ADDRESS, MAX_JOB_LEVELS
from .tally import SourceError, Tally

ADDRESS_COLUMNS = ("email", "emailaddress", "address", "mail")
LEVEL_COLUMNS = ("stage", "level", "joblevel")
BLANK = ("", "-", "na", "n/a", "#n/a", "nan", "null", "none")


def read_job_levels(path: Path, tally: Tally) -> dict[str, int]:
    """Address to level, 0 being the top. An address keeps the first level that it is given."""
    try:
        with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
            lines = file.readlines()
        levels: dict[str, int] = {}
        for number, address, level in _rows(lines, path):
            if address in BLANK or level in BLANK:
                if "@" in address:
                    tally.skipped["addresses with no job level"] += 1
            elif "@" not in address or len(address) > MAX_ADDRESS:
                raise SourceError(f"{path}:{number}: {address[:50]!r} is not a mail address")
            elif (whole := _level(level)) is None:
                raise SourceError(f"{path}:{number}: {level[:50]!r} is not a level from 0 to 100")
            elif levels.setdefault(address, whole) != whole:
                tally.skipped["job levels for an address that already had another"] += 1
    except (OSError, csv.Error) as error:
        raise SourceError(f"{path}: {getattr(error, 'strerror', error)}") from None
    if not 0 < len(levels) <= MAX_JOB_LEVELS:
        raise SourceError(f"{path}: has {len(levels):,} levels; 1 to {MAX_JOB_LEVELS:,} are needed")
    return levels


def _level(text: str) -> int | None:
    """Spreadsheets write 4 as 4.0, 4,0 or 4e+00."""
    try:
        number = float(text.replace(",", "."))
    except ValueError:
        return None
    return int(number) if number in range(101) else None


def _rows(lines: list[str], path: Path) -> Iterator[tuple[int, str, str]]:
    """The header is the first line that names both columns, and it shows the delimiter."""
    for start, line in enumerate(lines[:50], 1):
        for delimiter in ",;\t|":
            header = next(csv.reader([line], delimiter=delimiter), [])
            names = [re.sub(r"[^a-z]", "", name.lower()) for name in header]
            address, level = (
                next((names.index(name) for name in known if name in names), None)
                for known in (ADDRESS_COLUMNS, LEVEL_COLUMNS)
            )
            if address is not None and level is not None:
                rows = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True)
                for row in rows:
                    cells = [cell.strip().lower() for cell in row] + [""] * len(header)
                    if row != header:
                        yield start + rows.line_num, cells[address], cells[level]
                return
    raise SourceError(f"{path}: needs UTF-8 text with the columns Email, and Level or Stage")
