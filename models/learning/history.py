"""The user's record with each contact and each kind of mail.

Every figure is a sum, a maximum or the latest few by event time. So history teaches the same in
whatever order it comes.
"""

from bisect import insort
from math import log1p

from ..inbox.people import People, key_of
from ..mail.addresses import domain_of
from ..settings import DAY, HOUR
from ..tables.pages import Pages
from ..tables.rows import Activity, Contact, Filed, Group, Lesson
from ..tables.table import Layout, Single, Table
from . import rates

TIMES_KEPT = 50
SENT_TIMES_KEPT = 64
ANSWERS_KEPT = 12
CONTACT_DAYS, OVERALL_DAYS = 30, 40
USUAL_DELAY = 2.0
UNSEEN = Lesson(counts=False)
SEEN = Lesson()


def _last_in_touch(contact: Contact) -> int:
    return max(contact.heard[-1] if contact.heard else 0, contact.wrote[-1] if contact.wrote else 0)


def _worth(contact: Contact) -> tuple[bool, bool, int]:
    """Strangers go first, so a flood of them displaces only itself."""
    known = contact.sent > 0 or contact.ratings > 0
    return known, contact.received + contact.sent > 2, _last_in_touch(contact)


ACTIVITY = Single("activity", Activity)
CONTACTS = Layout("contact", Contact, 96, 48, _worth)
GROUPS = Layout("group", Group, 32, 128, lambda g: (g.sent > 0, len(g.outcomes), g.outcomes[-1:]))


def domain_key(address: str) -> int:
    return key_of(f"@{domain_of(address)}")


