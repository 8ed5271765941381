"""The sentence that says what an item is."""

from datetime import date

from ..inbox.obligations import Obligation

_NEEDS = {
    ("reply", "answer"): "Asks you for an answer",
    ("reply", "task"): "Asks you to do something",
    ("reply", "promise"): "You promised them something",
    ("follow_up", "answer"): "You asked them for an answer",
    ("follow_up", "task"): "You asked them to do something",
    ("follow_up", "promise"): "They promised you something",
}
_WITHOUT_NEED = {
    "cold": "An unasked pitch",
    "bulk": "A mailing",
    "notice": "Sent automatically",
    "calendar": "From a calendar",
}


def headline(one: Obligation, need: str | None) -> str:
    holder = one.holder
    if need is None:
        return _WITHOUT_NEED.get(holder.category, "")
    if holder.role == "bounce":
        return f"Your message to {one.address} was not delivered"
    day = date.fromordinal(one.due) if one.due else None
    when = day and f"{day:%A} {day.day} {day:%B}"
    if holder.role == "request":
        return f"Invites you to a meeting on {when}" if when else "Invites you to a meeting"
    sentence = _NEEDS[one.kind, need]
    if holder.action and need == "task":
        sentence = sentence.replace("do something", holder.action)
    return f"{sentence}, by {when}" if when else sentence
