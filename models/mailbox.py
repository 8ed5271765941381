"""The one core: a mailbox takes events and gives a list. This file only wires the stages."""

from collections.abc import Callable
from typing import Any

import msgspec

from .contract.events import Action, Event, Label, Message, Profile, Rule, Trained
from .contract.ranking import Ranking, ShelvedItem
from .contract.status import Status
from .contract.verdict import Verdict
from .graph.network import Network
from .graph.personal import Graph
from .inbox import deliveries, filing, repeats
from .inbox.clock import Clock
from .inbox.conversations import Conversations, Thread
from .inbox.filing import Draft
from .inbox.intake import Mail, read_all
from .inbox.items import MAX_OPEN, Items
from .inbox.numbers import item_key
from .inbox.obligations import account_of
from .inbox.people import People, key_of
from .inbox.rules import Rules
from .learning import senders
from .learning.context import Papers
from .learning.history import History
from .learning.learner import Learner
from .learning.pep.model import Model
from .learning.pep.serving import Models
from .learning.scorer import Scorer, scorer_of
from .mail.reading import message_key
from .rankers import export, quality
from .rankers.appraisal import Appraiser
from .rankers.listing import Listing
from .rankers.lookups import Lookups
from .rankers.mosr.recommender import Recommender
from .rankers.open_items import OpenItems, View
from .rankers.status import status
from .rankers.upkeep import Upkeep, threads_of
from .settings import DAY, HOUR, Settings
from .tables.pages import Pages
from .tables.rows import Example, Filed, Mark

LATE = HOUR
"""Mail that is this far behind the clock is history, which earlier scores did not know."""
RESCORE_SHARE = 20
"""Open items are scored again once one message in this many has come late since."""
BOUNCE_WITHIN = 5 * DAY


