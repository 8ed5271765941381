"""Runs every ranker and baseline on the same held-out mail."""

from collections.abc import Callable, Collection, Sequence
from functools import cached_property

from ..models.contract.events import Message
from ..models.learning.prior import Prior, load
from ..models.settings import RankerName, Settings
from . import folds
from .baselines.gmail import Gmail
from .baselines.inputs import Chances
from .baselines.microsoft import Microsoft
from .baselines.nextcloud import nextcloud
from .baselines.ordering import best_order, newest_first, random_order
from .figures import Tally
from .folds import Corpus
from .playback import Mailboxes
from .prior_training import LEAST_ANSWERS, LEFT_OUT, NEED_TRAINER, fingerprint, train_prior
from .recording import Recording, record
from .scoring import score
from .truth import Truth

NEWEST_FIRST = "newest first"
OWN_RANKERS: list[RankerName] = ["adaptive", "mosr", "svm", "newest"]
Results = dict[str, list[Tally]]


class Study:
    """If the prior has seen any of the mailboxes, new priors are trained in folds instead."""

    def __init__(
        self,
        mail: dict[str, Mailboxes],
        settings: Settings,
        retrain: bool,
        progress: Callable[[str], None],
    ) -> None:
        self.settings, self.progress = settings, progress
        self._given = load(settings.prior)
        users = {fingerprint(user) for mailboxes in mail.values() for user in mailboxes}
        self.retrains = retrain or not users.isdisjoint(self._given.trained_on)
        arrange = folds.split if self.retrains else folds.whole
        self.corpora = [arrange(name, mailboxes) for name, mailboxes in mail.items()]
        self.orders: dict[tuple[str, str], str] = {}
        self._priors: dict[tuple[int, frozenset[str]], Prior] = {}

    @cached_property
    def recordings(self) -> dict[Truth, Recording]:
        self.progress("Recording features")
        truths = [truth for corpus in self.corpora for truth in corpus.scored + corpus.spare]
        return {truth: record(truth, self.settings, training=True) for truth in truths}

    def prior(self, fold: list[Truth], without: frozenset[str] = LEFT_OUT) -> Prior:
        if not self.retrains:
            return self._given
        if (id(fold), without) not in self._priors:
            self._priors[id(fold), without] = train_prior(self._training(fold), without)
        return self._priors[id(fold), without]

    def compare(self, corpus: Corpus) -> Results:
        results: Results = {name: [] for name in OWN_RANKERS}
        for fold in corpus.folds:
            prior = self.prior(fold)
            for truth in fold:
                self.progress(f"Ranking {truth.events[0].user}")
                for name, tally in score(truth, self.settings, prior, OWN_RANKERS, True).items():
                    results[name].append(tally)
        results[NEWEST_FIRST] = [newest_first(truth) for truth in corpus.scored]
        results["random"] = [random_order(truth) for truth in corpus.scored]
        for name, chances in self._baselines(corpus).items():
            scored = list(zip(corpus.scored, chances, strict=True))
            self.orders[corpus.name, name], results[name] = best_order(scored)
        return results

    def adaptive(
        self, corpus: Corpus, without: Collection[str] = LEFT_OUT, bodies: bool = True
    ) -> list[Tally]:
        training = not NEED_TRAINER.issubset(without)
        tallies: list[Tally] = []
        for fold in corpus.folds:
            prior = self.prior(fold, frozenset(without))
            for truth in fold if bodies else map(_without_bodies, fold):
                tallies += score(truth, self.settings, prior, ["adaptive"], training).values()
        return tallies

    def _training(self, fold: list[Truth]) -> list[Recording]:
        return [self.recordings[truth] for truth in folds.training_mail(self.corpora, fold)]

    def _baselines(self, corpus: Corpus) -> dict[str, list[Chances]]:
        """Those that learn from other people's mail take part only if every fold has enough."""
        self.progress(f"Baselines on {corpus.name}")
        methods: list[dict[str, Callable[[Recording], Chances]]] = []
        for fold in corpus.folds:
            fitted: dict[str, Callable[[Recording], Chances]] = {"Nextcloud": nextcloud}
            training = [recording for recording in self._training(fold) if recording.arrivals]
            if sum(len(recording.truth.answered) for recording in training) >= LEAST_ANSWERS:
                microsoft = Microsoft(training)
                fitted["MS-LR"], fitted["MS-ADA"] = microsoft.regression, microsoft.boosting
                fitted["Gmail"] = Gmail(training).chances
            methods += [fitted] * len(fold)
        recordings: Sequence[Recording] = [self.recordings[truth] for truth in corpus.scored]
        return {
            name: [
                m[name](r) if r.arrivals else {} for m, r in zip(methods, recordings, strict=True)
            ]
            for name in min(methods, key=len)
        }


def _without_bodies(truth: Truth) -> Truth:
    bare = {"body": "", "attachments": 0}
    return Truth([e.model_copy(update=bare) if isinstance(e, Message) else e for e in truth.events])
