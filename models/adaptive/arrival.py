"""The features of a received message. None holds a word or an address."""

from collections.abc import Callable
from math import log1p

from ..habits import NO_OUTCOMES, faded, last_outcomes
from ..settings import DAY, HOUR
from .feature import Feature
from .situation import GREETINGS, Arrival

LONG_AGO = 365 * DAY
_ROBOTS = ("noreply", "no-reply", "no_reply", "donotreply", "do-not-reply", "notification")
_ROBOTS += ("announce", "newsletter", "news@", "info@", "alert", "admin", "support", "daemon")
_YOU = frozenset({"you", "your", "u"})
_I = frozenset({"i", "me", "my"})
_MARKETING = frozenset({"unsubscribe", "click", "subscription", "copyright", "newsletter", "html"})
_MEETING = frozenset({"lunch", "dinner", "meet", "tonight", "weekend", "available", "call"})
_DAYS = frozenset({"today", "tomorrow", "monday", "tuesday", "wednesday", "thursday", "friday"})
_ASKING = frozenset({"what", "how", "when", "where", "why", "who"})


def _recency(then: float, now: float) -> float:
    """1 for just now, falling with the logarithm of time to 0 for a year ago or never."""
    return max(0.0, 1 - log1p(max(0.0, now - then) / HOUR) / 9)


def _record(raised: bool) -> Callable[[Arrival], str | None]:
    def sentence(a: Arrival) -> str | None:
        answered, of = last_outcomes(a.contact)
        if not (answered if raised else of >= 3 and answered * 3 < of):
            return None
        return f"You answered {answered or 'none'} of the last {of} from {a.person}"

    return sentence


def _hours(times: list[int], now: float, hours: float) -> float:
    return log1p(len([time for time in times if now - time <= hours * HOUR]))


