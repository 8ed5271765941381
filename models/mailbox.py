"""The one core: a mailbox takes an event and gives a list."""

from datetime import datetime

from .contract.events import Action, Event, Label, Message, Profile, Rule, Trained, encode
from .contract.ranking import Ranking
from .graph.personal import Graph
from .inbox import clock, feedback, intake
from .inbox.candidates import CandidateSet
from .inbox.conversations import Conversations
from .inbox.people import People
from .learning.habits import Habits
from .learning.learner import Learner
from .learning.outcomes import Outcomes
from .learning.pep.inputs import Example, Network
from .learning.pep.model import Model
from .learning.prior import Prior, load
from .mail.message import Mail, message_key
from .mail.text import digest
from .rankers import listing
from .rankers.mosr.recommender import Recommender
from .rankers.status import Status, status
from .settings import DAY, HOUR, Settings
from .tables.memory import Memory

LABEL_WINDOW = 5.0
"""Seconds from a label until its window closes, plus one for each earlier label."""


class Mailbox:
    """One user. Its state depends only on the events that it has taken, and their order."""

    def __init__(
        self,
        user: str,
        settings: Settings,
        memory: Memory | None = None,
        prior: Prior | None = None,
    ) -> None:
        self.user, self.settings = user, settings
        self.memory = memory = memory or Memory()
        self.prior = prior or load(settings.prior)
        self.model: Model | None = None
        self.people = People(user, memory)
        self.graph = Graph(self.people.me, memory, settings)
        self.conversations = Conversations(self.people.me, memory)
        self.replies = CandidateSet(memory.replies, memory)
        self.follow_ups = CandidateSet(memory.follow_ups, memory)
        self.habits = Habits(memory, settings)
        self.mosr = Recommender(memory, self.people, self.graph, settings)
        self.learner = Learner(memory, self.prior)
        self.outcomes = Outcomes(memory, self.habits, self.learner, settings)
        self.ranker = listing.RANKERS[settings.ranker](self)

    @property
    def clock(self) -> float:
        return self.memory.head.clock

    @property
    def sequence(self) -> int:
        return self.memory.head.sequence

    @property
    def windows(self) -> int:
        """How many windows have closed with something new for the trainer."""
        return self.memory.head.windows

    def apply(self, event: Event, now: float) -> bool:
        """Take an event, and say whether it changed anything. `now` only exposes far-off dates.

        If this raises, the mailbox may be half changed and must be dropped.
        """
        if event.type == "forget":
            raise ValueError("a forget is carried out by dropping the mailbox")
        memory, head = self.memory, self.memory.head
        time = event.time.timestamp()
        believed = clock.is_believable(memory, time, now, event.type == "tick")
        if not head.sequence and event.type in ("tick", "trained"):
            return False
        if event.type == "tick":
            if time <= head.clock or not believed:
                return False
        else:
            key = _identity(event)
            if clock.is_repeat(memory, key, time):
                return False
            clock.remember(memory, key, time if believed else head.clock)

        leap, leap_message = head.leap, head.leap_message
        head.leap, head.leap_message = 0.0, 0
        if not believed:
            head.leap, time = time, head.clock or now
            head.leap_message = message_key(event.id) if isinstance(event, Message) else 0
        elif leap_message and abs(time - leap) <= clock.LEAP:
            self._redate(leap_message, min(leap, time))
        self._advance(time)
        self._take(event, time)
        self._close_window()
        head.sequence += 1
        return True

    def ranking(self, top: int | None = None) -> Ranking:
        return listing.ranking(self, top or self.settings.top)

    def status(self) -> Status:
        return status(self)

    def deadline(self) -> float | None:
        """The next time at which a tick would change the list or close a window."""
        head, expires = self.memory.head, self.ranker.expires
        times = [head.window_end] if head.untrained else []
        for table in (self.memory.replies, self.memory.follow_ups):
            times += [i.due if i.due > head.clock else expires(i) + 1 for i in table.values()]
        return min((time for time in times if time > head.clock), default=None)

    def network(self) -> Network:
        return self.graph.network()

    def examples(self) -> list[Example]:
        """Recent received mail, oldest first."""
        return sorted(self.memory.examples.values(), key=lambda example: example.time)

    def adopt(self, model: Model | None) -> None:
        """Serve a new model, and give waiting mail its levels."""
        self.model = model
        for key, item in list(self.memory.replies.items()):
            example = self.memory.examples.get(item.message)
            level = self.svm_level(example.sender, example.tokens) if example else item.level
            if level != item.level:
                item.level = level
                self.memory.replies.put(key, item)

    def svm_level(self, sender: str, tokens: bytes) -> int:
        """1 to 5, or 0 without a model that can tell."""
        if self.model is None:
            return 0
        return self.model.level(sender, tokens, *self.graph.degrees(sender)) or 0

    def _take(self, event: Event, time: float) -> None:
        head = self.memory.head
        head.last_event_id = getattr(event, "id", head.last_event_id)
        match event:
            case Message():
                self._take_mail(Mail(event, time, self.people), event)
            case Action():
                until = event.until.timestamp() if event.until else 0.0
                feedback.apply(self, message_key(event.id), event.action, until)
                self.outcomes.user_acted(time)
            case Label():
                feedback.apply(self, message_key(event.id), feedback.LABEL, float(event.level))
                wait = min(HOUR, LABEL_WINDOW + head.labels)
                head.window_end = min(head.window_end, head.clock + wait)
                head.labels += 1
            case Rule():
                sender = self.people.person(event.sender)
                if time >= self.memory.rules.get(sender, ("none", 0.0))[1]:
                    self.memory.rules.put(sender, (event.rule, time))
            case Profile():
                self.people.declare(event, time)
                for key, item in list(self.memory.replies.items()):
                    if self.people.person(item.contact) == self.people.me:
                        self.memory.replies.drop(key)
            case Trained():
                self.adopt(self.model)

    def _take_mail(self, mail: Mail, event: Message) -> None:
        automatic = mail.is_automatic_answer or self.conversations.is_receipt(mail)
        if automatic or (mail.own and mail.is_generated):
            return
        self.memory.head.untrained = True
        if not mail.own:
            intake.receive(self, mail)
            return
        if mail.display_name and self.people.person(event.sender) == self.people.me:
            self.people.learn_own_name(mail.display_name)
        intake.send(self, mail)

    def _advance(self, time: float) -> None:
        head, zone = self.memory.head, self.people.zone
        if time <= head.clock:
            return
        if not head.clock:
            head.started, head.window_end = time, time + self._window_length(time)
        head.clock = time
        offset = zone and datetime.fromtimestamp(time, zone).utcoffset()
        day = int((time + (offset.total_seconds() if offset else 0)) // DAY)
        if day > head.day:
            self.mosr.end_day(head.day)
            head.day = day
            self.replies.expire()
            for item in self.follow_ups.expire():
                intake.settle_follow_up(self, item, chased=False)

    def _close_window(self) -> None:
        head = self.memory.head
        if head.clock >= head.window_end:
            head.windows += self.graph.age() | head.untrained
            head.untrained = False
            head.window_end = head.clock + self._window_length(head.clock)

    def _window_length(self, time: float) -> float:
        """A new user's windows start at a day and double, so their first model comes early."""
        age = time - (self.memory.head.started or time)
        return min(self.settings.window_days * DAY, max(DAY, age))

    def _redate(self, message: int, time: float) -> None:
        """The leap was real, so the message that first showed it has only just come."""
        for table in (self.memory.replies, self.memory.follow_ups):
            for key, item in list(table.items()):
                if item.message == message:
                    shift = time - item.time
                    item.time, item.due, item.expires = time, item.due + shift, item.expires + shift
                    table.put(key, item)


def _identity(event: Event) -> int:
    """A message is known by its id, and anything else by all that it says."""
    if isinstance(event, Message):
        return digest(f"{event.type} {event.id.strip('<>')}")
    return digest(encode(event).decode())
