"""What the learned baselines read: chosen features of ours, the time of arrival, and words."""

from collections.abc import Collection

import numpy as np
from scipy import sparse

from ...models.learning import arrival
from ...models.learning.prior import Floats
from ...models.mail.tokens import TOKEN_SPACE
from ...models.settings import DAY, HOUR
from ..prior_training import columns_of
from ..recording import Recording

Chances = dict[int, float]
"""By the index of the received message."""


def dense(recording: Recording, names: Collection[str]) -> Floats:
    """One row for each received message: the named features, then hour and day."""
    values = np.array(list(recording.arrivals.values())).reshape(-1, len(arrival.FEATURES))
    times = np.array([recording.truth.times[index] for index in recording.arrivals])
    quarter_of_day = np.eye(4)[(times % DAY // (6 * HOUR)).astype(int)]
    return np.column_stack([values[:, columns_of(arrival.FEATURES, names)], quarter_of_day])


def words(recording: Recording) -> sparse.csr_array:
    """One row of unit length for each received message."""
    tokens = [np.frombuffer(packed, np.uint16) for packed in recording.tokens.values()]
    sizes = np.array([len(each) for each in tokens])
    ends = np.cumsum([0, *sizes], dtype=np.int32)
    return sparse.csr_array(
        (np.repeat(sizes.clip(1) ** -0.5, sizes), np.concatenate(tokens).astype(np.int32), ends),
        shape=(len(tokens), TOKEN_SPACE),
    )


def labels(recording: Recording) -> tuple[np.ndarray, np.ndarray]:
    """Whether each received message was answered, and whether the user was around for it."""
    truth = recording.truth
    return (
        np.array([index in truth.answered for index in recording.arrivals], bool),
        np.array([index in truth.arrivals for index in recording.arrivals], bool),
    )
