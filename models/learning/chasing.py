"""The features of a sent message, which say whether the user would chase it."""

from math import log1p

from .arrival import often_written_to
from .context import Context
from .feature import Feature


def chased_share(context: Context) -> float:
    """Of what the user has sent this person, how much they went on to chase."""
    return context.contact.chases / (context.sent + 3)


F = Feature[Context]
# fmt: off
FEATURES: list[Feature[Context]] = [
    F("answer rates", "chases_recipient", lambda s: chased_share(s) ** 0.5,
      "You have chased them before"),
    F("addressing", "recipients", lambda s: log1p(s.crowd)),
    F("addressing", "insider", lambda s: s.insider),
    F("correspondence", "outflow", lambda s: log1p(s.outflow), often_written_to),
    F("correspondence", "received_from", lambda s: log1p(s.received)),
    F("thread", "is_reply", lambda s: s.is_reply),
    F("thread", "is_forward", lambda s: s.mail.is_forward),
    F("thread", "already_sent", lambda s: log1p(s.took_part),
      "You have written more than once in this conversation"),
    F("thread", "no_subject", lambda s: not s.cues.subject_length),
    F("text", "question", lambda s: s.cues.question),
    F("text", "requests", lambda s: s.mail.request / 100),
    F("text", "words", lambda s: log1p(s.cues.words)),
]
# fmt: on
