"""Scores the last list of labelled inboxes against what is really open in them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from .. import sources
from ..models.contract.events import Event, Message, Profile, Tick
from ..models.contract.ranking import Item
from ..models.mailbox import Mailbox
from ..models.settings import DAY, HOUR, Settings
from .playback import play
from .results import Cell, Section, Table

FIGURES = {
    "top": ("on top", "reply open"),
    "owed_recall": ("reply found", "reply open"),
    "owed_precision": ("reply found", "reply claimed"),
    "waiting_recall": ("follow_up found", "follow_up open"),
    "waiting_precision": ("follow_up found", "follow_up claimed"),
    "due": ("due right", "due named"),
}
"""Each is one count over another."""
KINDS = {"me": "reply", "them": "follow_up"}
MORNING = 8


class BadLabels(ValueError):
    pass


class Matter(BaseModel):
    side: Literal["me", "them"]
    ids: list[str]
    due: date | None = None
    what: str = ""


class Language(BaseModel):
    lang: str = ""


class Labels(BaseModel):
    user: str
    timezone: str
    open: list[Matter]
    either: set[str] = set()
    messages: dict[str, Language] = {}


@dataclass
class Judged:
    """An item, an open matter, or both where the item shows the matter."""

    kind: str
    language: str
    item: Item | None
    matter: Matter | None
    on_top: bool = False


def labelled_in(folder: Path) -> list[Path]:
    """The inboxes of a folder: each `NAME.mbox` that has a `NAME.json`."""
    found = sorted(folder.rglob("*.mbox")) if folder.is_dir() else [folder]
    return [
        path for path in found if path.suffix == ".mbox" and path.with_suffix(".json").is_file()
    ]


def judge(mbox: Path, settings: Settings) -> list[Judged]:
    """The list is taken at 08:00 UTC on the morning after the last message."""
    try:
        labels = Labels.model_validate_json(mbox.with_suffix(".json").read_bytes())
    except ValidationError as error:
        problem = error.errors()[0]
        raise BadLabels(f"{mbox.with_suffix('.json')}: {problem['loc']} {problem['msg']}") from None
    mail = list(sources.read([mbox], user=labels.user))
    items = _last_list(mail, labels, settings)
    thread = _threads(mail)
    judged: list[Judged] = []
    for side, kind in KINDS.items():
        unseen = [matter for matter in labels.open if matter.side == side]
        places = len(unseen) * (kind == "reply")
        for item in (item for item in items if item.kind == kind):
            by_thread = (m for m in unseen if thread.get(item.id) in map(thread.get, m.ids))
            matter = next((m for m in unseen if item.id in m.ids), None) or next(by_thread, None)
            if matter or item.id not in labels.either:
                unseen = [other for other in unseen if other is not matter]
                language = labels.messages.get(item.id, Language()).lang
                judged.append(Judged(kind, language, item, matter, places > 0))
                places -= 1
        for matter in unseen:
            language = labels.messages.get(matter.ids[0], Language()).lang
            judged.append(Judged(kind, language, None, matter))
    return judged


def figures(judged: Iterable[Judged]) -> dict[str, float | None]:
    counts: Counter[str] = Counter()
    for one in judged:
        claimed = one.item is not None and one.item.need is not None
        due, said = one.matter and one.matter.due, one.item and one.item.due
        counts[f"{one.kind} claimed"] += claimed
        if one.matter:
            counts[f"{one.kind} open"] += 1
            counts[f"{one.kind} found"] += claimed
            counts["on top"] += one.on_top
            counts["due named"] += bool(due or (claimed and said))
            counts["due right"] += bool(claimed and due and said == due)
    return {
        n: counts[part] / counts[of] if counts[of] else None for n, (part, of) in FIGURES.items()
    }


def section(inboxes: Sequence[Path], settings: Settings) -> Section:
    by_inbox = {path.stem: judge(path, settings) for path in inboxes}
    everything = [one for judged in by_inbox.values() for one in judged]
    by_language: dict[str, list[Judged]] = defaultdict(list)
    for one in everything:
        by_language[one.language].append(one)

    def rows(groups: dict[str, list[Judged]]) -> list[list[Cell]]:
        counted = ((name, sum(bool(j.matter) for j in g), g) for name, g in groups.items())
        return [[name, count, *figures(group).values()] for name, count, group in counted if count]

    table = Table(
        "What is open",
        ["", "open", *FIGURES],
        rows({"all": everything} | by_inbox | dict(sorted(by_language.items()))),
        "The rows are all inboxes together, each inbox, and each language.",
    )
    text = (
        "top: if N things are open on the user's side, what share of them is in the first N reply "
        "items? owed and waiting: are the items with a need those things? due: of the deadlines "
        "that the labels or the list name, what share agree?"
    )
    return Section("Labelled inboxes", text, [table])


def _last_list(mail: list[Event], labels: Labels, settings: Settings) -> list[Item]:
    if not mail:
        return []
    user, last = mail[0].user, max(event.time for event in mail).timestamp()
    end = datetime.fromtimestamp((last - MORNING * HOUR) // DAY * DAY + DAY + MORNING * HOUR, UTC)
    profile = Profile(type="profile", user=user, time=mail[0].time, timezone=labels.timezone)
    box = Mailbox(user, replace(settings, top=1_000))
    for _ in play(box, [profile, *mail, Tick(type="tick", user=user, time=end)]):
        pass
    return box.ranking().items


def _threads(mail: list[Event]) -> dict[str, str]:
    """Each message's id, to that of the first one that its headers lead back to."""
    first: dict[str, str] = {}
    for message in (event for event in mail if isinstance(event, Message)):
        known = (first[i] for i in [message.in_reply_to, *message.references] if i in first)
        first[message.id] = next(known, message.id)
    return first
