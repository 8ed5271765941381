"""Splits mail so that a prior is never scored on the mail that it was trained on."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from ..models.contract.events import Message, Profile
from .playback import Mailboxes
from .truth import Truth

FOLDS = 4


@dataclass
class Corpus:
    name: str
    folds: list[list[Truth]]
    """The mailboxes that are scored, in groups that are held out together."""
    spare: list[Truth]
    """Mail that is only ever trained on."""
    method: str

    @property
    def scored(self) -> list[Truth]:
        return [truth for fold in self.folds for truth in fold]


def whole(name: str, mailboxes: Mailboxes) -> Corpus:
    truths = [Truth(events) for events in mailboxes.values()]
    return Corpus(name, [truths], [], "All of it is scored, with a prior that never saw it.")


def split(name: str, mailboxes: Mailboxes) -> Corpus:
    """By mailbox, or in time if there are few mailboxes or they hold the same messages."""
    ids = Counter(e.id for events in mailboxes.values() for e in events if isinstance(e, Message))
    shared = sum(count > 1 for count in ids.values()) > len(ids) / 2
    if len(mailboxes) >= FOLDS and not shared:
        truths = [Truth(mailboxes[user]) for user in sorted(mailboxes)]
        truths.sort(key=lambda truth: -len(truth.answered))
        folds = [truths[fold::FOLDS] for fold in range(FOLDS)]
        return Corpus(name, folds, [], f"{FOLDS} folds by mailbox.")

    times = sorted(event.time for events in mailboxes.values() for event in events)
    cut = times[len(times) // 2]
    early = [[e for e in events if e.time < cut] for events in mailboxes.values()]
    late = [
        [e for e in events if e.time >= cut or isinstance(e, Profile)]
        for events in mailboxes.values()
        if events[-1].time >= cut
    ]
    return Corpus(
        name,
        [[Truth(events) for events in late]],
        [Truth(events) for events in early if events],
        f"Split in time: mail from {cut.isoformat()} on is scored, and its users start as new.",
    )


def training_mail(corpora: Sequence[Corpus], held_out: list[Truth]) -> list[Truth]:
    """All else, but for the scored half of a corpus that was split in time."""
    return [
        truth
        for corpus in corpora
        for group in ([corpus.spare] if corpus.spare else corpus.folds)
        if group is not held_out
        for truth in group
    ]
