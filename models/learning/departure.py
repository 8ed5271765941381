"""The features of a sent message, which say whether the user would chase it."""

from math import log1p

from .feature import Feature
from .habits import faded
from .situation import Departure

F = Feature[Departure]
# fmt: off
FEATURES: list[Feature[Departure]] = [
    F("answer rates", "user_chases", lambda d: d.base_logit),
    F("answer rates", "chases_recipient", lambda d: d.lift(d.recipient),
      "You have chased them before"),
    F("answer rates", "chases_such_mail", lambda d: d.lift(d.kind, 8),
      "You tend to chase mail like this"),
    F("addressing", "recipients", lambda d: log1p(len(d.mail.recipients))),
    F("addressing", "insider", lambda d: d.box.people.is_insider(d.person)),
    F("correspondence", "outflow",
      lambda d: log1p(faded(d.contact.outflow, d.mail.time - d.contact.last_sent)),
      lambda d: "You often write to them" if d.contact.sent > 3 else None),
    F("correspondence", "received_from", lambda d: log1p(d.contact.received)),
    F("thread", "is_reply", lambda d: d.mail.is_reply),
    F("thread", "is_forward", lambda d: d.mail.is_forward, lowers="You only passed it on"),
    F("thread", "already_sent", lambda d: log1p(d.conversation.sent),
      "You have written more than once in this conversation"),
    F("thread", "no_subject", lambda d: not d.mail.topic),
    F("text", "question", lambda d: d.text.question, "You asked a question"),
    F("text", "requests", lambda d: d.text.requests > 0, "You asked for something"),
    F("text", "words", lambda d: log1p(len(d.text.words))),
    F("text", "no_body", lambda d: not d.text.length),
    F("text", "courtesy", lambda d: d.text.courtesy),
]
# fmt: on
