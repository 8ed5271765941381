"""An invented company's mail, for the demo, tests and load. No quality figure comes from it."""

import heapq
import itertools
import random
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import Any

from ...models.contract.events import Event
from ...models.mail.decoding import validate
from . import scenes
from .letters import DOMAIN, GENERATED, Letter, Person, person_at
from .text import ANSWERS, BLANKS, CLIENTS, DELIVERIES, PROMISES, QUESTIONS_BACK, WORDING

END = datetime(2025, 3, 13, 16, tzinfo=UTC)
"""A Thursday afternoon, so that the last lists are those of a working day."""
TEAM_SIZE = 6
OPENS, CLOSES = 8, 18

# For each kind of mail: how many a person gets on a working day, and the chance of an answer.
HABITS = {
    "manager": (0.7, 0.9),
    "colleague": (1.8, 0.5),
    "team": (0.25, 0.03),
    "client": (1.4, 0.5),
    "request": (0.6, 0.55),
    "newsletter": (1.0, 0.0),
    "robot": (0.6, 0.0),
    "task": (0.2, 0.0),
    "stranger": (0.3, 0.01),
}
ASKING = ("manager", "colleague", "client", "request", "task")
TIDY_HOURS = 9
"""What asks for something and gets no answer is filed after about this long."""


def company(seed: int = 0, users: int = 6, days: int = 60) -> Iterator[Event]:
    """The events of `users` mailboxes in time order. The first is ana@corp.example.

    Half way, everybody turns from one client and one colleague to another. Ana's last week
    holds one of each kind of item.
    """
    return _Company(seed, users, days).events()


