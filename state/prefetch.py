"""The pages that an event will probably need, so that one round trip fetches them.

A wrong guess costs another round trip, and never changes a result.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from ..models.contract.events import Action, Event, Label, Trained
from ..models.graph.personal import LOG, PACKED
from ..models.inbox import errands, filing, items, repeats
from ..models.inbox.clock import HEAD
from ..models.inbox.conversations import KNOWN, SUBJECTS
from ..models.inbox.intake import Mail
from ..models.inbox.people import NAMES, OWNER, key_of, name_key
from ..models.inbox.rules import RULES
from ..models.learning import wording
from ..models.learning.history import ACTIVITY, CONTACTS, GROUPS, domain_key
from ..models.learning.learner import EXAMPLES
from ..models.learning.pep.serving import model_page
from ..models.mail.addresses import canonical
from ..models.mail.reading import message_key
from ..models.rankers.quality import QUALITY
from ..models.tables.pages import Damaged, Missing, Pages
from ..models.tables.rows import Filed
from ..models.tables.table import Table

SHELVES = 16
"""Pages of items that are asked for at first. Few users have more."""
NEIGHBOURS = 6
CORE = [one.name for one in (HEAD, OWNER, RULES, ACTIVITY, QUALITY, LOG)] + [*items.PAGES[:SHELVES]]
FEW_EVENTS = 12
FEW_MISSES = 5
"""With more than either, the user is read whole."""


class Prefetch:
    """What is still to be read for some events of one user."""

    def __init__(self, events: Sequence[tuple[Event, Mail | None]], whole: bool) -> None:
        self.whole = whole or len(events) > FEW_EVENTS
        self._events, self._misses = events, 0
        self._named: list[str] | None = None
        self._offers = [model_page(e.version) for e, _ in events if isinstance(e, Trained)]

    def wanted(self, pages: Pages) -> list[str] | None:
        """The pages to read next, or None for all."""
        # The trainer adds a page with no new revision, so what is held of it may be out of date.
        offers, self._offers = self._offers, []
        for name in offers:
            pages.decoded.pop(name, None)
        if pages.whole:
            return offers
        if self.whole:
            return None
        if self._named is None:
            self._named = CORE + [name for pair in self._events for name in _named_by(*pair)]
        names = offers + pages.lacking(self._named)
        if HEAD.name in pages.stored:
            for event, mail in self._events:
                with suppress(Missing, Damaged):
                    for more in _named_by_rows(event, mail, pages):
                        names += pages.lacking(more)
        return [*dict.fromkeys(names)]

    def missed(self, page: str) -> None:
        """A page was needed that had not been read."""
        self._misses += 1
        self.whole |= self._misses > FEW_MISSES or page.startswith((LOG.name, PACKED.name))
        self._named = [*(self._named or ()), page]


def _named_by(event: Event, mail: Mail | None) -> list[str]:
    """Those that the event names by itself."""
    if event.type in ("tick", "forget"):
        return []
    names = [repeats.page_of(repeats.identity(event))]
    if isinstance(event, Action | Label):
        key = message_key(event.id)
        names += [KNOWN.page_of(key), EXAMPLES.page_of(key), wording.PAGE]
    if mail is None:
        return names
    reading, own = mail.reading, event.type == "sent"
    people = [*reading.to, *reading.cc][: filing.RECIPIENTS_KEPT] if own else []
    author = event.user if own else reading.author
    names += [
        *(KNOWN.page_of(key) for key in [reading.key, *reading.ancestors[:1]]),
        *(CONTACTS.page_of(key_of(canonical(one))) for one in [author, *people]),
        GROUPS.page_of(domain_key(people[0] if people else reading.author)),
        SUBJECTS.page_of(filing.subject_key(reading, own)),
    ]
    if not own or reading.says_re:
        names += [wording.PAGE, GROUPS.page_of(filing.list_key(reading))]
    if not own or reading.ancestors:
        names.append(EXAMPLES.page_of(reading.ancestors[0] if own else reading.key))
    if not own and reading.name:
        names.append(NAMES.page_of(name_key(reading.name)))
    if reading.calendar or mail.meaning.category == "notice":
        names.append(SUBJECTS.page_of(errands.subject_key(reading)))
    return names


def _named_by_rows(event: Event, mail: Mail | None, pages: Pages) -> Iterator[Sequence[str]]:
    """Those that the pages already read lead on to. It ends by raising at one that is not."""
    if pages.stored.get(items.PAGES[SHELVES - 1]):
        yield items.PAGES
    if ACTIVITY.get(pages).labels:
        yield [model_page(HEAD.get(pages).model)]
    if isinstance(event, Action | Label):
        key, subjects = message_key(event.id), []
    elif mail and (event.type == "sent" or mail.reading.says_re):
        key = next(iter(mail.reading.ancestors), 0)
        subjects = [filing.subject_key(mail.reading, event.type == "sent")]
    else:
        return
    if key and (known := Table(KNOWN, pages).get(key)) and known.subject:
        yield [SUBJECTS.page_of(known.subject), CONTACTS.page_of(known.contact)]
        subjects.append(known.subject)
    for subject in subjects:
        for filed in (Table(SUBJECTS, pages).get(subject) or [])[-NEIGHBOURS:]:
            yield _taught_by(filed, revised=event.type != "received")
            if mail and mail.reading.is_forward:
                yield [KNOWN.page_of(filed.key)]


def _taught_by(filed: Filed, revised: bool) -> list[str]:
    """What a message's item is made from, and what changes if its outcome is `revised`."""
    names = [CONTACTS.page_of(key_of(canonical(filed.address)))]
    if revised and not filed.own:
        groups = domain_key(filed.via or filed.address), filed.group
        names += [EXAMPLES.page_of(filed.key), wording.PAGE, *map(GROUPS.page_of, groups)]
    return names
