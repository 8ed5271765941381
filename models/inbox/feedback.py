"""What the user's actions and labels do to a mailbox."""

from typing import TYPE_CHECKING

from ..settings import DAY
from ..tables.memory import Memory
from ..tables.rows import Conversation, Known, Waiting

if TYPE_CHECKING:
    from ..mailbox import Mailbox

LABEL = "label"
HELD_FOR_ONE_MESSAGE = 8
_REMOVING = ("archived", "deleted", "spam", "done")


def hold(memory: Memory, message: int, name: str, value: float) -> None:
    """Keep news of a message that has not been seen, in case it comes later."""
    held = memory.early.get(message, [])
    memory.early.put(message, [*held[1 - HELD_FOR_ONE_MESSAGE :], (name, value)])


def apply(box: "Mailbox", message: int, name: str, value: float) -> None:
    """`value` is the level for a label, and the end for a snooze."""
    memory = box.memory
    known = memory.known.get(message)
    if not (known and known.sender):
        known = _still_waiting(box, message)
    if known is None:
        hold(memory, message, name, value)
        return
    own = known.sender == box.people.me
    candidates = box.follow_ups if own else box.replies
    item = candidates.get(known.conversation)
    if not own:
        _teach(box, message, known, name, value)
    if item is None:
        return
    if name in _REMOVING:
        # Filing an earlier message says nothing of one that came after it.
        if item.message == message or name == "spam":
            candidates.table.drop(known.conversation)
    elif name != "opened":
        _mark(box, item, name, value)
        candidates.add(known.conversation, item)


def _still_waiting(box: "Mailbox", message: int) -> Known | None:
    """A long snooze or a flood can keep an item listed after its message is forgotten."""
    for table, sender in ((box.memory.replies, ""), (box.memory.follow_ups, box.people.me)):
        for conversation, item in table.items():
            if item.message == message:
                return Known(conversation, sender or item.contact, item.time)
    return None


def _mark(box: "Mailbox", item: Waiting, name: str, value: float) -> None:
    if name == LABEL:
        item.label = int(value)
    elif name == "snoozed":
        item.due, item.snoozed = value, True
        item.expires = max(item.expires, value + box.settings.keep_days * DAY)
    else:
        item.starred = name == "starred"


def _teach(box: "Mailbox", message: int, known: Known, name: str, value: float) -> None:
    memory, outcomes = box.memory, box.outcomes
    if name == LABEL:
        outcomes.labelled(message, known.sender, int(value))
        conversation = memory.conversations.get(known.conversation) or Conversation()
        conversation.label = int(value)
        memory.conversations.put(known.conversation, conversation)
    elif name == "opened":
        known.opened = True
        memory.known.put(message, known)
    elif name == "starred":
        outcomes.starred(message, known.sender)
    elif name == "unstarred":
        outcomes.regard(known.sender, min(0.0, box.habits.contact(known.sender).regard))
    elif name == "spam":
        outcomes.junked(message, known.sender)
    elif name == "done":
        outcomes.handled(message)
    elif name == "snoozed":
        outcomes.derive(message, 3)
    else:
        outcomes.ignored(message, 1 if name == "deleted" and not known.opened else 2)
