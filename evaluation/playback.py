"""One user's events through the core that the worker runs, with no store in between."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from time import time

from ..models.contract.events import Event, Forget
from ..models.inbox.intake import Mail, read_all
from ..models.mailbox import Mailbox

Mailboxes = dict[str, list[Event]]


def by_user(events: Iterable[Event]) -> Mailboxes:
    mailboxes: Mailboxes = defaultdict(list)
    for event in events:
        if isinstance(event, Forget):
            mailboxes.pop(event.user, None)
        else:
            mailboxes[event.user].append(event)
    return dict(mailboxes)


def play(
    box: Mailbox, events: Sequence[Event], training: bool = False, mails: Sequence[Mail | None] = ()
) -> Iterator[int]:
    """Yield each event's index once the mailbox has taken it, and trained if that is due."""
    from ..models.learning.pep.training import train

    now = time()
    for index, (event, mail) in enumerate(zip(events, mails or read_all(events), strict=True)):
        windows = box.windows
        box.apply(event, now, mail)
        if training and box.windows > windows:
            box.adopt(train(box.network(), box.examples(), box.model, box.clock))
        yield index