class _Company:
    def __init__(self, seed: int, users: int, days: int) -> None:
        self.random = random.Random(seed)
        teams = max(2, -(-users // TEAM_SIZE))
        self.staff = [person_at(number, DOMAIN) for number in range(teams * TEAM_SIZE)]
        self.users = {person.address for person in self.staff[:users]}
        self.start = END.replace(hour=0) - timedelta(days=days - 1)
        self.half_way = self.start + (END - self.start) / 2
        self.serial = itertools.count(1)
        self.ids = (f"<{seed}.{number}@{DOMAIN}>" for number in itertools.count(1))
        self.scene_ids: dict[str, str] = {}
        self.agenda: list[tuple[datetime, int, Letter | dict[str, Any]]] = []

    def events(self) -> Iterator[Event]:
        for number, person in enumerate(self.staff[: len(self.users)]):
            team = self._team(number)
            levels = {member.address: 2 if member is team[1] else 4 for member in team}
            profile = {"type": "profile", "domains": [DOMAIN], "job_levels": levels}
            yield validate({**profile, "user": person.address, "time": self.start})
        for time, letter in scenes.scenes():
            if time > self.start:
                self._plan(time, letter)
        day = self.start
        while day < END:
            if day.weekday() < 5:
                self._plan_day(day)
            day += timedelta(days=1)
            while self.agenda and self.agenda[0][0] < min(day, END):
                time, _, entry = heapq.heappop(self.agenda)
                for fields in self._deliver(entry, time) if isinstance(entry, Letter) else [entry]:
                    yield validate({**fields, "time": time})

    def _team(self, number: int) -> list[Person]:
        """The second member is the team's manager."""
        first = (number - number % TEAM_SIZE) % len(self.staff)
        return self.staff[first : first + TEAM_SIZE]

    def _plan(self, time: datetime, entry: Letter | dict[str, Any]) -> None:
        heapq.heappush(self.agenda, (time, next(self.serial), entry))

    def _plan_day(self, day: datetime) -> None:
        for number in range(len(self.staff)):
            for kind, (rate, _) in HABITS.items():
                hour = OPENS
                while (hour := hour + self.random.expovariate(rate / (CLOSES - OPENS))) < CLOSES:
                    time = day + timedelta(seconds=int(hour * 3_600))
                    self._plan(time, self._compose(kind, number, time))

    def _compose(self, kind: str, number: int, time: datetime) -> Letter:
        person, team = self.staff[number], self._team(number)
        others = [member for member in team if member is not person]
        favourite = int(time >= self.half_way)
        sender, to, chance, headers = person, [person], HABITS[kind][1], {}
        if kind == "manager":
            sender = team[1] if person is not team[1] else self._team(number - TEAM_SIZE)[1]
        elif kind == "colleague":
            sender = self.random.choice([*others, self.staff[number - TEAM_SIZE]])
            chance = 0.9 if sender is others[-1 - favourite] else 0.4
        elif kind == "team":
            to = others
        elif kind in ("client", "request"):
            which = self.random.randrange(3)
            client = person_at(
                7 + 3 * number + which, f"{CLIENTS[(number + which) % len(CLIENTS)]}.example"
            )
            if kind == "request":
                to = [client]
            else:
                sender, chance = client, 0.9 if which == favourite else 0.15
        elif kind == "newsletter":
            title = self.random.choice(("Workweek", "Ledger", "Toolbox"))
            domain = f"{title.lower()}.example"
            sender = Person(f"The {title}", f"news@{domain}")
            headers = {
                "List-Id": f"<news.{domain}>",
                "List-Unsubscribe": f"<https://{domain}/leave>",
                "Precedence": "bulk",
            }
        elif kind in ("robot", "task"):
            sender, headers = Person("Tracker", f"no-reply@tracker.{DOMAIN}"), GENERATED
        else:
            sender = person_at(self.random.randrange(500), "growthly.example")
        subject, body = self._fill(*self.random.choice(WORDING[kind]))
        return Letter(kind, sender, tuple(to), subject, body, chance, headers=headers)

    def _fill(self, *texts: str) -> list[str]:
        words = {blank: self.random.choice(choices) for blank, choices in BLANKS.items()}
        return [text.format_map(words) for text in texts]

    def _deliver(self, letter: Letter, time: datetime) -> Iterator[dict[str, Any]]:
        id_, first = next(self.ids), letter.to[0]
        if letter.kind == scenes.KIND:
            start = self.scene_ids.setdefault(letter.subject.removeprefix("Re: "), id_)
            letter = replace(letter, references=() if start == id_ else (start,))
        personal = len(letter.to) == 1 and not letter.headers
        greeting = f"Hi {first.name.split()[0]},\n\n" if personal else ""
        message = {
            "id": id_,
            "from": letter.sender.address,
            "from_name": letter.sender.name,
            "to": [first.address],
            "cc": [person.address for person in letter.to[1:]],
            "subject": letter.subject,
            "body": f"{greeting}{letter.body}\n\n{letter.sender.name}\n",
            "in_reply_to": letter.references[-1] if letter.references else None,
            "references": letter.references,
            "headers": letter.headers,
        }
        if letter.sender.address in self.users:
            yield {**message, "type": "sent", "user": letter.sender.address}
        readers = [person.address for person in letter.to if person.address in self.users]
        for user in readers:
            yield {**message, "type": "received", "user": user}
        if letter.kind != scenes.KIND:
            self._go_on(letter, id_, readers, self._later(time, 1.5))

    def _go_on(self, letter: Letter, id_: str, readers: list[str], seen: datetime) -> None:
        for user in readers:
            self._react(letter, {"user": user, "id": id_}, seen)
        if letter.kind == "promise":
            body = self.random.choice(DELIVERIES)
            kept = replace(letter, kind="answer", body=body, references=(*letter.references, id_))
            self._plan(self._later(seen, 6), kept)
        elif self.random.random() < letter.chance:
            self._plan(self._later(seen, 4), self._answer(letter, id_))
        elif letter.kind in ASKING:
            for user in sorted({letter.sender.address, *readers} & self.users):
                filed = {"user": user, "id": id_, "type": "action", "action": "archived"}
                self._plan(self._later(seen + timedelta(hours=TIDY_HOURS), TIDY_HOURS), filed)

    def _react(self, letter: Letter, about: dict[str, str], time: datetime) -> None:
        if self.random.random() < 0.15 + letter.chance:
            self._plan(time, {**about, "type": "action", "action": "opened"})
        if letter.headers and self.random.random() < 0.4:
            self._plan(time, {**about, "type": "action", "action": "archived"})
        if self.random.random() < 0.12:
            level = 1 if letter.headers else 2 + round(3 * letter.chance)
            self._plan(time, {**about, "type": "label", "level": level})

    def _answer(self, letter: Letter, id_: str) -> Letter:
        asks = len(letter.references) < 3 and self.random.random() < 0.3
        promises = not asks and letter.kind in ASKING and self.random.random() < 0.15
        wording = QUESTIONS_BACK if asks else PROMISES if promises else ANSWERS
        [body] = self._fill(self.random.choice(wording))
        return replace(
            letter,
            kind="colleague" if asks else "promise" if promises else "answer",
            sender=letter.to[0],
            to=(letter.sender,),
            subject=f"Re: {letter.subject.removeprefix('Re: ')}",
            body=body,
            chance=0.8 if asks else 0.03,
            references=(*letter.references, id_),
        )

    def _later(self, time: datetime, hours: float) -> datetime:
        """A working time, about `hours` after `time`."""
        time += timedelta(seconds=60 + int(self.random.expovariate(1 / hours) * 3_600))
        while time.weekday() >= 5 or not OPENS <= time.hour < CLOSES:
            time += timedelta(hours=2)
        return time
