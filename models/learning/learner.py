"""The learning stage: it keeps the history, the word counts and PEP's examples up to date."""

from operator import attrgetter

from msgspec.structs import replace

from ..inbox.conversations import Thread
from ..inbox.obligations import Account
from ..tables.pages import Pages
from ..tables.rows import Contact, Example, Filed
from ..tables.table import Layout, Table
from .history import SEEN, History
from .outcomes import revisions
from .rates import Hindsight
from .wording import Wording, weight_of

EXAMPLES = Layout("example", Example, 96, 16, attrgetter("explicit", "time"))
IGNORED = 2


def example_key(message: int) -> int:
    """The key of either of the message's items gives the same."""
    return message >> 1


class Learner:
    def __init__(self, pages: Pages, history: History) -> None:
        self._history, self._examples = history, Table(EXAMPLES, pages)
        self.wording = Wording(pages)

    def received(self, filed: Filed, sender: str, tokens: bytes) -> Contact:
        self._examples.put(example_key(filed.key), Example(sender, filed.time, tokens))
        self.wording.add(tokens, *weight_of(SEEN))
        return self._history.received(filed)

    def review(self, thread: Thread, account: Account) -> list[Contact]:
        """Learn what a conversation now shows, and give the contacts of whom it learned."""
        contacts = []
        for filed, new in revisions(thread, account):
            old, filed.lesson = filed.lesson or SEEN, None if new == SEEN else new
            contacts.append(self._history.revise(filed, old, new))
            if not filed.own and (example := self._examples.get(example_key(filed.key))):
                (seen, wanted), (was_seen, was_wanted) = weight_of(new), weight_of(old)
                if (seen, wanted) != (was_seen, was_wanted):
                    self.wording.add(example.tokens, seen - was_seen, wanted - was_wanted)
                example.level, example.explicit = new.level, new.rated
                self._examples.put(example_key(filed.key), example)
        return contacts

    def tokens(self, message: int) -> bytes:
        example = self._examples.get(example_key(message))
        return example.tokens if example else b""

    def examples(self, clock: float) -> list[Example]:
        """Recent received mail, oldest first."""
        settled = Hindsight(self._history.activity, clock).has_settled
        found = [
            replace(one, level=IGNORED) if not one.level and settled(one.time) else one
            for _, one in self._examples.items()
        ]
        return sorted(found, key=attrgetter("time"))
