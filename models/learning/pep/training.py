"""One round of the trainer for one user. Each step is skipped if its input has not changed."""

from functools import cache

import numpy as np
from msgspec.structs import replace
from threadpoolctl import ThreadpoolController
from xxhash import xxh3_64

from ...graph.arrays import Floats, Ints
from ...graph.network import Network
from ...tables.rows import Example
from .directory import LSPR, Table
from .labels import Labels
from .model import LEVELS, Model, Progress
from .social import Sample, Social
from .svm import fit, follow_clusters
from .tuning import tune

FEWEST_EXPLICIT = 4
FEWEST_DERIVED = 20
DERIVED_PER_LEVEL = 200
"""The SVMs see the newest so many, which keeps ignored mail from swamping the other levels."""
REFIT_SHARE = 1 / 3
"""With derived labels alone, the SVMs are fitted again once this share of them is new."""
FIRST_TUNING_EXPLICIT = 30
FIRST_TUNING_DERIVED = 300
RETUNING_DERIVED = 3_000


def train(network: Network, examples: list[Example], previous: Model | None, now: float) -> Model:
    """The next version of a user's model. The same arguments always give the same model."""
    previous = previous or Model()
    labels = Labels.of(examples)
    links, graph = _digests(network)
    seen = previous.progress
    progress = replace(seen, links=links, graph=graph, evidence=labels.digest())
    model = replace(previous, version=previous.version + 1, trained_at=now, progress=progress)
    if progress != seen:
        # The arrays are small, so more threads only take cores from the workers.
        with _thread_pools().limit(limits=1, user_api="blas"):
            _refresh(model, network, labels, same_links=links == seen.links)
    return model


def _refresh(model: Model, network: Network, labels: Labels, same_links: bool) -> None:
    old = Table.unpack(model.directory)
    social = Social.of(network, old, same_links)
    table = social.table
    sender = table.rows(labels.sender)
    weight = labels.weights(table.cluster[sender])
    sample = Sample([example.tokens for example in labels.examples], sender, labels.level, weight)
    mass = social.mass(sample)
    table.set_cluster_levels(mass)
    table.signals[:, LSPR] = social.walk.lspr(mass, model.alpha)

    if not _can_learn(labels, weight):
        model.classifier = None
    elif model.classifier is None or _fit_is_due(model, labels):
        _fit(model, social, labels, sample)
    elif not same_links:
        model.classifier = follow_clusters(model.classifier, old, table)

    seeds = np.flatnonzero(mass @ np.ones(LEVELS))
    model.seed_keys = table.keys[seeds].astype("<u8").tobytes()
    model.seed_mass = mass[seeds].astype("<f4").tobytes()
    model.directory, model.labels = table.pack(social.degrees), labels.explicit_count
    model.rated_senders, model.rated_teams = labels.rated(table.cluster[sender])


def _fit(model: Model, social: Social, labels: Labels, sample: Sample) -> None:
    progress, signals = model.progress, social.table.signals
    chosen = sample.take(_training_rows(labels, sample.weight))
    progress.since_tuning += _fresh(progress, labels)
    if _tuning_is_due(progress, labels.explicit_count):
        model.c, model.alpha = tune(social, chosen)
        signals[:, LSPR] = social.lspr(sample, model.alpha)
        progress.tuned, progress.since_tuning = True, 0
        progress.tuned_on_explicit = labels.explicit_count
    design = social.design(chosen, signals[:, LSPR])
    model.classifier = fit(design.features, chosen.level, chosen.weight, model.c).pack(design)
    progress.fitted_until, progress.fitted_on = float(labels.time[-1]), len(labels.time)


def _fit_is_due(model: Model, labels: Labels) -> bool:
    """Explicit labels overrule derived ones team by team, so with those any change matters."""
    if labels.explicit_count or model.labels:
        return True
    return _fresh(model.progress, labels) >= REFIT_SHARE * len(labels.time)


def _digests(network: Network) -> tuple[int, int]:
    """Of who has written to whom, and of that with the message counts."""
    digest = xxh3_64("\n".join(network.addresses).encode())
    digest.update(network.source.tobytes() + network.target.tobytes())
    links = digest.intdigest()
    digest.update(network.count.tobytes())
    return links, digest.intdigest()


def _fresh(progress: Progress, labels: Labels) -> int:
    """How many labels the SVMs have not seen: those on newer mail, or on mail that had none."""
    newer = int(np.count_nonzero(labels.time > progress.fitted_until))
    return max(newer, len(labels.time) - progress.fitted_on)


def _can_learn(labels: Labels, weight: Floats) -> bool:
    levels = labels.level[weight > 0]
    enough = labels.explicit_count >= FEWEST_EXPLICIT or len(levels) >= FEWEST_DERIVED
    return bool(enough and levels.min() < levels.max())


def _training_rows(labels: Labels, weight: Floats) -> Ints:
    derived = ~labels.explicit & (weight > 0)
    newest = [
        np.flatnonzero(derived & (labels.level == level))[-DERIVED_PER_LEVEL:]
        for level in range(1, LEVELS + 1)
    ]
    return np.sort(np.concatenate([np.flatnonzero(labels.explicit), *newest]))


def _tuning_is_due(progress: Progress, explicit: int) -> bool:
    """When the explicit labels have doubled, or many labels of either kind have come since."""
    if explicit >= max(FIRST_TUNING_EXPLICIT, 2 * progress.tuned_on_explicit):
        return True
    return progress.since_tuning >= (RETUNING_DERIVED if progress.tuned else FIRST_TUNING_DERIVED)


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()
