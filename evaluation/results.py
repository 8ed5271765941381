"""Results as plain data, which the report renders as JSON and as HTML."""

from dataclasses import dataclass, field
from typing import Literal

Cell = str | int | float | None


@dataclass
class Table:
    title: str
    columns: list[str]
    rows: list[list[Cell]]
    note: str = ""


@dataclass
class Series:
    name: str
    x: list[float] | list[str]
    """Numbers, or ISO dates, or for a bar plot the bars' names."""
    y: list[float]


@dataclass
class Plot:
    title: str
    x_label: str
    y_label: str
    series: list[Series]
    kind: Literal["line", "scatter", "bar"] = "line"
    log_y: bool = False


@dataclass
class Section:
    title: str
    text: str = ""
    tables: list[Table] = field(default_factory=list)
    plots: list[Plot] = field(default_factory=list)
