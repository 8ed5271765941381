"""Yang, Dumais, Bennett and Awadallah (2017), which the MOSR paper calls MS-LR and MS-ADA."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from sklearn.ensemble import AdaBoostClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from ..recording import Recording
from .inputs import Chances, dense, labels, words

FEATURES = {
    "history of the person": ("user_rate", "user_sends", "user_answers", "history"),
    "history of the pair": ("received_from", "sent_to", "replied_to", "sender_rate"),
    "addresses": ("insider", "in_to", "in_cc", "sole_recipient", "to_count", "cc_count"),
    "job title": ("closeness",),
    "time": ("weekend",),
    "content": ("question", "requests", "attached", "words", "subject_length", "is_reply"),
}
_NAMES = [name for names in FEATURES.values() for name in names]


class Microsoft:
    """Both are fitted on other mail. The words go to the regression alone."""

    def __init__(self, training: Sequence[Recording]) -> None:
        training = [recording for recording in training if recording.arrivals]
        answered, around = map(np.concatenate, zip(*map(labels, training), strict=True))
        values = np.concatenate([dense(recording, _NAMES) for recording in training])[around]
        text = sparse.csr_array(sparse.vstack([words(recording) for recording in training]))[around]
        self._scaler = StandardScaler().fit(values)
        self._regression = LogisticRegression(C=0.3, max_iter=300)
        self._regression.fit(self._joined(values, text), answered[around])
        self._boosting = AdaBoostClassifier(n_estimators=100, learning_rate=0.5, random_state=0)
        self._boosting.fit(values, answered[around])

    def regression(self, recording: Recording) -> Chances:
        joined = self._joined(dense(recording, _NAMES), words(recording))
        chances = self._regression.predict_proba(joined)[:, 1]
        return dict(zip(recording.arrivals, chances.tolist(), strict=True))

    def boosting(self, recording: Recording) -> Chances:
        chances = np.asarray(self._boosting.predict_proba(dense(recording, _NAMES)))[:, 1]
        return dict(zip(recording.arrivals, chances.tolist(), strict=True))

    def _joined(self, values: np.ndarray, text: object) -> object:
        return sparse.hstack([sparse.csr_array(self._scaler.transform(values)), text], format="csr")
