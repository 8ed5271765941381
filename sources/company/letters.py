"""The invented company's people, and what they write."""

from dataclasses import dataclass, field

from .text import FIRST_NAMES, LAST_NAMES

DOMAIN = "corp.example"
GENERATED = {"Auto-Submitted": "auto-generated"}


@dataclass(frozen=True)
class Person:
    name: str
    address: str


@dataclass(frozen=True)
class Letter:
    kind: str
    sender: Person
    to: tuple[Person, ...]
    subject: str
    body: str
    chance: float = 0.0
    """That its first recipient answers."""
    references: tuple[str, ...] = ()
    headers: dict[str, str] = field(default_factory=dict)


def person_at(number: int, domain: str) -> Person:
    lap, place = divmod(number, len(FIRST_NAMES))
    first = FIRST_NAMES[place]
    name = f"{first} {LAST_NAMES[number % len(LAST_NAMES)]}"
    return Person(name, f"{first.lower()}{lap or ''}@{domain}")