class History:
    def __init__(self, pages: Pages, people: People) -> None:
        self._pages, self._people = pages, people
        self._contacts, self._groups = Table(CONTACTS, pages), Table(GROUPS, pages)
        self.activity = ACTIVITY.get(pages)
        self._recent: dict[int, Contact] | None = None
        self._recent_since = 0.0

    def author(self, filed: Filed) -> str:
        """Mail that only claims an address has a record of its own, apart from that person's."""
        person = self._people.person(filed.address)
        return f"{person} via {filed.via}" if filed.via else person

    def contact(self, person: str) -> Contact:
        return self._contacts.get(key_of(person)) or Contact(person)

    def contact_by(self, key: int) -> Contact:
        """One whose record was evicted is a stranger, with no address."""
        return self._contacts.get(key) or Contact("")

    def contacts_since(self, time: float) -> list[Contact]:
        """Those in touch since then. The first call reads every contact, and later ones do not."""
        if self._recent is None or time < self._recent_since:
            self._recent = dict(self._contacts.items())
        self._recent_since = time
        self._recent = {
            key: contact
            for key in self._recent
            if (contact := self._contacts.get(key)) and _last_in_touch(contact) >= time
        }
        return list(self._recent.values())

    def group(self, key: int) -> Group:
        return self._groups.get(key) or Group()

    @property
    def delay(self) -> float:
        """The mean of log(1 + hours) from a message to the user's answer."""
        return (self.activity.delays + 10 * USUAL_DELAY) / (self.activity.answers + 10)

    def received(self, filed: Filed) -> Contact:
        self.activity.received += 1
        contact = self.contact(self.author(filed))
        contact.received += 1
        if not contact.heard or filed.time >= contact.heard[-1]:
            contact.name = filed.name or contact.name
        contact.pitched |= bool(filed.cues and filed.cues.cold > 50)
        _note(contact, contact.heard, filed)
        return self.revise(filed, UNSEEN, SEEN, contact)

    def sent(self, filed: Filed, recipients: list[str]) -> list[Contact]:
        activity = self.activity
        activity.sent += 1
        insort(activity.sent_times, int(filed.time))
        del activity.sent_times[:-SENT_TIMES_KEPT]
        self.acted(filed.time)
        contacts = [self.contact(person) for person in recipients]
        for place, contact in enumerate(contacts):
            contact.sent += 1
            contact.replies += filed.says_re and not place
            _note(contact, contact.wrote, filed)
            self._save(contact)
        if recipients:
            key = domain_key(recipients[0])
            group = self.group(key)
            group.sent += 1
            self._groups.put(key, group)
        return contacts

    def acted(self, time: float, labelled: bool = False) -> None:
        """The user was at their mail."""
        rates.note_activity(self.activity, time)
        self.activity.labels += labelled
        ACTIVITY.put(self._pages, self.activity)

    def revise(
        self, filed: Filed, old: Lesson, new: Lesson, contact: Contact | None = None
    ) -> Contact:
        """Take back what a message taught, and learn what it teaches now."""
        activity, contact = self.activity, contact or self.contact(self.author(filed))
        contact.chases += new.chased - old.chased
        if not filed.own:
            self._count(filed, contact, old, new)
            for lesson, sign in ((old, -1), (new, 1)):
                if lesson.answered:
                    self._time_answer(filed, contact, lesson.answered, sign)
                if lesson.rating is not None:
                    contact.ratings += sign
                    contact.rating_sum += sign * lesson.rating
                contact.dismissals += sign * lesson.dismissed
            if (new.rating or 0) < 0:
                contact.demoted_at = max(contact.demoted_at, new.rated_at)
        self._save(contact)
        ACTIVITY.put(self._pages, activity)
        return contact

    def _save(self, contact: Contact) -> None:
        key = key_of(contact.address)
        self._contacts.put(key, contact)
        if self._recent is not None:
            self._recent[key] = contact

    def _count(self, filed: Filed, contact: Contact, old: Lesson, new: Lesson) -> None:
        messages, answers = new.counts - old.counts, bool(new.answered) - bool(old.answered)
        if messages or answers:
            rates.count(contact.outcomes, filed.time, messages, answers, CONTACT_DAYS)
            rates.count(self.activity.outcomes, filed.time, messages, answers, OVERALL_DAYS)
            for key in (domain_key(filed.via or filed.address), filed.group):
                group = self.group(key)
                rates.count(group.outcomes, filed.time, messages, answers)
                self._groups.put(key, group)
        if _is_plain_request(filed):
            before, after = ((e.counts or e.done, bool(e.answered or e.done)) for e in (old, new))
            change = after[0] - before[0], after[1] - before[1]
            rates.count(self.activity.request_outcomes, filed.time, *change, OVERALL_DAYS)

    def _time_answer(self, filed: Filed, contact: Contact, answered: int, sign: int) -> None:
        activity, pair = self.activity, (answered, int(filed.time))
        delay = sign * log1p(max(0.0, answered - filed.time) / HOUR)
        for record in (activity, contact):
            record.answers += sign
            record.delays += delay
        if sign > 0:
            contact.answered_at = max(contact.answered_at, answered)
            insort(activity.answer_times, pair)
            del activity.answer_times[:-ANSWERS_KEPT]
        elif pair in activity.answer_times:
            activity.answer_times.remove(pair)


def rating_of(contact: Contact) -> float:
    """Log-odds from labels, stars and junking. An answer undoes any earlier demotion."""
    if not contact.ratings:
        return 0.0
    rating = contact.rating_sum / (contact.ratings + 1)
    if rating >= 0:
        return rating
    return 0.0 if contact.answered_at > contact.demoted_at else rating / (1 + contact.answers // 3)


def diligence(activity: Activity, time: float) -> float:
    """The share of plain requests that the user answers by mail, or marks done."""
    dealt_with, settled = rates.Hindsight(activity, time + DAY).rate(
        activity.request_outcomes, 0.97
    )
    # Much sent mail that answers nothing shows, before any request has, that mail is missing.
    expected = 0.8 * min(1, (activity.answers + 5) / (activity.sent / 5 + 5))
    return (dealt_with + 4 * expected) / (settled + 4)


def _is_plain_request(filed: Filed) -> bool:
    cold = filed.cues and filed.cues.cold > 50
    return filed.request >= 70 and filed.sort == "person" and not (cold or filed.bulk)


def _note(contact: Contact, times: list[int], filed: Filed) -> None:
    time = int(filed.time)
    if filed.cues and time >= _last_in_touch(contact):
        contact.conciseness = filed.cues.conciseness
    insort(times, time)
    del times[:-TIMES_KEPT]
