"""What format 1 had learned. It kept faded rates, which are spread here over recent days."""

import numpy as np

from ...models.inbox.people import key_of
from ...models.learning import rates
from ...models.learning.history import (
    ACTIVITY,
    CONTACTS,
    GROUPS,
    OVERALL_DAYS,
    SENT_TIMES_KEPT,
    TIMES_KEPT,
    USUAL_DELAY,
    domain_key,
)
from ...models.learning.learner import EXAMPLES, example_key
from ...models.learning.wording import DOUBT, PLACES, Wording
from ...models.mail.addresses import canonical, domain_of
from ...models.mail.words import digest
from ...models.settings import DAY
from ...models.tables import rows
from ...models.tables.pages import Pages
from ...models.tables.table import Table
from . import format_1_rows as old

OVERALL = 1
WORDS_IN_MESSAGE = 49
"""A word's weight was divided by the root of this, and is now averaged."""


def migrate_history(tables: old.Tables, pages: Pages) -> None:
    head, faded = tables.head, tables.rows("rates")
    settled = head.last_active - rates.DAYS_TO_IGNORE * DAY
    activity = rows.Activity(head.received, head.sent, head.answers, head.labels)
    activity.delays = head.delay * (head.answers + 10) - 10 * USUAL_DELAY
    activity.sent_times = sorted(int(time) for time in _sent_times(tables))[-SENT_TIMES_KEPT:]
    activity.answer_times = [(int(head.last_sent), int(time)) for time in head.answered_times]
    activity.outcomes = _spread(faded.get(OVERALL), settled, OVERALL_DAYS)
    for back in range(OVERALL_DAYS + rates.DAYS_TO_IGNORE) if head.last_active else ():
        rates.note_activity(activity, max(0, head.last_active - back * DAY))
    ACTIVITY.put(pages, activity)

    contacts, groups = Table(CONTACTS, pages), Table(GROUPS, pages)
    for address, was in tables.rows("contacts", old.Contact).items():
        contact = _contact(canonical(address), was, settled, head)
        if twin := contacts.get(key_of(contact.address)):
            _join(contact, twin)
        contacts.put(key_of(contact.address), contact, bounded=False)
        written = digest(f"wrote {domain_of(address)}")
        outcomes = _spread(faded.get(written ^ 1), settled, rates.DAYS_KEPT)
        groups.put(domain_key(address), rows.Group(outcomes, int(written in faded)), bounded=False)
    for key, (sender, *rest) in tables.rows("examples").items():
        example = rows.Example(canonical(sender), *rest)
        Table(EXAMPLES, pages).put(example_key(key), example, bounded=False)
    _wording(tables, pages)


def _sent_times(tables: old.Tables) -> list[float]:
    known = tables.rows("known", old.Known).values()
    return [*{tables.head.last_sent, *(row.time for row in known if row.sole_recipient)} - {0}]


def _spread(faded: list[float] | None, last: float, days: int) -> list[int]:
    """Days whose counts give the same rate."""
    outcomes: list[int] = []
    answers, messages = faded or (0, 0)
    if round(messages) and last > days * DAY:
        used = min(days // 4, round(messages))
        for day in range(used):
            mail, answered = [
                round(n * (day + 1) / used) - round(n * day / used) for n in (messages, answers)
            ]
            rates.count(outcomes, last - day * DAY, mail, answered, days)
    return outcomes


def _contact(address: str, was: old.Contact, settled: float, head: old.Head) -> rows.Contact:
    contact = rows.Contact(address, "", was.received, was.sent, replies=was.replies)
    contact.heard = _times(was.recent_received, was.last_received, was.inflow)
    contact.wrote = _times(was.recent_sent, was.last_sent, was.outflow)
    contact.conciseness = round(100 * was.conciseness)
    for back in range(was.outcomes.bit_length() - 1) if settled > 10 * DAY else ():
        rates.count(contact.outcomes, settled - back * DAY, 1, was.outcomes >> back & 1)
    contact.answers = was.outcomes.bit_count() - 1
    contact.delays = contact.answers * (head.delay + was.delay)
    contact.answered_at = int(was.last_sent) if contact.answers else 0
    if was.regard:
        contact.ratings, contact.rating_sum = 1, 2 * was.regard
        contact.demoted_at = int(head.clock) + 1 if was.regard < 0 else 0
    return contact


def _join(contact: rows.Contact, twin: rows.Contact) -> None:
    """Two spellings of a Gmail address were two contacts."""
    for name in ("received", "sent", "replies", "answers", "delays", "ratings", "rating_sum"):
        setattr(contact, name, getattr(contact, name) + getattr(twin, name))
    for name in ("answered_at", "demoted_at"):
        setattr(contact, name, max(getattr(contact, name), getattr(twin, name)))
    for name in ("heard", "wrote"):
        setattr(contact, name, sorted(getattr(contact, name) + getattr(twin, name))[-TIMES_KEPT:])
    contact.outcomes = max(contact.outcomes, twin.outcomes, key=len)


def _times(recent: list[int], last: float, flow: float) -> list[int]:
    """Only the last day's times were kept, beside a faded count of those before."""
    if not last:
        return []
    times = sorted({*recent, int(last)})
    earlier = max(0, min(TIMES_KEPT, round(flow)) - len(times))
    return [times[0] - 12 * DAY * n // earlier for n in range(earlier, 0, -1)] + times


def _wording(tables: old.Tables, pages: Pages) -> None:
    """Counts that give each word the lift that its weight gave."""
    weights = tables.word_weights.reshape(-1, PLACES).sum(0)
    if not weights.any():
        return
    ratio = np.exp((weights * WORDS_IN_MESSAGE**0.5).clip(-2, 2))
    messages, answers, seen = 1_000, 100, 101
    wanted = np.rint(ratio * (10 + DOUBT) - DOUBT).clip(0)
    Wording(pages).set(
        np.array([*[seen] * PLACES, messages], "<u2"), np.append(wanted, answers).astype("<u2")
    )
