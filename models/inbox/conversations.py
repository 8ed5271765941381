"""Threading: by headers, else by subject and participants."""

from ..mail.message import RECEIPT_PREFIX, Mail
from ..mail.text import digest, short_digest
from ..settings import DAY
from ..tables.memory import Memory
from ..tables.rows import Conversation, Known

SUBJECT_LASTS = 30 * DAY
PARTICIPANTS_READ = 12


class Conversations:
    def __init__(self, me: str, memory: Memory) -> None:
        self._me = me
        self._memory = memory

    def parent(self, mail: Mail) -> Known | None:
        return self._memory.known.get(mail.ancestors[0]) if mail.ancestors else None

    def find(self, mail: Mail) -> list[int]:
        """The conversations that the message continues, likeliest first."""
        known = self._memory.known
        if mail.key in known:  # an answer to it came first
            return [known[mail.key].conversation]
        if _opens_own_topic(mail) or (mail.is_forward and mail.own):
            return self._by_subject(mail)
        if parent := self.parent(mail):
            return [parent.conversation]
        return (
            self._by_subject(mail)
            or [known[key].conversation for key in mail.ancestors if key in known][:1]
        )

    def is_receipt(self, mail: Mail) -> bool:
        """Whether a subject like "Read: Budget" acknowledges a message, and is not a request."""
        prefix = RECEIPT_PREFIX.match(mail.topic)
        if prefix is None or mail.says_re or mail.is_forward:
            return False
        about = digest(mail.topic[prefix.end() :]) ^ short_digest(mail.sender)
        return bool(mail.ancestors) or about in self._memory.topics

    def forwarded(self, mail: Mail) -> int | None:
        """The conversation that a forward passes on."""
        parent = self.parent(mail)
        return parent.conversation if parent else self.latest_about(mail.topic)

    def latest_about(self, topic: str) -> int | None:
        """The latest conversation in which the user received mail with this subject."""
        return self._memory.topics.get(digest(topic)) if topic else None

    def file(self, mail: Mail, key: int, conversation: Conversation) -> None:
        """Record the message in its conversation, so that later mail finds it."""
        memory = self._memory
        conversation.last = max(conversation.last, mail.time)
        if mail.own:
            conversation.sent += 1
            conversation.unanswered = 0
            conversation.last_sent = max(conversation.last_sent, mail.time)
        else:
            conversation.unanswered += 1
        memory.conversations.put(key, conversation)

        parent = self.parent(mail)
        private = mail.own and len(mail.recipients) == 1
        sole_recipient = mail.recipients[0] if private else ""
        to_own = bool(parent and parent.sender == self._me)
        memory.known.put(mail.key, Known(key, mail.sender, mail.time, sole_recipient, to_own))
        if mail.is_reply and mail.ancestors and not parent and not _opens_own_topic(mail):
            memory.known.put(mail.ancestors[0], Known(key))

        topic = digest(mail.topic)
        for person in mail.recipients[:PARTICIPANTS_READ] if mail.own else [mail.sender]:
            memory.topics.put(topic ^ short_digest(person), key)
        if mail.topic and not mail.own:
            memory.topics.put(topic, key)

    def _by_subject(self, mail: Mail) -> list[int]:
        if not mail.topic and not mail.says_re:
            return []
        people = [] if mail.own else [mail.sender]
        if mail.own or (mail.says_re and mail.topic):
            people += mail.recipients[:PARTICIPANTS_READ]
        memory, topic = self._memory, digest(mail.topic)
        found: list[int] = []
        for person in people:
            key = memory.topics.get(topic ^ short_digest(person), 0) if person != self._me else 0
            conversation = memory.conversations.get(key)
            if conversation and mail.time - conversation.last <= SUBJECT_LASTS and key not in found:
                found.append(key)
        return found


def _opens_own_topic(mail: Mail) -> bool:
    """The parts of a series, such as `[PATCH 2/5]`, share a thread but are answered one by one."""
    return not mail.says_re and (mail.topic.startswith("[") or "(was" in mail.topic)
