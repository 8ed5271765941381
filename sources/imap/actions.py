"""What the user has done to a message, told from where its copies are and how they are flagged."""

from collections.abc import Collection

from ...models.contract.events import ActionName
from .copies import Copy
from .folders import Role
from .record import Known, Place

MOVES: dict[tuple[Place, Place], list[ActionName]] = {
    ("spam", "archived"): ["restored", "archived"],
    ("deleted", "archived"): ["restored", "archived"],
    ("archived", "spam"): ["spam"],
    ("deleted", "spam"): ["spam"],
}
"""From one closed place to another. The rest is tidying up, which says nothing new."""


def home_of(known: Known, copies: Collection[Copy], filtered: Collection[str]) -> str | None:
    """The user's own folder that a message waits in, the empty name for the inbox, or None.

    A server does not say whether a filter or the user put it there. People seldom file what they
    have not read, so it waits if it is first seen there unread, or if filters are known to deliver
    there. It also waits wherever the user takes it out of junk to.
    """
    if any(copy.role is Role.INBOX for copy in copies):
        return ""
    for copy in copies:
        for name in sorted(copy.filed_under) if copy.role is Role.OWN else ():
            delivered = known.place is None and (name in filtered or "\\seen" not in copy.flags)
            if delivered or name == known.home or known.place == "spam":
                return name
    return None


def closed_place(copies: Collection[Copy]) -> Place:
    """Junk and trash decide, since a folder of all mail can show them too."""
    roles = {copy.role for copy in copies}
    return "spam" if Role.JUNK in roles else "deleted" if Role.TRASH in roles else "archived"


def update(known: Known, place: Place, flags: Collection[str], replied: bool) -> list[ActionName]:
    """Bring `known` up to date, and give the actions that tell the service the same."""
    before, actions = known.place or "open", list[ActionName]()
    if "open" not in (before, place):
        if moves := MOVES.get((before, place), []):
            known.place = place
        return moves
    if before != "open":
        actions.append("restored")
    opened, starred, answered = (flag in flags for flag in ("\\seen", "\\flagged", "\\answered"))
    if opened and not known.opened:
        actions.append("opened")
    if starred != known.starred:
        actions.append("starred" if starred else "unstarred")
    # The reply itself says more: it may promise something, which `done` would close.
    if answered and not known.answered and not replied:
        actions.append("done")
    if place != "open":
        actions.append(place)
    known.place, known.opened, known.starred, known.answered = place, opened, starred, answered
    return actions


def flags_told(known: Known) -> set[str]:
    told = {"\\seen": known.opened, "\\flagged": known.starred, "\\answered": known.answered}
    return {flag for flag, present in told.items() if present}
