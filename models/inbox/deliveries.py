"""What was asked or promised often comes in a new conversation: "The quote", with an attachment."""

from ..mail.words import digest, words_of
from ..tables.rows import Filed
from .conversations import Conversations
from .items import Items
from .numbers import NEED, Numbers

PLAINLY = 70
KEPT = 16
CANDIDATES = 8


def words_about(text: str) -> list[int]:
    stems = (word[:5] for word in words_of(text) if len(word) > 3)
    return [*dict.fromkeys(digest(stem) >> 47 for stem in stems)][:KEPT]


def candidates(contact: int, own: bool, items: Items) -> list[Numbers]:
    """The latest needs that a message to or from this contact could meet."""
    latest = items.with_contact(contact)[-CANDIDATES:]
    return [item for item in latest if item.flags & NEED and item.follow_up != own]


def delivered(
    filed: Filed, contact: int, items: Items, conversations: Conversations
) -> tuple[int, Filed] | None:
    """The subject and the holder of the one need with this contact that a fresh message meets."""
    fresh = not (filed.says_re or filed.parent or filed.via or filed.role or filed.generated)
    gives = filed.settles >= PLAINLY or (filed.attached and filed.request < PLAINLY)
    if not (fresh and gives and filed.category == "person"):
        return None
    named, matches = set(words_about(filed.subject)), []
    for item in candidates(contact, filed.own, items) if named else ():
        if item.time > filed.time:
            continue
        for holder in conversations.under(item.subject):
            if holder.key | 1 == item.key | 1 and holder.id:
                about = {
                    w for m in conversations.thread(item.subject, holder.thread) for w in m.about
                }
                if 2 * len(named & about) > len(named):
                    matches.append((item.subject, holder))
    return matches[0] if len(matches) == 1 else None
