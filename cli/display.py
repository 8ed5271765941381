"""Lists on a terminal. Mail text goes through `_text`, so it is never markup or a control code."""

import io
import sys
from collections.abc import Iterator
from datetime import UTC, datetime

from rich.console import Console
from rich.text import Text

from ..models.contract.events import Event, Kind, Message, Need
from ..models.contract.ranking import Item, Ranking
from .inputs import printable

TITLES: dict[Kind, str] = {"reply": "Needs your reply", "follow_up": "Waiting on them"}
LEVELS = {1: "dim", 2: "default", 3: "cyan", 4: "yellow", 5: "bold red"}
NEEDS: dict[tuple[Kind, Need], str] = {
    ("reply", "answer"): "Answer",
    ("reply", "task"): "To do",
    ("reply", "promise"): "You promised",
    ("follow_up", "answer"): "You asked",
    ("follow_up", "task"): "You asked",
    ("follow_up", "promise"): "They promised",
}
CONTACT_WIDTH = (15, 30)
LINE_LENGTH = 200


def console(stderr: bool = False) -> Console:
    stream = sys.stderr if stderr else sys.stdout
    if isinstance(stream, io.TextIOWrapper):
        stream.reconfigure(errors="replace")
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False)


def show(screen: Console, lines: Text) -> None:
    """Lines are cut to a terminal's width, and left whole in a pipe."""
    overflow = "ellipsis" if screen.is_terminal else "ignore"
    screen.print(lines, no_wrap=True, overflow=overflow, crop=screen.is_terminal)


def joined(*parts: Text) -> Text:
    return Text("\n", no_wrap=True, overflow="ellipsis").join(parts)


def date(time: datetime) -> str:
    return f"{time.astimezone(UTC):%a %d %b %Y %H:%M} UTC"


def listing(ranking: Ranking, rows: int | None, before: Ranking | None = None) -> Text:
    """A list, or its top `rows`, at two lines an item. What moved since `before` is marked."""
    rows = len(ranking.items) if rows is None else rows
    facts = f"  {date(ranking.as_of)}, {ranking.waiting:,} waiting, ranked by {ranking.ranker}"
    lines = [Text.assemble(_text(ranking.user, "bold"), (facts, "dim"))]
    replies, follow_ups = _of_kind(ranking, "reply"), _of_kind(ranking, "follow_up")
    follow_ups = follow_ups[: max(rows // 3, rows - len(replies))]
    for items in (replies[: rows - len(follow_ups)], follow_ups):
        if items:
            lines.append(Text(TITLES[items[0].kind], "bold magenta"))
            lines.extend(_rows(items, ranking.as_of, before))
    if not ranking.items:
        lines.append(Text("Nothing is waiting.", "dim"))
    return joined(*lines)


def happening(event: Event) -> Text:
    """The event that has just moved a list."""
    if not isinstance(event, Message):
        return Text("")
    who = f"Sent to {', '.join(event.to)}" if event.type == "sent" else f"From {event.sender}"
    return Text.assemble("\n", _text(f"{who}: {event.subject}", "green"))


def erased(user: str) -> Text:
    return Text.assemble(_text(user, "bold"), ("  was erased", "dim"))


def _of_kind(ranking: Ranking, kind: Kind) -> list[Item]:
    return [item for item in ranking.items if item.kind == kind]


def _rows(items: list[Item], now: datetime, before: Ranking | None) -> Iterator[Text]:
    earlier = [item.id for item in _of_kind(before, items[0].kind)] if before else None
    contacts = [_text(item.contact_name or item.contact) for item in items]
    least, most = CONTACT_WIDTH
    width = min(most, max(least, *(contact.cell_len for contact in contacts)))
    for place, (item, contact) in enumerate(zip(items, contacts, strict=True)):
        contact.truncate(width, overflow="ellipsis", pad=True)
        subject = _text(item.subject or "(no subject)", "bold")
        yield Text.assemble(_movement(item.id, place, earlier), " ", contact, "  ", subject)
        yield Text.assemble(
            (f"  {'*' * item.level:<5}", LEVELS[item.level]),
            (f" {item.probability:4.0%} {_age(now, item.time):>4}".ljust(width - 5), "dim"),
            "  ",
            Text("; ").join(_facts(item)),
        )


def _facts(item: Item) -> Iterator[Text]:
    if item.category == "suspect":
        yield Text("Suspect", "bold red")
    if item.need:
        yield Text(NEEDS[item.kind, item.need], "yellow")
    if item.due:
        yield Text(f"due {item.due:%a %d %b}", "bold yellow")
    for reason in item.reasons:
        yield _text(reason, "dim")
    if item.contact_name:  # anybody can write any name
        yield _text(item.contact, "dim")


def _movement(id_: str, place: int, earlier: list[str] | None) -> tuple[str, str]:
    if earlier is not None and id_ not in earlier:
        return "+", "bold green"
    if earlier is None or earlier.index(id_) == place:
        return " ", ""
    return ("↑", "green") if earlier.index(id_) > place else ("↓", "red")


def _age(now: datetime, then: datetime) -> str:
    minutes = max(0, int((now - then).total_seconds()) // 60)
    if minutes < 60:
        return f"{minutes}m"
    return f"{minutes // 60}h" if minutes < 48 * 60 else f"{minutes // (24 * 60)}d"


def _text(untrusted: str, style: str = "") -> Text:
    return Text(printable(" ".join(untrusted[:LINE_LENGTH].split())), style)
