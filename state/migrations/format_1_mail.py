"""Format 1's conversations, with their items, stars, ratings and snoozes."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from ...models.contract.events import Message
from ...models.inbox.conversations import OWN_DAYS, SUBJECTS, thread_key
from ...models.inbox.faces import Face
from ...models.inbox.filing import subject_key
from ...models.inbox.numbers import Numbers, item_key
from ...models.inbox.obligations import account_of
from ...models.inbox.people import key_of
from ...models.learning.history import CONTACTS
from ...models.learning.outcomes import revisions
from ...models.mail.addresses import canonical
from ...models.mail.decoding import validate
from ...models.mail.reading import read
from ...models.mailbox import Mailbox
from ...models.settings import DAY
from ...models.tables.rows import Filed, Known, Mark
from ...models.tables.table import Table
from . import format_1_rows as old

ASKED = 80
ASKING = {"Asks a question", "Asks you for something", "You asked a question"}


def migrate_mail(tables: old.Tables, box: Mailbox) -> None:
    """Format 1 kept no id or subject of a message that had left the list, so those open nothing."""
    conversations: dict[int, dict[int, Filed]] = defaultdict(dict)
    subjects: dict[int, int] = {}
    reasons: dict[int, list[str]] = {}
    for key, was in tables.rows("known", old.Known).items():
        if was.sender:
            own = canonical(was.sender) == box.people.me
            address = was.sole_recipient if own else was.sender
            conversations[was.conversation][key] = Filed(
                key, "", was.time, address, "", own, generated=True
            )
    for table, own in (("replies", False), ("follow_ups", True)):
        for conversation, was in tables.rows(table, old.Waiting).items():
            if was.expires >= box.clock and (not was.courtesy or was.starred or was.label > 3):
                filed = conversations[conversation][was.message] = _listed(was, own)
                _enlist_earlier(conversations[conversation].values(), filed, was.count - 1)
                subjects[conversation] = _subject_of(box.user, filed)
                reasons[item_key(was.message, own)] = [r for r in was.reasons if r not in ASKING]

    by_subject: dict[int, list[Filed]] = defaultdict(list)
    ratings: Counter[str] = Counter()
    for conversation, messages in conversations.items():
        thread = sorted(messages.values(), key=lambda filed: filed.time)
        subject = subjects.get(conversation, conversation >> 31 or 1)
        by_subject[subject] += thread
        for filed in thread:
            filed.thread = thread_key(conversation)
            day = int(filed.time // DAY) + OWN_DAYS * filed.own
            box.conversations.known.put(filed.key, Known(subject, day), bounded=False)
        for filed, lesson in revisions(thread, account_of(thread, box.people, box.settings)):
            filed.lesson = lesson  # it was learned already
            ratings[box.history.author(filed)] += lesson.rating is not None
    _count_ratings(box, +ratings)
    for subject, messages in by_subject.items():
        Table(SUBJECTS, box.pages).put(subject, sorted(messages, key=lambda filed: filed.time))
    for key, told in reasons.items():
        box.items.put(Numbers(key), Face(reasons=tuple(told)))
    _held(tables, box)
    box.review()


def _listed(was: old.Waiting, own: bool) -> Filed:
    filed = Filed(was.message, was.id, was.time, was.contact, was.subject, own, says_re=was.says_re)
    filed.score, filed.in_to, filed.to_count = round(1_000 * was.score), not own, 1
    filed.request = ASKED * (was.asks or not ASKING.isdisjoint(was.reasons))
    filed.generated = not own  # or it might end a follow-up that it had left open
    filed.to = [key_of(canonical(was.contact))] * own
    if was.starred:
        filed.marks.append(Mark(was.time, "starred"))
    if was.label:
        filed.marks.append(Mark(was.time, "label", was.label))
    if was.snoozed:
        filed.marks.append(Mark(min(was.time, was.due - 1), "snoozed", was.due))
    return filed


def _enlist_earlier(conversation: Iterable[Filed], listed: Filed, count: int) -> None:
    """An action on an earlier waiting message reached the item too. It borrows the item's id."""
    earlier = [m for m in conversation if m.address == listed.address and m.time < listed.time]
    for filed in sorted(earlier, key=lambda m: -m.time)[:count]:
        if not filed.own:
            filed.id, filed.subject, filed.score = listed.id, listed.subject, listed.score


def _count_ratings(box: Mailbox, ratings: Counter[str]) -> None:
    """A contact's regard is shared among the stars and labels that can still be taken back."""
    for person, count in ratings.items():
        contact = box.history.contact(person)
        regard = contact.rating_sum / (contact.ratings + 1)
        contact.ratings, contact.rating_sum = count, regard * (count + 1)
        Table(CONTACTS, box.pages).put(key_of(person), contact, bounded=False)


def _subject_of(user: str, filed: Filed) -> int:
    fields = {
        "id": filed.id,
        "from": filed.address or user,
        "to": [filed.address],
        "subject": filed.subject,
    }
    event = validate({"type": "received", "user": user, "time": "2000-01-01T00:00:00Z", **fields})
    assert isinstance(event, Message)
    return subject_key(read(event), filed.own)


def _held(tables: old.Tables, box: Mailbox) -> None:
    """Actions, labels and answers that came before their message."""
    for key, early in tables.rows("early").items():
        held = Known(0, int(box.clock // DAY))
        for name, value in early:
            if name == "answered":
                held.echoes.append(
                    Filed(key ^ 2, "", value, "", "", True, says_re=True, parent=key, echo=True)
                )
            else:
                held.marks.append(
                    Mark(min(box.clock, value - 1) if name == "snoozed" else box.clock, name, value)
                )
        if not box.conversations.known.get(key):
            box.conversations.known.put(key, held, bounded=False)
