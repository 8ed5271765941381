"""MOSR on one user's stream: its candidates now, and its daily lesson."""

from itertools import takewhile

from ...graph.personal import Graph
from ...inbox.people import People
from ...settings import DAY, HOUR, Settings
from ...tables.memory import ONLY, Memory
from ...tables.rows import Contact, Forecast
from . import experts
from .criteria import Candidate, frequency, insider_closeness, outsider_closeness

MAX_CANDIDATES = 1_000


class Recommender:
    def __init__(self, memory: Memory, people: People, graph: Graph, settings: Settings) -> None:
        self._memory, self._people, self._graph, self._settings = memory, people, graph, settings

    @property
    def weights(self) -> list[float]:
        """θ, one for each expert."""
        return next(reversed(self._memory.expert_weights.values()), experts.EQUAL_WEIGHTS)

    def candidates(self) -> list[Candidate]:
        """Section 5.1: whoever wrote last within t_w, or has left the user waiting for a day."""
        settings, clock = self._settings, self._memory.head.clock
        window, patience = settings.mosr_window_days * DAY, settings.follow_up_days * DAY
        recent = takewhile(
            lambda row: clock - row[1].touched <= window, reversed(self._memory.contacts.items())
        )
        chosen: list[tuple[float, str, bool, Contact]] = []
        for person, contact in recent:
            follow_up = not contact.unreturned
            age = clock - (contact.last_sent if follow_up else contact.last_received)
            if follow_up * patience <= age <= window:
                chosen.append((age, person, follow_up, contact))
        chosen = sorted(chosen)[:MAX_CANDIDATES]
        closeness = self.closeness([(person, contact) for _, person, _, contact in chosen])
        return [
            Candidate(person, follow_up, age, close, contact.conciseness)
            for (age, person, follow_up, contact), close in zip(chosen, closeness, strict=True)
        ]

    def closeness(self, contacts: list[tuple[str, Contact]]) -> list[float]:
        settings, people = self._settings, self._people
        since = self._memory.head.clock - settings.mosr_frequency_hours * HOUR
        own_level = self._level(people.me)
        by_path = settings.mosr_distance == "shortest-path"
        lengths = self._graph.distances([person for person, _ in contacts]) if by_path else []
        result: list[float] = []
        for index, (person, contact) in enumerate(contacts):
            log_gamma = frequency(
                len([time for time in contact.recent_sent if time >= since]),
                len([time for time in contact.recent_received if time >= since]),
                settings,
            )
            if people.is_insider(person):
                result.append(insider_closeness(log_gamma, own_level, self._level(person)))
            else:
                distance = lengths[index] if by_path else self._graph.two_paths(person)
                result.append(outsider_closeness(log_gamma, distance))
        return result

    def ranks(self) -> dict[str, float]:
        """Each candidate's weighted rank."""
        candidates = self.candidates()
        blended = experts.blend(experts.expert_ranks(candidates, self._settings), self.weights)
        return dict(zip((c.person for c in candidates), blended.tolist(), strict=True))

    def writing_to(self, recipients: list[str]) -> None:
        """Call before a sent message changes anything, so that the forecast cannot see it."""
        memory = self._memory
        if not memory.forecast:
            candidates = self.candidates()
            ranks = experts.expert_ranks(candidates, self._settings).tolist()
            memory.forecast.put(ONLY, Forecast([c.person for c in candidates], ranks))
        for person in recipients:
            if person not in memory.written:
                memory.written.put(person, 0)

    def end_day(self, day: int) -> None:
        """Reward the expert whose forecast came closest to whom the user wrote to."""
        memory, settings = self._memory, self._settings
        forecast = memory.forecast.drop(ONLY)
        if forecast is None:
            return
        truth = list(memory.written)
        for person in truth:
            memory.written.drop(person)
        if set(truth).isdisjoint(forecast.people):
            return
        losses = [
            experts.loss(dict(zip(forecast.people, ranks, strict=True)), truth, settings.mosr_delta)
            for ranks in forecast.ranks
        ]
        if min(losses) < max(losses):
            weights = experts.update(self.weights, losses, settings.mosr_lambda)
            memory.expert_weights.put(day, weights)

    def _level(self, person: str) -> int:
        stage = self._people.job_level(person)
        return self._settings.mosr_unknown_level if stage is None else stage + 1
