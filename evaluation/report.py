"""Writes sections as JSON, and as one HTML page that needs nothing else."""

import io
import json
from base64 import b64encode
from collections.abc import Sequence
from dataclasses import asdict
from datetime import date
from html import escape
from importlib.util import find_spec
from pathlib import Path

from .results import Cell, Plot, Section, Table

_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; max-width: 62rem; margin: 2rem auto; padding: 0 1rem;
  color: #1c2330; background: #fff }
h2 { margin-top: 3rem; border-bottom: 1px solid #d5dae3 }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; display: block;
  overflow-x: auto }
th, td { padding: .2rem .7rem; text-align: right; border-bottom: 1px solid #e8ebf0 }
th:first-child, td:first-child { text-align: left }
small { color: #5a6475 }
img { width: 30rem; max-width: 100%; margin-top: 1rem }
"""


def write(sections: Sequence[Section], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    document = json.dumps({"sections": [asdict(section) for section in sections]}, indent=1)
    (folder / "report.json").write_text(document + "\n", encoding="utf-8")
    (folder / "report.html").write_text(
        '<!doctype html><html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width">'
        f"<title>inboxrank evaluation</title><style>{_STYLE}</style>"
        f"<h1>inboxrank evaluation</h1>{''.join(map(_section, sections))}</html>\n",
        encoding="utf-8",
    )


def can_plot() -> bool:
    return find_spec("matplotlib") is not None


def text(cell: Cell) -> str:
    if cell is None:
        return "–"
    if isinstance(cell, float):
        return f"{cell:.3f}" if abs(cell) < 100 else f"{cell:,.0f}"
    return f"{cell:,}" if isinstance(cell, int) else cell


def _section(section: Section) -> str:
    parts = [*map(_table, section.tables), *map(_plot, section.plots if can_plot() else ())]
    return f"<h2>{escape(section.title)}</h2><p>{escape(section.text)}</p>{''.join(parts)}"


def _table(table: Table) -> str:
    def row(cells: Sequence[Cell], tag: str) -> str:
        return f"<tr>{''.join(f'<{tag}>{escape(text(cell))}</{tag}>' for cell in cells)}</tr>"

    rows = row(table.columns, "th") + "".join(row(cells, "td") for cells in table.rows)
    return f"<h3>{escape(table.title)}</h3><table>{rows}</table><small>{escape(table.note)}</small>"


def _plot(plot: Plot) -> str:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    with rc_context({"text.parse_math": False, "svg.fonttype": "none", "svg.hashsalt": "0"}):
        figure = Figure(figsize=(6, 4), layout="constrained")
        axes = figure.subplots()
        width = 0.8 / max(1, len(plot.series))
        for place, series in enumerate(plot.series):
            if plot.kind == "bar":
                shift = (place + 0.5) * width - 0.4
                axes.bar(
                    [i + shift for i in range(len(series.y))], series.y, width, label=series.name
                )
                axes.set_xticks(range(len(series.x)), map(str, series.x), rotation=30, ha="right")
            else:
                x: list = [date.fromisoformat(v) if isinstance(v, str) else v for v in series.x]
                style = "-" if plot.kind == "line" else "."
                axes.plot(x, series.y, style, label=series.name)
                if x and isinstance(x[0], date):
                    figure.autofmt_xdate()
        axes.set(title=plot.title, xlabel=plot.x_label, ylabel=plot.y_label)
        axes.set_yscale("log" if plot.log_y else "linear")
        axes.spines[["top", "right"]].set_visible(False)
        if len(plot.series) > 1:
            axes.legend(frameon=False, fontsize="small")
        image = io.BytesIO()
        figure.savefig(image, format="svg", metadata={"Date": None, "Creator": None})
    source = f"data:image/svg+xml;base64,{b64encode(image.getvalue()).decode()}"
    return f'<img alt="{escape(plot.title)}" src="{source}">'
