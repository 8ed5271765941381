"""Scores the product's own rankers, on the lists that the core really gives."""

from dataclasses import replace

from ..models.learning.prior import Prior
from ..models.learning.scorer import Scorer
from ..models.mailbox import Mailbox
from ..models.rankers.listing import Listing
from ..models.settings import RankerName, Settings
from .figures import TOP, Tally
from .playback import play
from .truth import Truth


def score(
    truth: Truth, settings: Settings, prior: Prior, names: list[RankerName], training: bool
) -> dict[RankerName, Tally]:
    """Play the mailbox once. Every list is taken before the event that judges it is applied."""
    # MOSR learns only while it is the ranker, and the rest of the state is the same under any.
    kept = replace(settings, ranker="mosr" if "mosr" in names else names[0])
    box = Mailbox(truth.events[0].user, kept, scorer=Scorer(prior))
    rankers = {name: replace(settings, ranker=name) for name in names}
    tallies: dict[RankerName, Tally] = {name: Tally(truth) for name in names}
    topic = truth.topic_by_id
    for index in play(box, truth.events, training, truth.read):
        moment = truth.moments.get(index)
        if not (moment or index in truth.arrivals):
            continue
        for name in names:
            listing = Listing([box.view()], rankers[name], prior)
            follow_up = listing.open.of.follow_up[listing.order]
            replies = listing.order[~follow_up][:TOP]
            ids = listing.open.only(replies).ids()
            if index in truth.arrivals:
                chances = dict(zip(ids, listing.scores.probability[replies].tolist(), strict=True))
                tallies[name].arrivals[index] = round(chances.get(truth.mail[index].id, 0.0), 6)
            if moment:
                waits = listing.open.only(listing.order[follow_up]).ids()
                follow_ups = [topic[id_] for id_ in waits]
                tallies[name].judge(moment, [topic[id_] for id_ in ids], follow_ups)
    return tallies
