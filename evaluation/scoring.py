"""Scores the product's own rankers, on the lists that the core really gives."""

from dataclasses import replace

from ..models.learning.prior import Prior
from ..models.mailbox import Mailbox
from ..models.rankers.listing import RANKERS, ordered
from ..models.rankers.ranker import Ranker
from ..models.settings import RankerName, Settings
from .figures import TOP, Tally
from .playback import play
from .truth import Truth


def score(
    truth: Truth, settings: Settings, prior: Prior, names: list[RankerName], training: bool
) -> dict[RankerName, Tally]:
    """Play the mailbox once. Every list is taken before the event that judges it is applied."""
    box = Mailbox(truth.events[0].user, replace(settings, ranker="newest"), prior=prior)
    rankers: dict[RankerName, Ranker] = {name: RANKERS[name](box) for name in names}
    tallies: dict[RankerName, Tally] = {name: Tally(truth) for name in names}
    topic = truth.topic_by_id
    for index in play(box, truth.events, training):
        moment = truth.moments.get(index)
        if not (moment or index in truth.arrivals):
            continue
        waiting = box.replies.current()
        for name, ranker in rankers.items():
            replies = ordered(box, waiting, ranker.replies)[:TOP]
            if index in truth.arrivals:
                arrived = truth.mail[index].id
                chances = (chance for _, chance, _, item in replies if item.id == arrived)
                tallies[name].arrivals[index] = round(next(chances, 0.0), 6)
            if moment:
                due = box.follow_ups.current() if moment.chased_next is not None else []
                tallies[name].judge(
                    moment,
                    [topic[item.id] for *_, item in replies],
                    [topic[item.id] for *_, item in ordered(box, due, ranker.follow_ups)],
                )
    return tallies
