"""Gmail's Priority Inbox (Aberdeen, Pacovsky and Slater, 2010).

Global log-odds plus a user's own, which follow passive-aggressive (PA-II) updates on features
stored at scoring time. Mail counts as ignored only if the user had a chance to see it.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from ...models.mail.tokens import TOKEN_SPACE
from ...models.settings import DAY
from ..recording import Recording
from .inputs import Chances, dense, labels, words

FEATURES = {
    "social": ("sender_rate", "received_from", "sent_to", "ever_written_to", "domain_rate"),
    "content": ("in_to", "in_cc", "sole_recipient", "to_count", "only_by_list", "subject_seen"),
    "thread": ("is_reply", "is_forward", "user_took_part", "answers_user"),
}
_NAMES = [name for names in FEATURES.values() for name in names]
IGNORED_AFTER = 3 * DAY
AGGRESSIVENESS = 0.01
NEW_USER_UPDATES = 50
TOLERANCE = 0.01


class Gmail:
    def __init__(self, training: Sequence[Recording]) -> None:
        answered, around = map(np.concatenate, zip(*map(labels, training), strict=True))
        values = np.concatenate([dense(recording, _NAMES) for recording in training])[around]
        self._scaler = StandardScaler().fit(values)
        self._shared = LogisticRegression(max_iter=300)
        self._shared.fit(self._scaler.transform(values), answered[around])

    def chances(self, recording: Recording) -> Chances:
        truth, indexes = recording.truth, list(recording.arrivals)
        values = np.asarray(self._scaler.transform(dense(recording, _NAMES)))
        shared = self._shared.decision_function(values)
        text = words(recording)
        own, own_words = np.zeros(values.shape[1]), np.zeros(TOKEN_SPACE)

        def terms(row: int) -> tuple[np.ndarray, np.ndarray]:
            span = slice(text.indptr[row], text.indptr[row + 1])
            return text.indices[span], text.data[span]

        def chance(row: int) -> float:
            places, sizes = terms(row)
            return float(expit(shared[row] + values[row] @ own + own_words[places] @ sizes))

        lessons = sorted(self._lessons(recording), reverse=True)
        chances: Chances = {}
        updates = 0
        for row, index in enumerate(indexes):
            while lessons and lessons[-1][0] < truth.times[index]:
                _, earlier, answered = lessons.pop()
                error = answered - chance(earlier)
                limit = AGGRESSIVENESS * (2 if updates < NEW_USER_UPDATES else 1)
                step = np.sign(error) * max(abs(error) - TOLERANCE, 0)
                step /= values[earlier] @ values[earlier] + 1 + 1 / (2 * limit)
                places, sizes = terms(earlier)
                own += step * values[earlier]
                own_words[places] += step * sizes
                updates += 1
            chances[index] = chance(row)
        return chances

    def _lessons(self, recording: Recording) -> list[tuple[float, int, bool]]:
        """When each outcome becomes known, for which row, and what it is."""
        truth = recording.truth
        sent = np.array([truth.times[i] for i, m in truth.mail.items() if m.type == "sent"])
        lessons: list[tuple[float, int, bool]] = []
        for row, index in enumerate(recording.arrivals):
            came = truth.times[index]
            answer = truth.times[truth.answered[index]] if index in truth.answered else np.inf
            if answer > came + IGNORED_AFTER and ((sent > came) & (sent < came + DAY * 3)).any():
                lessons.append((came + IGNORED_AFTER, row, False))
            if answer < np.inf:
                lessons.append((answer, row, True))
        return lessons
