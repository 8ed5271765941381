"""What a received or a sent message does to a mailbox."""

from typing import TYPE_CHECKING

from ..learning.habits import OVERALL_FADES, RECIPIENTS_COUNTED
from ..learning.pep.inputs import Example
from ..learning.situation import CHASED, Arrival, Departure, chase_groups
from ..mail.message import Mail
from ..rankers import listing
from ..settings import DAY
from ..tables.rows import Conversation, Pending, Waiting
from . import feedback

if TYPE_CHECKING:
    from ..mailbox import Mailbox

ANSWERED = "answered"


def receive(box: "Mailbox", mail: Mail) -> None:
    memory, me = box.memory, box.people.me
    if mail.display_name and not box.habits.contact(mail.sender).received:
        parent = box.conversations.parent(mail)
        answering = parent.sole_recipient if parent and not mail.list_id else ""
        mail.sender = box.people.meet(mail.sender, mail.display_name, answering)
    found = box.conversations.find(mail)
    key = found[0] if found else mail.key
    conversation = memory.conversations.get(key) or Conversation()

    arrival = Arrival(box, mail, conversation)
    score, reasons, prior, features = box.learner.arrive(arrival)
    memory.examples.put(mail.key, Example(mail.sender, mail.time, arrival.tokens))
    memory.pending.put(
        mail.key,
        Pending(key, mail.sender, mail.time, prior, features, arrival.groups, memory.head.sittings),
    )
    if regard := arrival.contact.regard:
        score += regard
        if abs(regard) >= 0.5:
            verdict = "marked mail from them as " + ("important" if regard > 0 else "unimportant")
            reasons = [f"You have {verdict}", *reasons[:2]]
    item = _waiting(box, mail, mail.sender, mail.time, score, reasons, conversation)
    item.level = arrival.level

    box.habits.received(mail, arrival.contact)
    box.graph.add(mail.sender, mail.recipients or [me])
    box.conversations.file(mail, key, conversation)
    for other in [] if mail.is_generated else found:
        follow_up = memory.follow_ups.get(other)
        if follow_up and (follow_up.time <= mail.time or arrival.answers_user):
            settle_follow_up(box, memory.follow_ups.drop(other), chased=False)

    early = memory.early.drop(mail.key) or []
    answered_at = next((time for name, time in early if name == ANSWERED), None)
    if answered_at is not None:
        box.outcomes.answered(mail.key, mail.sender, mail.time, answered_at)
    elif mail.time >= conversation.last_sent and item.expires >= box.clock:
        _add_reply(box, key, item)
    _catch_up(box, mail, early)


def send(box: "Mailbox", mail: Mail) -> None:
    memory = box.memory
    known = memory.known.get(mail.key)
    if known and known.sender == box.people.me:  # the copy that a list or a Bcc brought back
        return
    others = [person for person in mail.recipients if person != box.people.me]
    box.mosr.writing_to(others[:RECIPIENTS_COUNTED])
    found = box.conversations.find(mail)
    key = found[0] if found else mail.key
    conversation = memory.conversations.get(key) or Conversation()

    if mail.is_forward:
        _note_forward(box, mail)
    elif others or mail.ancestors:
        _answer(box, mail, found)
    box.outcomes.user_acted(mail.time)

    heard_back = conversation.unanswered > 0 and conversation.last > mail.time
    if others and not heard_back and mail.time >= conversation.last_sent:
        earlier = box.follow_ups.get(key)
        if earlier and earlier.due <= mail.time:
            settle_follow_up(box, earlier, chased=True)
        score, reasons = box.learner.depart(Departure(box, mail, others[0], conversation))
        due = mail.time + box.settings.follow_up_days * DAY
        item = _waiting(box, mail, others[0], due, score, reasons, conversation)
        item.asks, item.courtesy = mail.text.asks, mail.text.courtesy
        if item.expires >= box.clock:
            box.follow_ups.add(key, item)

    box.habits.sent(mail, others)
    if others:
        box.graph.add(box.people.me, others)
    box.conversations.file(mail, key, conversation)
    _catch_up(box, mail, memory.early.drop(mail.key) or [])


def settle_follow_up(box: "Mailbox", item: Waiting | None, chased: bool) -> None:
    """Learn from a follow-up that has ended, if it fell due and the user was there to see it."""
    if item and (chased or item.due <= box.memory.head.last_active):
        box.habits.count([CHASED], chased, OVERALL_FADES)
        box.habits.count(chase_groups(item.contact, item.asks), chased)


def _catch_up(box: "Mailbox", mail: Mail, early: list[tuple[str, float]]) -> None:
    """Apply the actions and labels that came before their message."""
    for name, value in early:
        if name != ANSWERED:
            feedback.apply(box, mail.key, name, value)


def _waiting(
    box: "Mailbox",
    mail: Mail,
    contact: str,
    due: float,
    score: float,
    reasons: list[str],
    conversation: Conversation,
) -> Waiting:
    head, settings = box.memory.head, box.settings
    expires = mail.time + max(settings.keep_days, settings.mosr_window_days) * DAY
    return Waiting(
        mail.key, mail.id, contact, mail.subject, mail.time, due, expires, score, reasons,
        received_before=head.received, sent_before=head.sent, sittings_before=head.sittings,
        label=0 if mail.own else conversation.label, says_re=mail.says_re,
    )  # fmt: skip


def _add_reply(box: "Mailbox", conversation: int, item: Waiting) -> None:
    """The newest waiting message stands for its conversation, and ends a snooze."""
    if other := box.replies.get(conversation):
        older, item = (other, item) if other.time <= item.time else (item, other)
        item.count += older.count
        item.earlier_score = max(item.earlier_score, older.earlier_score, older.score)
        item.starred |= older.starred
    box.replies.add(conversation, item)


def _answer(box: "Mailbox", mail: Mail, conversations: list[int]) -> None:
    """Close what the message answers."""
    memory = box.memory
    parent = box.conversations.parent(mail)
    if mail.ancestors and not (parent and parent.sender):
        feedback.hold(memory, mail.ancestors[0], ANSWERED, mail.time)
    answered: tuple[int, str, float] | None = None
    if parent and parent.sender not in ("", box.people.me):
        answered = mail.ancestors[0], parent.sender, parent.time
    measured = False
    for key in dict.fromkeys([*conversations, parent.conversation] if parent else conversations):
        item = box.replies.get(key)
        # Mail that opens a subject cannot answer a "Re:" to it: the two clocks disagree.
        if not item or (item.says_re and not mail.is_reply):
            continue
        if item.time <= mail.time or item.message in mail.ancestors:
            if not measured:
                listing.measure(box, item)
                memory.head.answered_place = item.received_before
                measured = True
            answered = answered or (item.message, item.contact, item.time)
            memory.replies.drop(key)
    if answered:
        box.outcomes.answered(*answered, mail.time)


def _note_forward(box: "Mailbox", mail: Mail) -> None:
    key = box.conversations.forwarded(mail)
    if key and (item := box.replies.get(key)):
        box.outcomes.derive(item.message, 3)
