"""Nextcloud Mail's importance classifier, built from a description of it.

"Answered" stands in for its important flag. Public mail has no seen flags.
"""

from collections import Counter
from itertools import groupby

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.neighbors import KNeighborsClassifier

from ...models.settings import DAY
from ..recording import Recording
from .inputs import Chances

TRAINED_ON = 300
LEAST_IMPORTANT = 20
NEIGHBOURS = 15
COLD_START = np.array([0.3, 0.1, 0.1])
"""Shares important, answered and of sent mail, any of which makes mail important at first."""


def nextcloud(recording: Recording) -> Chances:
    """Retrain at the start of each day, on what was known by then."""
    truth = recording.truth
    answer_to = {answer: message for message, answer in truth.answered.items()}
    received, answered, written = Counter[str](), Counter[str](), Counter[str]()
    history: list[int] = []
    important: set[int] = set()
    sent = 0

    def senders(indexes: list[int]) -> np.ndarray:
        people = [truth.mail[index].sender for index in indexes]
        shares = [(answered[p] / (received[p] or 1), written[p] / (sent or 1)) for p in people]
        return np.array(shares)[:, [0, 0, 1]]

    chances: Chances = {}
    for _, group in groupby(truth.mail, key=lambda index: truth.times[index] // DAY):
        day = list(group)
        new, recent = [i for i in day if i in recording.arrivals], history[-TRAINED_ON:]
        flags = [index in important for index in recent]
        if new and LEAST_IMPORTANT <= sum(flags) < len(flags):
            subjects = [f"{truth.mail[index].subject} " for index in recent + new]
            values = np.column_stack([senders(recent + new), _tf_idf(subjects, len(recent))])
            model = KNeighborsClassifier(NEIGHBOURS, p=1)
            model.set_params(weights=lambda distance: 1 / (1 + distance))
            model.fit(values[: len(recent)], flags)
            votes = np.asarray(model.predict_proba(values[len(recent) :]))[:, 1]
            chances |= zip(new, votes.tolist(), strict=True)
        elif new:
            chances |= zip(new, (senders(new) > COLD_START).any(1).astype(float), strict=True)
        for index in day:
            message = truth.mail[index]
            if index in recording.arrivals:
                received[message.sender] += 1
                history.append(index)
            elif message.type == "sent":
                sent += 1
                written.update(message.to)
                if index in answer_to:
                    important.add(answer_to[index])
                    answered[truth.mail[answer_to[index]].sender] += 1
    return chances


def _tf_idf(subjects: list[str], known: int) -> np.ndarray:
    vectoriser = TfidfVectorizer(max_features=500, max_df=0.8).set_params(norm=None)
    try:
        vectoriser.fit(subjects[:known])
    except ValueError:  # no subject has a usable word
        return np.empty((len(subjects), 0))
    return vectoriser.transform(subjects).toarray()
