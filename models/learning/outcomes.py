"""What became of received mail, and the lessons that this teaches.

Levels derived from behaviour: 5 starred, or answered within an hour; 4 answered within a day;
3 answered later, forwarded, snoozed or marked done; 2 ignored or archived; 1 deleted unread,
or junk.
"""

from ..settings import DAY, HOUR, Settings
from ..tables.memory import Memory
from .habits import Habits
from .learner import Learner

PAUSE = 4 * HOUR
"""A longer break in the user's activity starts a new sitting."""
SITTINGS_TO_IGNORE = 2
AWAY = 3 * DAY
"""Mail that the user had no chance to see for this long says nothing of their interest."""
EXPLICIT_WEIGHT = 5.0


class Outcomes:
    def __init__(
        self, memory: Memory, habits: Habits, learner: Learner, settings: Settings
    ) -> None:
        self._memory, self._habits, self._learner = memory, habits, learner
        self._keep = settings.keep_days * DAY

    def user_acted(self, time: float) -> None:
        """The user was at their mail, so what they have long left alone counts as ignored."""
        memory, head = self._memory, self._memory.head
        before = head.last_active
        if time <= before:
            return
        head.last_active = time
        if time - before <= PAUSE:
            return
        head.sittings += 1
        for key, pending in list(memory.pending.items()):
            age = time - pending.time
            if pending.time > before:
                if age > AWAY:
                    memory.pending.drop(key)
            elif age > self._keep or (
                age > DAY and head.sittings - pending.sittings_before >= SITTINGS_TO_IGNORE
            ):
                self.ignored(key, 2)

    def answered(self, key: int, sender: str, arrived: float, time: float) -> None:
        delay = time - arrived
        self.derive(key, 5 if delay <= HOUR else 4 if delay <= DAY else 3)
        if not self._teach(key, 1.0, 1.0) and key in self._memory.examples:
            self._habits.settled(sender, self._habits.contact(sender), [], acted=True)
        self._habits.answered(sender, arrived, time)

    def ignored(self, key: int, level: int) -> None:
        pending = self._memory.pending.get(key)
        conversation = pending and self._memory.conversations.get(pending.conversation)
        if pending and conversation and conversation.last_sent >= pending.time:
            self._memory.pending.drop(key)  # answering a later message dealt with this one too
        else:
            self._teach(key, 0.0, 1.0)
            self.derive(key, level)

    def handled(self, key: int) -> None:
        """Dealt with in some way other than an answer, which is neither a yes nor a no."""
        self._memory.pending.drop(key)
        self.derive(key, 3)

    def starred(self, key: int, sender: str) -> None:
        self._teach(key, 1.0, EXPLICIT_WEIGHT)
        self.derive(key, 5)
        self.regard(sender, max(1.0, self._habits.contact(sender).regard))

    def junked(self, key: int, sender: str) -> None:
        """Held against this sender alone, and only if the user has never written to them."""
        self._memory.pending.drop(key)
        self.derive(key, 1)
        if not self._habits.contact(sender).sent:
            self.regard(sender, -4.0)

    def labelled(self, key: int, sender: str, level: int) -> None:
        memory = self._memory
        example = memory.examples.get(key)
        self._teach(key, (level - 1) / 4 if level > 2 else 0.0, EXPLICIT_WEIGHT)
        self.regard(sender, level - 3)
        if example:
            example.level, example.explicit = level, True
            memory.examples.put(key, example)
            memory.head.untrained = True

    def regard(self, sender: str, told: float) -> None:
        """Move the sender's log-odds half way to what the user has just told us."""
        contact = self._habits.contact(sender)
        contact.regard = (contact.regard + told) / 2
        self._habits.save(sender, contact)

    def derive(self, key: int, level: int) -> None:
        """The best thing that the user did to a message sets its level, unless they gave one."""
        example = self._memory.examples.get(key)
        if example and not example.explicit:
            level = max(level, example.level if example.level > 2 else 0)
            if level != example.level:
                example.level = level
                self._memory.examples.put(key, example)
                self._memory.head.untrained = True

    def _teach(self, key: int, target: float, weight: float) -> bool:
        pending = self._memory.pending.drop(key)
        if pending:
            example = self._memory.examples.get(key)
            tokens = example.tokens if example else b""
            contact = self._habits.contact(pending.sender)
            self._learner.learn(pending, contact, tokens, target, weight)
            self._habits.settled(pending.sender, contact, pending.groups, acted=target > 0.5)
        return pending is not None
