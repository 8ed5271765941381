"""MOSR on one user's stream: its candidates now, and its daily lesson."""

from bisect import bisect_left

from ...graph.personal import Graph
from ...inbox.people import People, key_of
from ...learning.history import History
from ...settings import DAY, HOUR, Settings
from ...tables.pages import Pages
from ...tables.rows import Contact, Experts, Head
from ...tables.table import Single
from . import experts
from .criteria import Candidate, frequency, insider_closeness, outsider_closeness

EXPERTS = Single("experts", Experts)
MAX_CANDIDATES = 1_000
DAYS_KEPT = 120


class Recommender:
    def __init__(
        self,
        pages: Pages,
        head: Head,
        people: People,
        history: History,
        graph: Graph,
        settings: Settings,
    ) -> None:
        self._pages, self._head, self._people = pages, head, people
        self._history, self._graph, self._settings = history, graph, settings

    @property
    def state(self) -> Experts:
        return EXPERTS.get(self._pages)

    @property
    def weights(self) -> list[float]:
        """θ, one for each expert."""
        return next(reversed(self.state.weights.values()), experts.EQUAL_WEIGHTS)

    def candidates(self, distance: str | None = None) -> list[Candidate]:
        """Section 5.1: whoever wrote last within t_w, or has left the user waiting for a day."""
        settings, clock = self._settings, self._head.clock
        window, wait = settings.mosr_window_days * DAY, settings.follow_up_days * DAY
        chosen: list[tuple[float, str, bool, Contact]] = []
        for contact in self._history.contacts_since(clock - window):
            follow_up = contact.wrote[-1:] > contact.heard[-1:]
            age = int(clock) - (contact.wrote if follow_up else contact.heard)[-1]
            if follow_up * wait <= age <= window:
                chosen.append((age, contact.address, follow_up, contact))
        chosen = sorted(chosen)[:MAX_CANDIDATES]
        closeness = self.closeness([contact for *_, contact in chosen], distance)
        return [
            Candidate(person, follow_up, age, close, contact.conciseness / 100)
            for (age, person, follow_up, contact), close in zip(chosen, closeness, strict=True)
        ]

    def closeness(self, contacts: list[Contact], distance: str | None = None) -> list[float]:
        settings, people, edges = self._settings, self._people, self._graph.edges
        since = self._head.clock - settings.mosr_frequency_hours * HOUR
        own_level = self._level(people.me)
        by_path = (distance or settings.mosr_distance) == "shortest-path"
        lengths = edges.distances([contact.address for contact in contacts]) if by_path else []
        result: list[float] = []
        for index, contact in enumerate(contacts):
            sent, received = (
                len(t) - bisect_left(t, since) for t in (contact.wrote, contact.heard)
            )
            log_gamma, person = frequency(sent, received, settings), contact.address
            if people.is_insider(person):
                result.append(insider_closeness(log_gamma, own_level, self._level(person)))
            else:
                steps = lengths[index] if by_path else edges.two_paths(person)
                result.append(outsider_closeness(log_gamma, steps))
        return result

    def ranks(self) -> dict[int, float]:
        """Each candidate's weighted rank, by their key."""
        candidates = self.candidates()
        blended = experts.blend(experts.expert_ranks(candidates, self._settings), self.weights)
        return dict(zip((key_of(c.person) for c in candidates), blended.tolist(), strict=True))

    def writing_to(self, recipients: list[str]) -> None:
        """Call before a sent message changes anything, so that the forecast cannot see it."""
        state = self.state
        if state.people is None:
            candidates = self.candidates()
            state.people = [candidate.person for candidate in candidates]
            state.ranks = experts.expert_ranks(candidates, self._settings).tolist()
        state.written = [*dict.fromkeys(state.written + recipients)][:MAX_CANDIDATES]
        EXPERTS.put(self._pages, state)

    def end_day(self, day: int) -> None:
        """Reward the expert whose forecast came closest to whom the user wrote to."""
        state, settings = self.state, self._settings
        if state.people is None:
            return
        weights = state.weights
        losses = [
            experts.loss(
                dict(zip(state.people, ranks, strict=True)), state.written, settings.mosr_delta
            )
            for ranks in state.ranks
        ]
        if min(losses) < max(losses):
            weights = weights | {day: experts.update(self.weights, losses, settings.mosr_lambda)}
        EXPERTS.put(self._pages, Experts(dict([*weights.items()][-DAYS_KEPT:])))

    def _level(self, person: str) -> int:
        stage = self._people.job_level(person)
        return self._settings.mosr_unknown_level if stage is None else stage + 1