class Mailbox:
    """One user. Its state depends only on the events that it has taken, and their order.

    Any call may raise `Missing` if `pages` is not whole. After that or any other error, roll the
    pages back and make a new mailbox of them.
    """

    def __init__(
        self,
        user: str,
        settings: Settings,
        pages: Pages | None = None,
        scorer: Scorer | None = None,
    ) -> None:
        self.user, self.settings = user, settings
        self.pages = pages = pages or Pages()
        scorer = scorer or scorer_of(settings.prior)
        self.prior = scorer.prior
        self._clock = Clock(pages, settings)
        self.head = head = self._clock.head
        self.people = people = People(user, pages)
        self.graph = Graph(people.me, pages, settings)
        self.items = Items(pages, settings)
        self.conversations = Conversations(pages, people, self.items.is_held_by)
        self.rules = Rules(pages, people)
        self.history = History(pages, people)
        self.models = Models(pages, head)
        self.mosr = Recommender(pages, head, people, self.history, self.graph, settings)
        self._learner = Learner(pages, self.history)
        papers = Papers(self.models.serving, self.mosr.closeness)
        appraiser = Appraiser(
            settings, people, self.rules, self.history, self._learner, scorer, papers
        )
        self._upkeep = Upkeep(self.items, appraiser, self.rules, head, settings)
        self._lookups = Lookups(
            self.conversations, self.items, appraiser, people, settings, self.prior
        )

    @property
    def clock(self) -> float:
        return self.head.clock

    @property
    def sequence(self) -> int:
        return self.head.sequence

    @property
    def windows(self) -> int:
        """How many windows have closed with something new for the trainer."""
        return self.head.windows

    @property
    def model(self) -> Model | None:
        return self.models.serving()

    def apply(self, event: Event, now: float, mail: Mail | None = None) -> bool:
        """Take an event, and say whether it changed anything.

        `now` is the real time, and `mail` is what `read_all` made of the event.
        """
        if event.type == "forget":
            raise ValueError("a forget is carried out by dropping the mailbox")
        clock, time = self._clock, event.time.timestamp()
        if not self.sequence and event.type in ("tick", "trained"):
            return False
        if event.type == "tick":
            if not clock.believes_tick(time, now):
                return False
        elif not self._is_new(event, time):
            return False
        if event.type != "trained":
            key = message_key(event.id) if isinstance(event, Message) else 0
            time, leapt = clock.date(time, now, key, idle=not self.items, tick=event.type == "tick")
            self._advance(time, *leapt)
        self._take(event, time, mail)
        if clock.finish(getattr(event, "id", None)):
            self.graph.age(self.clock)
        return True

    def view(self) -> View:
        history = self.history
        return View(
            self.user, self.head, history.activity, quality.QUALITY.get(self.pages),
            self.items.packed(), self.pages.read_all, history.delay, self.mosr.ranks,
        )  # fmt: skip

    def listing(self, top: int | None = None) -> Listing:
        return Listing([self.view()], self.settings, self.prior, top)

    def ranking(self, top: int | None = None) -> Ranking:
        return Ranking.model_validate_json(self.listing(top).records()[0])

    def verdict(self, event: Message) -> Verdict:
        """On a message that the mailbox has taken."""
        return self._lookups.verdict(self.view(), event, message_key(event.id))

    def shelved(self) -> list[ShelvedItem]:
        """Closed and snoozed items, the latest first."""
        return self._lookups.shelved(self.view())

    def status(self) -> Status:
        items = OpenItems([self.view()], self.settings)
        return status(items, self.rules.listed(), self.network(), self.model, self.mosr.state)

    def network(self) -> Network:
        return self.graph.edges.network()

    def examples(self) -> list[Example]:
        return self._learner.examples(self.clock)

    def export(self) -> dict[str, Any]:
        """All that is kept, as plain data."""
        return {
            "status": self.status().model_dump(mode="json"),
            "ranking": self.ranking(MAX_OPEN).model_dump(mode="json"),
            "shelved": [item.model_dump(mode="json") for item in self.shelved()],
            **export.tables(self.pages, self.network(), self.model),
        }

    def adopt(self, model: Model) -> None:
        """Serve a model that was trained in this process."""
        self.models.add(model)
        self._adopt(model.version)

    def review(self, subjects: list[int] | None = None, rescore: bool = False) -> None:
        """Work out the open items afresh, under these subjects or under all."""

        def wanted(filed: Filed) -> bool:
            return self.items.is_held_by(filed.key) or (rescore and self._is_doubted(filed))

        self._review(subjects, wanted, rescore)

    def _is_doubted(self, filed: Filed) -> bool:
        """It was taken for a pitch or a fake, and is recent enough to be owed if it is neither."""
        recent = self.clock - self.settings.need_days * DAY
        return filed.category != filed.sort and filed.time > recent

    def _review(
        self, subjects: list[int] | None, wanted: Callable[[Filed], bool], rescore: bool
    ) -> None:
        for subject, thread in list(threads_of(self.conversations, subjects, wanted)):
            for filed in thread if rescore else ():
                if filed.cues:
                    filed.score = None
                    filed.category = senders.category_of(filed, thread, self.history, self.people)
            self._settle(subject, thread, afresh=True)

    def _is_new(self, event: Event, time: float) -> bool:
        return time >= self.head.horizon and repeats.remember(self.pages, repeats.identity(event))

    def _advance(self, time: float, message: int = 0, its_time: float = 0.0) -> None:
        """`message` was dated too far ahead to believe, and now turns out to have been right."""
        if message and (found := self.conversations.find(message)):
            self.conversations.redate(*found, its_time)
            self._settle(found[0], self.conversations.thread(found[0], found[1].thread))
        ended = self._clock.advance(time, self.people.zone)
        if ended is not None:
            self._upkeep.expire()
            if self.settings.ranker == "mosr":
                self.mosr.end_day(ended)

    def _take(self, event: Event, time: float, mail: Mail | None) -> None:
        match event:
            case Message():
                mail = mail or read_all([event])[0]
                assert mail is not None
                self._take_mail(mail, time)
            case Action():
                # A snooze is as long as it says, even if its own time was not believed.
                lasts = (
                    event.until - event.time if event.until and event.action == "snoozed" else None
                )
                until = 0.0 if lasts is None else time + lasts.total_seconds()
                self._mark(message_key(event.id), Mark(time, event.action, until, event.kind))
                self.history.acted(time)
            case Label():
                self._clock.took_label(self.history.activity.labels)
                self.history.acted(time, labelled=True)
                self._mark(message_key(event.id), Mark(time, "label", float(event.level)))
            case Rule():
                self.rules.set(event.sender, event.rule, time)
                self._upkeep.apply_rules()
            case Profile():
                self.people.declare(event, time)
                self.review(sorted({item.subject for item in self.items}))
            case Trained():
                if event.version != self.head.model and self.models.read(event.version):
                    self._adopt(event.version)

    def _take_mail(self, mail: Mail, time: float) -> None:
        reading, people, history = mail.reading, self.people, self.history
        own = filing.is_own(reading, people)
        if filing.is_automatic(mail, own, self.conversations):
            return
        if twin := self.conversations.find(reading.key):
            if own:  # the copy that a list or a Bcc brought back, or a claim to another's id
                return
            if twin[1].own:
                mail = Mail(msgspec.structs.replace(reading, key=reading.key ^ 2), mail.meaning)
        contact = history.contact(people.person(reading.author))
        if own and people.person(reading.author) == people.me:
            people.learn_own_name(reading.name)
        elif not (own or contact.received or reading.forged or reading.author != reading.sender):
            self._meet(mail, contact.address)
        new = filing.draft(mail, time, own, people, correspondent=contact.sent > 0)
        new = new._replace(subject=self.conversations.place_of(new.subject, new.filed))
        late = time < self.clock - LATE
        if new.filed.role == "bounce":
            self._take_bounce(new)
        elif own:
            self._take_sent(new, late)
        else:
            self._take_received(new)
        self._clock.took_mail(late)
        self._catch_up(new.filed, late)

    def _meet(self, mail: Mail, address: str) -> None:
        reading, people = mail.reading, self.people
        if people.namesake(reading.name):
            parent = self.conversations.find(reading.ancestors[0]) if reading.ancestors else None
            private = parent and parent[1].own and parent[1].to_count + parent[1].cc_count == 1
            answering = people.person(parent[1].address) if parent and private else ""
            if people.meet(address, reading.name, "" if reading.list_id else answering):
                self._upkeep.apply_rules()

    def _take_received(self, new: Draft) -> None:
        filed, people = new.filed, self.people
        author = people.person(filed.address)
        contact = self._learner.received(filed, author, new.tokens)
        changed = self.conversations.file(new.subject, filed)
        thread = next(thread for _, thread in changed if any(m is filed for m in thread))
        filed.category = senders.category_of(filed, thread, self.history, people)
        if not filed.via and filed.category != "suspect":
            people.note_name(author, filed.name, senders.trust_in(contact, people))
        self.graph.add(author, new.recipients or [people.me], filed.time)
        self._settle_all(changed, new)
        self._upkeep.apply_contacts([contact])

    def _take_sent(self, new: Draft, late: bool) -> None:
        filed, people = new.filed, self.people
        others = [person for person in new.recipients if person != people.me]
        counted = others[: filing.RECIPIENTS_KEPT]
        if self.settings.ranker == "mosr" and not late:
            self.mosr.writing_to(counted)
        changed = self.conversations.file(new.subject, filed)
        if not late:
            self._measure(changed)
        contacts = self.history.sent(filed, counted)
        for contact in contacts:
            if contact.sent == 1:
                people.note_name(contact.address, contact.name, trust=2)
        if others:
            self.graph.add(people.me, others, filed.time)
        self._settle_all(changed, new)
        self._upkeep.apply_contacts(contacts)
        if any(contact.pitched and contact.sent == 1 for contact in contacts):
            self._review(None, self._is_doubted, rescore=True)  # it may be owed after all
        if filed.is_forward and (passed_on := self.conversations.forwarded(new.subject, filed)):
            self._mark(passed_on, Mark(filed.time, "forwarded"))

    def _take_bounce(self, new: Draft) -> None:
        """Only that of the user's own message is listed: others are a forger's backscatter."""
        filed, person = new.filed, self.people.person(new.filed.address)
        wrote = self.history.contact(person).wrote
        if not self.conversations.find(filed.parent):
            filed.certain = any(0 <= filed.time - time <= BOUNCE_WITHIN for time in wrote)
        file = self.conversations.file if filed.certain else self.conversations.file_bounce
        self._settle_all(file(new.subject, filed), new)

    def _measure(self, changed: list[tuple[int, Thread]]) -> None:
        """Call when a sent message is filed, and before it has closed anything."""
        for _, thread in changed:
            account = account_of(thread, self.people, self.settings)
            for filed in reversed(thread):
                key = item_key(filed.key, False)
                if key in self.items and filed.key in account.settled and not filed.own:
                    return quality.measure(self.pages, self.listing(), key)

    def _mark(self, key: int, mark: Mark) -> None:
        conversations = self.conversations
        found = conversations.find(key) or conversations.find(key, self.items.subject_of(key))
        if found is None:
            conversations.hold_mark(key, mark)
        else:
            conversations.mark(*found, mark)
            self._settle(found[0], conversations.thread(found[0], found[1].thread))

    def _settle_all(self, changed: list[tuple[int, Thread]], new: Draft) -> None:
        contact = key_of(self.people.person(new.filed.address))
        if met := deliveries.delivered(new.filed, contact, self.items, self.conversations):
            changed = changed + self.conversations.file_as_answer(*met, new.filed)
        for subject, thread in changed:
            self._settle(subject, thread, new)
        for subject in dict.fromkeys(subject for subject, _ in changed):
            self.conversations.trim(subject)

    def _settle(
        self, subject: int, thread: Thread, new: Draft | None = None, afresh: bool = False
    ) -> None:
        """File, learn and list: what a conversation now owes, teaches and shows."""
        account = account_of(thread, self.people, self.settings)
        revised = self._learner.review(thread, account)
        self._upkeep.update(subject, thread, account, new, afresh)
        self.conversations.save(subject)
        if revised:
            self._clock.took_lesson()
            self._upkeep.apply_contacts(revised)

    def _catch_up(self, filed: Filed, late: bool) -> None:
        """Score again what was scored before its history came. It grows rarer as history grows."""
        activity, waiting = self.history.activity, self.head.late
        if waiting and (
            waiting * RESCORE_SHARE >= activity.received + activity.sent
            or (not late and waiting >= RESCORE_SHARE)
        ):
            self._clock.rescored()
            self.review(rescore=True)
        elif late:
            contact = self.history.contact(self.history.author(filed))
            messages = contact.received + contact.sent
            if messages < 8 or messages.bit_count() == 1:
                self.review(
                    self._upkeep.subjects_with(key_of(contact.address), filed.time), rescore=True
                )

    def _adopt(self, version: int) -> None:
        self.models.retire_before(version)
        self._clock.took_model(version)
        if self.history.activity.labels or self.settings.uses_papers:
            self._upkeep.apply_model()
