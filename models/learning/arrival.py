"""The features of a received message. None holds a word or an address."""

import re
from functools import partial
from math import log1p

from ..settings import DAY
from .context import Context, recency
from .feature import Feature

_ROBOT = re.compile(r"no.?reply|not.?reply|notif|announce|news|info@|alert|admin|support|daemon")
_DIGIT = re.compile(r"\d")


def record(a: Context, raised: bool) -> str | None:
    """The user's record with this sender, if it speaks for the message, or against it."""
    answered, of = a.hindsight.record(a.contact.outcomes)
    if not (answered if raised else of >= 3 and answered * 3 < of):
        return None
    return f"You answered {answered or 'none'} of the last {of} from {a.person}"


def _crowd(a: Context) -> str | None:
    return f"Sent to {a.crowd} people" if a.crowd > 3 else None


def often_written_to(a: Context) -> str | None:
    return "You often write to them" if a.sent > 3 else None


def _answered_lately(a: Context) -> float:
    time = a.mail.time
    return log1p(len([1 for at, came in a.activity.answer_times if at < time < came + 4 * DAY]))


F = Feature[Context]
# fmt: off
FEATURES: list[Feature[Context]] = [
    F("addressing", "in_to", lambda a: a.mail.in_to, "Addressed to you"),
    F("addressing", "in_cc", lambda a: a.mail.in_cc and not a.mail.in_to,
      lowers="You are only in Cc"),
    F("addressing", "unaddressed", lambda a: not a.addressed, lowers="Not addressed to you"),
    F("addressing", "alone_in_to", lambda a: a.alone, "Addressed to you alone"),
    F("addressing", "sole_recipient", lambda a: a.alone and a.crowd == 1, "Addressed to you alone"),
    F("addressing", "first_in_to", lambda a: a.cues.first_in_to, "Addressed to you"),
    F("addressing", "no_recipients", lambda a: not a.crowd, lowers="Not addressed to you"),
    F("addressing", "to_count", lambda a: log1p(a.mail.to_count), lowers=_crowd),
    F("addressing", "cc_count", lambda a: log1p(a.mail.cc_count), lowers=_crowd),
    F("addressing", "small_group", lambda a: 2 <= a.crowd <= 4),
    F("addressing", "likely_alias", lambda a: a.cues.likely_alias and not a.addressed),
    F("addressing", "insider", lambda a: a.insider),

    F("headers", "only_by_list", lambda a: a.mail.listed and not a.addressed,
      lowers="From a mailing list"),
    F("headers", "named_on_list", lambda a: a.mail.listed and a.addressed and a.crowd > 1),
    F("headers", "robot_address", lambda a: _ROBOT.search(a.person) is not None,
      lowers="From an automatic address"),

    F("answer rates", "user_rate", lambda a: a.base_logit),
    F("answer rates", "user_sends", lambda a: log1p(a.activity.sent) - log1p(a.activity.received)),
    F("answer rates", "user_answers", lambda a: log1p(a.activity.answers) - log1p(a.activity.sent)),
    F("answer rates", "sender_rate", Context.sender_lift,
      partial(record, raised=True), partial(record, raised=False)),
    F("answer rates", "sender_settled", lambda a: log1p(a.sender_settled)),
    F("answer rates", "domain_rate", Context.domain_lift, "You often answer mail from this domain"),
    F("answer rates", "addressing_rate", Context.addressing_lift,
      "You often answer mail addressed like this"),

    F("correspondence", "new_sender", lambda a: not a.received),
    F("correspondence", "received_from", lambda a: log1p(a.received)),
    F("correspondence", "ever_written_to", lambda a: a.sent > 0, "You have written to them before",
      lambda a: None if a.contact.sent else "You have never written to them"),
    F("correspondence", "sent_to", lambda a: log1p(a.sent), often_written_to),
    F("correspondence", "replied_to", lambda a: log1p(min(a.contact.replies, a.sent)),
      lambda a: "You have replied to them before" if a.sent and a.contact.replies else None),
    F("correspondence", "written_to_domain", lambda a: a.domain.sent > 0),
    F("correspondence", "inflow", lambda a: log1p(a.inflow),
      lowers=lambda a: "They send a lot of mail" if a.inflow > 10 else None),
    F("correspondence", "outflow", lambda a: log1p(a.outflow), often_written_to),
    F("correspondence", "wrote_lately", lambda a: recency(a.last_sent, a.mail.time),
      lambda a: "You wrote to them lately" if a.mail.time - a.last_sent < 7 * DAY else None),
    F("correspondence", "unreturned", lambda a: log1p(a.unreturned),
      lowers=lambda a: "Several messages from them, and none back from you"
      if a.unreturned > 2 else None),
    F("correspondence", "answered_lately", _answered_lately),
    F("correspondence", "weekend", lambda a: (a.mail.time // DAY + 3) % 7 > 4),
    F("correspondence", "history", lambda a: log1p(min(a.activity.received, 300))),

    F("thread", "is_reply", lambda a: a.is_reply),
    F("thread", "is_forward", lambda a: a.mail.is_forward, lowers="A forwarded message"),
    F("thread", "answers_user", lambda a: a.answers_user, "Answers your message"),
    F("thread", "follows_answer", lambda a: a.follows_answer),
    F("thread", "user_took_part", lambda a: log1p(a.took_part),
      "You have written in this conversation"),
    F("thread", "thread_unanswered", lambda a: log1p(a.unanswered),
      lowers="You have let this conversation run without you"),
    F("thread", "thread_fresh",
      lambda a: recency(a.earlier[-1].time, a.mail.time) if a.earlier else 0),
    F("thread", "subject_seen", lambda a: a.cues.subject_seen),
    F("thread", "no_subject", lambda a: not a.cues.subject_length),
    F("thread", "subject_length", lambda a: log1p(a.cues.subject_length)),
    F("thread", "subject_digits", lambda a: _DIGIT.search(a.mail.subject) is not None),
    F("thread", "subject_tag", lambda a: a.cues.subject_tag),

    F("text", "no_body", lambda a: not a.cues.length),
    F("text", "words", lambda a: log1p(a.cues.words)),
    F("text", "length", lambda a: log1p(a.cues.length),
      lowers=lambda a: "A long message" if a.cues.length > 4_000 else None),
    F("text", "question", lambda a: a.cues.question),
    F("text", "early_question", lambda a: a.cues.early_question),
    F("text", "closing_question", lambda a: a.cues.closing_question),
    F("text", "patch", lambda a: a.cues.patch, "Has a patch to review"),
    F("text", "signed", lambda a: a.cues.signed),
    F("text", "opens_with_name", lambda a: a.cues.opens_with_name, "Greets you by name"),
    F("text", "mentions_name", lambda a: a.cues.mentions_name, "Mentions you by name"),
    F("text", "attached", lambda a: a.mail.attached),
    F("text", "requests", lambda a: a.cues.request / 100),
    F("text", "asks_user", lambda a: a.mail.request / 100),
    F("text", "asks_for_answer", lambda a: a.cues.request / 100 * (a.mail.need == "answer")),
    F("text", "thanks", lambda a: a.mail.thanks, lowers="A short acknowledgement"),
    F("text", "delivers", lambda a: a.mail.delivers),
    F("text", "machine", lambda a: 1 - a.cues.human / 100),
    F("text", "pitch", lambda a: a.cues.cold / 100),

    F("mosr", "closeness", lambda a: log1p(a.papers.closeness([a.contact])[0]), "A close contact"),
    F("mosr", "conciseness", lambda a: a.cues.conciseness / 100),
    F("social importance", "in_degree", lambda a: a.signals[10] ** 0.5,
      "Many of your contacts write to them"),
    F("social importance", "out_degree", lambda a: a.signals[11] ** 0.5),
    F("social importance", "clustering", lambda a: a.signals[0]),
    F("social importance", "cliques", lambda a: a.signals[1]),
    F("social importance", "betweenness", lambda a: a.signals[2]),
    F("social importance", "pagerank", lambda a: a.signals[3]),
    F("clusters and LSPR", "cluster_level", lambda a: a.signals[4] - 3),
    F("clusters and LSPR", "lspr_high", lambda a: sum(a.signals[7:10])),
    F("clusters and LSPR", "lspr_low", lambda a: a.signals[5]),
    F("svm", "svm_level", lambda a: a.signals[12] - 2),
]
# fmt: on
