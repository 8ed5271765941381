"""The pages that an event will probably need, so that one round trip fetches them.

A wrong guess costs another round trip, and never changes a result.
"""

from ..models.contract.events import Action, Event, Label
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
from ..models.tables.pages import Pages
from ..models.tables.table import Table

CORE = [one.name for one in (HEAD, OWNER, RULES, ACTIVITY, QUALITY, LOG)] + [*items.PAGES[:8]]


def named_by(event: Event, mail: Mail | None) -> list[str]:
    """Those that the event names by itself."""
    if event.type in ("tick", "forget"):
        return []
    names = [repeats.page_of(repeats.identity(event))]
    if isinstance(event, Action | Label):
        key = message_key(event.id)
        names += [KNOWN.page_of(key), EXAMPLES.page_of(key)]
    if mail is None:
        return names
    reading, own = mail.reading, event.type == "sent"
    people = [*reading.to, *reading.cc][: filing.RECIPIENTS_KEPT] if own else []
    names += [
        *(KNOWN.page_of(key) for key in [reading.key, *reading.ancestors[:1]]),
        *(CONTACTS.page_of(key_of(canonical(one))) for one in [reading.author, *people]),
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


def named_by_rows(event: Event, pages: Pages) -> list[str]:
    """Those that the pages already read lead on to."""
    names = [model_page(HEAD.get(pages).model)] if ACTIVITY.get(pages).labels else []
    if isinstance(event, Action | Label) and (
        known := Table(KNOWN, pages).peek(message_key(event.id))
    ):
        names += [SUBJECTS.page_of(known.subject), CONTACTS.page_of(known.contact)]
    return names


def following(page: str) -> list[str] | None:
    """A page that was missed and any that will be missed next, or None if most will be."""
    if page in items.PAGES:
        return [*items.PAGES]
    return None if page.startswith((LOG.name, PACKED.name)) else [page]
