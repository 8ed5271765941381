"""The features of a received message. None holds a word or an address."""

import re
from functools import partial
from math import log1p

from ..mail.text import words_of
from ..settings import DAY, HOUR
from .feature import Feature
from .habits import NO_OUTCOMES, faded, last_outcomes
from .situation import Arrival

_ROBOT = re.compile(r"no.?reply|not.?reply|notif|announce|news|info@|alert|admin|support|daemon")
_DIGIT = re.compile(r"\d")
_I = frozenset({"i", "me", "my"})
_MARKETING = frozenset({"unsubscribe", "click", "subscription", "copyright", "newsletter", "html"})
_DAYS = frozenset({"today", "tomorrow", "monday", "tuesday", "wednesday", "thursday", "friday"})


def _recency(then: float, now: float) -> float:
    """1 for just now, falling with the logarithm of time to 0 for a year ago or never."""
    return max(0.0, 1 - log1p(max(0.0, now - then) / HOUR) / 9)


def record(a: Arrival, raised: bool) -> str | None:
    """The user's record with this sender, if it speaks for the message, or against it."""
    answered, of = last_outcomes(a.contact)
    if not (answered if raised else of >= 3 and answered * 3 < of):
        return None
    return f"You answered {answered or 'none'} of the last {of} from {a.person}"


_GOOD_RECORD, _POOR_RECORD = partial(record, raised=True), partial(record, raised=False)


def _familiar_recipients(a: Arrival) -> float:
    """How much the user writes to the first few other recipients."""
    me, contacts = a.box.people.me, a.box.memory.contacts
    return log1p(
        sum([contacts[p].sent for p in a.mail.recipients[:4] if p != me and p in contacts])
    )


def _to_likely_alias(a: Arrival) -> bool:
    surname = a.box.people.surname
    return not a.addressed and len(surname) > 3 and surname in " ".join(a.mail.recipients[:4])