F = Feature[Arrival]
# fmt: off
FEATURES: list[Feature[Arrival]] = [
    F("addressing", "in_to", lambda a: a.in_to, "Addressed to you"),
    F("addressing", "in_cc", lambda a: a.in_cc and not a.in_to, lowers="You are only in Cc"),
    F("addressing", "unaddressed", lambda a: not (a.in_to or a.in_cc),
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
    F("addressing", "insider", lambda a: a.box.people.is_insider(a.person),
      "From your organisation"),

    F("headers", "mailing_list", lambda a: bool(a.mail.list_id), lowers="From a mailing list"),
    F("headers", "robot_address", lambda a: any(map(a.person.__contains__, _ROBOTS)),
      lowers="From an automatic address"),
    F("headers", "digits_in_address", lambda a: sum(map(str.isdigit, a.person)) > 4),

    F("answer rates", "user_rate", lambda a: a.base_logit),
    F("answer rates", "user_sends", lambda a: log1p(a.head.sent) - log1p(a.head.received)),
    F("answer rates", "user_answers", lambda a: log1p(a.head.answers) - log1p(a.head.sent)),
    F("answer rates", "sender_rate", lambda a: a.lift(a.sender), _record(True), _record(False)),
    F("answer rates", "sender_settled", lambda a: log1p(a.rates.get(a.sender, NO_OUTCOMES)[1])),
    F("answer rates", "sender_answered", lambda a: log1p(a.rates.get(a.sender, NO_OUTCOMES)[0]),
      _record(True)),
    F("answer rates", "sender_last_answered", lambda a: a.contact.outcomes > 1
      and a.contact.outcomes & 1, _record(True)),
    F("answer rates", "sender_so_rate", lambda a: a.lift(a.sender_so),
      _record(True), _record(False)),
    F("answer rates", "domain_rate", lambda a: a.lift(a.domain, 8),
      "You often answer mail from this domain"),
    F("answer rates", "list_rate", lambda a: a.lift(a.list, 8), "You often answer this list"),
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
    F("correspondence", "inflow",
      lambda a: log1p(faded(a.contact.inflow, a.mail.time - a.contact.last_received)),
      lowers=lambda a: "They send a lot of mail" if a.contact.inflow > 10 else None),
    F("correspondence", "outflow",
      lambda a: log1p(faded(a.contact.outflow, a.mail.time - a.contact.last_sent)),
      lambda a: "You often write to them" if a.contact.sent > 3 else None),
    F("correspondence", "heard_lately", lambda a: _recency(a.contact.last_received, a.mail.time)),
    F("correspondence", "wrote_lately", lambda a: _recency(a.contact.last_sent, a.mail.time),
      lambda a: "You wrote to them lately" if a.mail.time - a.contact.last_sent < 7 * DAY
      else None),
    F("correspondence", "unreturned", lambda a: log1p(a.contact.unreturned),
      lowers=lambda a: f"{a.contact.unreturned + 1} messages from them, and none back from you"
      if a.contact.unreturned > 2 else None),
    F("correspondence", "burst", lambda a: _hours(a.contact.recent_received, a.mail.time, 0.25),
      lowers="One of several that they sent at once"),
    F("correspondence", "user_active", lambda a: _recency(a.head.last_sent, a.mail.time)),
    F("correspondence", "user_answering",
      lambda a: _recency(max(a.head.answered_times, default=0), a.mail.time)),
    F("correspondence", "history", lambda a: log1p(min(a.head.received, 300))),

    F("thread", "is_reply", lambda a: a.mail.is_reply),
    F("thread", "is_forward", lambda a: a.mail.is_forward, lowers="A forwarded message"),
    F("thread", "answers_user", lambda a: a.answers_user, "Answers your message"),
    F("thread", "follows_answer", lambda a: bool(a.parent and a.parent.to_own)),
    F("thread", "answers_self", lambda a: bool(a.parent and a.parent.sender == a.person)),
    F("thread", "user_took_part", lambda a: log1p(a.conversation.sent),
      "You have written in this conversation"),
    F("thread", "user_started", lambda a: a.conversation.started_by_user,
      "You started this conversation"),
    F("thread", "thread_answers", lambda a: log1p(a.conversation.answers),
      "You have written in this conversation"),
    F("thread", "thread_unanswered", lambda a: log1p(a.conversation.unanswered),
      lowers="You have let this conversation run without you"),
    F("thread", "thread_fresh", lambda a: _recency(a.conversation.last, a.mail.time)),
    F("thread", "subject_seen",
      lambda a: a.box.conversations.latest_about(a.mail.topic) is not None),
    F("thread", "no_subject", lambda a: not a.mail.topic),
    F("thread", "subject_length", lambda a: log1p(len(a.mail.topic))),
    F("thread", "subject_digits", lambda a: any(map(str.isdigit, a.mail.topic))),
    F("thread", "subject_tag", lambda a: a.mail.topic.startswith("[")),
    F("thread", "subject_asks", lambda a: "?" in a.mail.topic, "Asks a question"),

    F("text", "no_body", lambda a: not a.text.length),
    F("text", "no_own_text", lambda a: a.text.length > 0 and not a.text.words),
    F("text", "words", lambda a: log1p(len(a.text.words))),
    F("text", "length", lambda a: log1p(a.text.length),
      lowers=lambda a: "A long message" if a.text.length > 4_000 else None),
    F("text", "quotes", lambda a: a.text.quotes),
    F("text", "question", lambda a: a.text.questions > 0, "Asks a question"),
    F("text", "questions", lambda a: log1p(max(0, a.text.questions)), "Asks a question"),
    F("text", "early_question", lambda a: "?" in a.text.own[:250], "Asks a question"),
    F("text", "requests", lambda a: log1p(a.text.requests), "Asks you for something"),
    F("text", "courtesy", lambda a: a.text.courtesy, lowers="A short acknowledgement"),
    F("text", "for_information", lambda a: "fyi" in a.text.vocabulary,
      lowers="Marked as for your information"),
    F("text", "opens_with_name", lambda a: not a.box.people.names.isdisjoint(a.text.words[:3]),
      "Greets you by name"),
    F("text", "mentions_name", lambda a: not a.box.people.names.isdisjoint(a.text.vocabulary),
      "Mentions you by name"),
    F("text", "greets", lambda a: not GREETINGS.isdisjoint(a.text.words[:1])),
    F("text", "says_you", lambda a: not _YOU.isdisjoint(a.text.vocabulary)),
    F("text", "says_i", lambda a: len(_I & a.text.vocabulary)),
    F("text", "asking_words", lambda a: not _ASKING.isdisjoint(a.text.words[:30])),
    F("text", "meeting", lambda a: not _MEETING.isdisjoint(a.text.vocabulary)),
    F("text", "names_a_day", lambda a: not _DAYS.isdisjoint(a.text.vocabulary), "Names a day"),
    F("text", "marketing", lambda a: len(_MARKETING & a.text.vocabulary),
      lowers="Reads like bulk mail"),
    F("text", "links", lambda a: log1p(a.text.own.count("http"))),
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
    F("clusters and LSPR", "cluster_level", lambda a: a.signals[4]),
    F("clusters and LSPR", "lspr_high", lambda a: sum(a.signals[7:])),
    F("clusters and LSPR", "lspr_low", lambda a: a.signals[5]),
    F("svm", "svm_level", lambda a: (a.level or 2) - 2),
]
# fmt: on
