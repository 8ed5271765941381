"""The pages that an event will probably need, so that one round trip fetches them.

A wrong guess costs another round trip, and never changes a result.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from ..models.contract.events import Action, Event, Label, Trained
from ..models.graph.personal import LOG, PACKED
from ..models.inbox import errands, faces, filing, items, repeats
from ..models.inbox.clock import HEAD
from ..models.inbox.conversations import KNOWN, SUBJECTS, apart
from ..models.inbox.intake import Mail
from ..models.inbox.numbers import item_key
from ..models.inbox.people import NAMES, OWNER, key_of, name_key
from ..models.inbox.rules import RULES
from ..models.learning import wording
from ..models.learning.history import ACTIVITY, CONTACTS, GROUPS, domain_key
from ..models.learning.learner import EXAMPLES, example_key
from ..models.learning.pep.serving import model_page
from ..models.mail.addresses import canonical
from ..models.mail.reading import message_key
from ..models.mailbox import Mailbox
from ..models.rankers.quality import QUALITY
from ..models.tables.rows import Filed
from .entry import Entry

OPEN_PAGES = 8
"""Pages of the items' numbers that are asked for at first. Few users have more."""
NEIGHBOURS = 6
CORE = [one.name for one in (HEAD, OWNER, RULES, ACTIVITY, QUALITY, LOG)]
CORE += items.PAGES[:OPEN_PAGES]
FEW_EVENTS = 12
FEW_MISSES = 5
"""With more than either, the user is read whole."""


class Prefetch:
    """What is still to be read for some events of one user."""

    def __init__(self, events: Sequence[tuple[Event, Mail | None]], whole: bool) -> None:
        kinds = {event.type for event, _ in events}
        self.whole = whole or len(events) > FEW_EVENTS or "rule" in kinds or "profile" in kinds
        self._events, self._misses = events, 0
        self._named: list[str] | None = None
        self._offers = [model_page(e.version) for e, _ in events if isinstance(e, Trained)]
        self._adopts = bool(self._offers)
        self._settled = False
        """The pages that were read lead on to no others."""

    def wanted(self, entry: Entry) -> list[str] | None:
        """The pages to read next, or None for all."""
        # The trainer adds a page with no new revision, so what is held of it may be out of date.
        pages, offers, self._offers = entry.pages, self._offers, []
        for name in offers:
            pages.decoded.pop(name, None)
        if pages.whole:
            return offers
        if self.whole:
            return None
        if self._named is None:
            self._named = CORE + [name for pair in self._events for name in _named_by(*pair)]
        names, self._named = offers + pages.lacking(self._named), []
        if HEAD.name in pages.stored and not self._settled:
            if pages.stored.get(items.PAGES[OPEN_PAGES - 1]):
                names += pages.lacking(items.PAGES)
            with suppress(Exception):  # the event meets it again, where it fails for its user alone
                if self._adopts and entry.box.history.activity.labels:
                    return None
                for event, mail in self._events:
                    for more in _named_by_rows(event, mail, entry.box):
                        names += pages.lacking(more)
                self._settled = True
        return [*dict.fromkeys(names)]

    def missed(self, page: str) -> None:
        """A page was needed that had not been read."""
        self._misses += 1
        self.whole |= self._misses > FEW_MISSES or page.startswith((LOG.name, PACKED.name))
        self._named = [page]


def _named_by(event: Event, mail: Mail | None) -> list[str]:
    """Those that the event names by itself."""
    if event.type in ("tick", "forget"):
        return []
    names = [repeats.page_of(repeats.identity(event))]
    if isinstance(event, Action | Label):
        key = message_key(event.id)
        names += [KNOWN.page_of(key), _example_page(key), *wording.PAGES]
    if mail is None:
        return names
    reading, own = mail.reading, event.type == "sent"
    people = [*reading.to, *reading.cc][: filing.RECIPIENTS_KEPT] if own else []
    author = event.user if own else reading.author
    names += [KNOWN.page_of(key) for key in [reading.key, *reading.ancestors[:1]]]
    names += [CONTACTS.page_of(key_of(canonical(one))) for one in [author, *people]]
    names += (
        GROUPS.page_of(domain_key(people[0] if people else reading.author)),
        SUBJECTS.page_of(filing.subject_key(reading, own)),
    )
    if not own or reading.says_re:
        names += [*wording.PAGES, GROUPS.page_of(filing.list_key(reading))]
    if not own or reading.ancestors:
        names.append(_example_page(reading.ancestors[0] if own else reading.key))
    if not own and reading.name:
        names.append(NAMES.page_of(name_key(reading.name)))
    if reading.calendar or mail.meaning.category == "notice":
        names.append(SUBJECTS.page_of(errands.subject_key(reading)))
    return names


def _named_by_rows(event: Event, mail: Mail | None, box: Mailbox) -> Iterator[Sequence[str]]:
    """Those that the pages already read lead on to. It ends by raising at one that is not."""
    if isinstance(event, Label) or (mail and box.history.activity.labels):
        yield [model_page(box.head.model)]
    conversations, key, subjects = box.conversations, 0, []
    if isinstance(event, Action | Label):
        key = message_key(event.id)
    elif mail:
        reading, own = mail.reading, event.type == "sent"
        subject = filing.subject_key(reading, own)
        if conversations.is_crowded(subject):
            subject = apart(subject, reading.to[0] if own and reading.to else reading.author)
            yield [SUBJECTS.page_of(subject)]
        for person in reading.to[:NEIGHBOURS] if own else ():
            if (contact := box.history.contact(canonical(person))).name and not contact.sent:
                yield [NAMES.page_of(name_key(contact.name))]
        if own or reading.says_re or reading.ancestors:
            key, subjects = next(iter(reading.ancestors), 0), [subject]
    if key and (known := conversations.known.get(key)) and known.subject:
        yield [SUBJECTS.page_of(known.subject)]
        subjects.append(known.subject)
    for subject in subjects:
        messages = conversations.under(subject)
        thread = next((filed.thread for filed in messages if filed.key == key), None)
        near = [filed for filed in messages if thread in (None, filed.thread)]
        for filed in near[-NEIGHBOURS:]:
            yield _taught_by(filed, revised=event.type != "received")
            if mail and mail.reading.is_forward:
                yield [KNOWN.page_of(filed.key)]
        keys = [item_key(m.key, kind) for m in near[-4 * NEIGHBOURS :] for kind in (False, True)]
        yield [faces.page_of(key) for key in keys if key in box.items]


def _taught_by(filed: Filed, revised: bool) -> list[str]:
    """What a message's item is made from, and what changes if its outcome is `revised`."""
    names = [CONTACTS.page_of(key_of(canonical(filed.address)))]
    if revised:
        groups = domain_key(filed.via or filed.address), filed.group
        names += map(GROUPS.page_of, groups[: 1 if filed.own else 2])
        names += () if filed.own else (_example_page(filed.key), *wording.PAGES)
    return names


def _example_page(message: int) -> str:
    return EXAMPLES.page_of(example_key(message))