F = Feature[Arrival]
# fmt: off
FEATURES: list[Feature[Arrival]] = [
    F("addressing", "in_to", lambda a: a.in_to, "Addressed to you"),
    F("addressing", "in_cc", lambda a: a.in_cc and not a.in_to, lowers="You are only in Cc"),
    F("addressing", "unaddressed", lambda a: not a.addressed,
      lowers="Not addressed to you"),
    F("addressing", "alone_in_to", lambda a: a.alone, "Addressed to you alone"),
    F("addressing", "sole_recipient", lambda a: a.alone and a.crowd == 1, "Addressed to you alone"),
    F("addressing", "first_in_to", lambda a: a.in_to and a.mail.to[0] == a.box.people.me,
      "Addressed to you"),
    F("addressing", "no_recipients", lambda a: not a.crowd, lowers="Not addressed to you"),
    F("addressing", "to_count", lambda a: log1p(len(a.mail.to)),
      lowers=lambda a: f"Sent to {a.crowd} people" if a.crowd > 3 else None),
    F("addressing", "cc_count", lambda a: log1p(len(a.mail.cc)),
      lowers=lambda a: f"Sent to {a.crowd} people" if a.crowd > 3 else None),
    F("addressing", "small_group", lambda a: 2 <= a.crowd <= 4),
    F("addressing", "likely_alias", _to_likely_alias),
    F("addressing", "familiar_recipients", _familiar_recipients,
      "Also sent to people whom you write to"),
    F("addressing", "insider", lambda a: a.box.people.is_insider(a.person)),

    F("headers", "only_by_list", lambda a: bool(a.mail.list_id) and not a.addressed,
      lowers="From a mailing list"),
    F("headers", "named_on_list", lambda a: bool(a.mail.list_id) and a.addressed and a.crowd > 1),
    F("headers", "robot_address", lambda a: _ROBOT.search(a.person) is not None,
      lowers="From an automatic address"),

    F("answer rates", "user_rate", lambda a: a.base_logit),
    F("answer rates", "user_sends", lambda a: log1p(a.head.sent) - log1p(a.head.received)),
    F("answer rates", "user_answers", lambda a: log1p(a.head.answers) - log1p(a.head.sent)),
    F("answer rates", "sender_rate", lambda a: a.lift(a.sender), _GOOD_RECORD, _POOR_RECORD),
    F("answer rates", "sender_settled", lambda a: log1p(a.rates.get(a.sender, NO_OUTCOMES)[1])),
    F("answer rates", "sender_so_rate", lambda a: a.lift(a.sender_so),
      _GOOD_RECORD, _POOR_RECORD),
    F("answer rates", "domain_rate", lambda a: a.lift(a.domain, 8),
      "You often answer mail from this domain"),
    F("answer rates", "addressing_rate", lambda a: a.lift(a.addressing, 8),
      "You often answer mail addressed like this"),
    F("answer rates", "audience_rate", lambda a: a.lift(a.audience),
      "You often answer mail to these people"),
    F("answer rates", "subject_rate", lambda a: a.lift(a.subject),
      "You often answer subjects like this"),
    F("answer rates", "greeting_rate", lambda a: a.lift(a.greeting),
      "You often answer mail that opens like this"),

    F("correspondence", "new_sender", lambda a: not a.contact.received),
    F("correspondence", "received_from", lambda a: log1p(a.contact.received)),
    F("correspondence", "ever_written_to", lambda a: a.contact.sent > 0,
      "You have written to them before",
      lambda a: None if a.contact.sent else "You have never written to them"),
    F("correspondence", "sent_to", lambda a: log1p(a.contact.sent),
      lambda a: "You often write to them" if a.contact.sent > 3 else None),
    F("correspondence", "replied_to", lambda a: log1p(a.contact.replies),
      lambda a: "You have replied to them before" if a.contact.replies else None),
    F("correspondence", "written_to_domain", lambda a: a.written_to_domain),
    F("correspondence", "inflow",
      lambda a: log1p(faded(a.contact.inflow, a.mail.time - a.contact.last_received)),
      lowers=lambda a: "They send a lot of mail" if a.contact.inflow > 10 else None),
    F("correspondence", "outflow",
      lambda a: log1p(faded(a.contact.outflow, a.mail.time - a.contact.last_sent)),
      lambda a: "You often write to them" if a.contact.sent > 3 else None),
    F("correspondence", "wrote_lately", lambda a: _recency(a.contact.last_sent, a.mail.time),
      lambda a: "You wrote to them lately" if a.mail.time - a.contact.last_sent < 7 * DAY
      else None),
    F("correspondence", "unreturned", lambda a: log1p(a.contact.unreturned),
      lowers=lambda a: f"{a.contact.unreturned + 1} messages from them, and none back from you"
      if a.contact.unreturned > 2 else None),
    F("correspondence", "answered_lately",
      lambda a: log1p(len([t for t in a.head.answered_times if a.mail.time - t < 4 * DAY]))),
    F("correspondence", "weekend", lambda a: (a.head.day + 3) % 7 > 4),
    F("correspondence", "history", lambda a: log1p(min(a.head.received, 300))),

    F("thread", "is_reply", lambda a: a.mail.is_reply),
    F("thread", "is_forward", lambda a: a.mail.is_forward, lowers="A forwarded message"),
    F("thread", "answers_user", lambda a: a.answers_user, "Answers your message"),
    F("thread", "follows_answer", lambda a: bool(a.parent and a.parent.to_own)),
    F("thread", "user_took_part", lambda a: log1p(a.conversation.sent),
      "You have written in this conversation"),
    F("thread", "thread_unanswered", lambda a: log1p(a.conversation.unanswered),
      lowers="You have let this conversation run without you"),
    F("thread", "thread_fresh", lambda a: _recency(a.conversation.last, a.mail.time)),
    F("thread", "subject_seen",
      lambda a: a.box.conversations.latest_about(a.mail.topic) is not None),
    F("thread", "no_subject", lambda a: not a.mail.topic),
    F("thread", "subject_length", lambda a: log1p(len(a.mail.topic))),
    F("thread", "subject_digits", lambda a: _DIGIT.search(a.mail.topic) is not None),
    F("thread", "subject_tag", lambda a: a.mail.topic.startswith("[")),

    F("text", "no_body", lambda a: not a.text.length),
    F("text", "words", lambda a: log1p(len(a.text.words))),
    F("text", "length", lambda a: log1p(a.text.length),
      lowers=lambda a: "A long message" if a.text.length > 4_000 else None),
    F("text", "question", lambda a: a.text.question, "Asks a question"),
    F("text", "early_question", lambda a: "?" in a.text.own[:250], "Asks a question"),
    F("text", "closing_question", lambda a: "?" in a.text.own[-150:], "Asks a question"),
    F("text", "patch", lambda a: a.text.has_patch, "Has a patch to review"),
    F("text", "closing_thanks", lambda a: "thanks" in a.text.words[-25:]),
    F("text", "signed", lambda a: not set(words_of(a.person)).isdisjoint(a.text.words[-12:])),
    F("text", "requests", lambda a: log1p(a.text.requests), "Asks you for something"),
    F("text", "courtesy", lambda a: a.text.courtesy, lowers="A short acknowledgement"),
    F("text", "opens_with_name", lambda a: not a.box.people.names.isdisjoint(a.text.words[:3]),
      "Greets you by name"),
    F("text", "mentions_name", lambda a: not a.box.people.names.isdisjoint(a.text.vocabulary),
      "Mentions you by name"),
    F("text", "says_i", lambda a: len(_I & a.text.vocabulary)),
    F("text", "names_a_day", lambda a: not _DAYS.isdisjoint(a.text.vocabulary), "Names a day"),
    F("text", "marketing", lambda a: len(_MARKETING & a.text.vocabulary),
      lowers="Reads like bulk mail"),
    F("text", "attached", lambda a: a.mail.attachments > 0 or "attached" in a.text.vocabulary),

    F("mosr", "closeness", lambda a: log1p(a.box.mosr.closeness([(a.person, a.contact)])[0]),
      "A close contact"),
    F("mosr", "conciseness", lambda a: a.text.conciseness),

    F("social importance", "in_degree", lambda a: a.box.graph.degrees(a.person)[0] ** 0.5,
      "Many of your contacts write to them"),
    F("social importance", "out_degree", lambda a: a.box.graph.degrees(a.person)[1] ** 0.5),
    F("social importance", "clustering", lambda a: a.signals[0]),
    F("social importance", "cliques", lambda a: a.signals[1]),
    F("social importance", "betweenness", lambda a: a.signals[2]),
    F("social importance", "pagerank", lambda a: a.signals[3]),
    F("clusters and LSPR", "cluster_level", lambda a: a.signals[4] - 3),
    F("clusters and LSPR", "lspr_high", lambda a: sum(a.signals[7:])),
    F("clusters and LSPR", "lspr_low", lambda a: a.signals[5]),
    F("svm", "svm_level", lambda a: (a.level or 2) - 2),
]
# fmt: on
