"""Which addresses are one person, and which are the user."""

import re
from zoneinfo import ZoneInfo

from ..contract.events import Profile
from ..mail.text import digest, words_of
from ..memo import memoised
from ..tables.memory import ONLY, Memory
from ..tables.rows import Owner

PUBLIC_PROVIDERS = frozenset(
    """gmail googlemail outlook hotmail live msn yahoo ymail aol icloud me mac proton protonmail pm
    gmx web mail fastmail zoho yandex qq 163 126 naver posteo mailbox tutanota tuta hey comcast att
    verizon orange free t-online""".split()  # noqa: SIM905
)
_BRACKETED = re.compile(r"<([^<>]*)>\s*$")


@memoised
def canonical(address: str) -> str:
    """The address without a display name, letter case or `+tag`."""
    if bracketed := _BRACKETED.search(address):
        address = bracketed[1]
    local, at, domain = address.strip().lower().rpartition("@")
    return f"{local.partition('+')[0] or local}{at}{domain}"


def domain_of(address: str) -> str:
    return address.rpartition("@")[2]


def name_words(name: str) -> list[str]:
    return [word for word in words_of(name) if len(word) > 1 and word.isalpha()]


class People:
    """The user's view of who is who.

    A display name is the sender's own claim, so it merges two addresses only with further proof.
    """

    def __init__(self, user: str, memory: Memory) -> None:
        self.me = canonical(user)
        self._memory = memory
        self._read(memory.owner.get(ONLY) or Owner())

    def _read(self, owner: Owner) -> None:
        self.owner = owner
        self.zone = ZoneInfo(owner.timezone) if owner.timezone else None
        self._declared = owner.same_person | dict.fromkeys([self.me, *owner.aliases], self.me)
        own = domain_of(self.me)
        implied = [] if own.partition(".")[0] in PUBLIC_PROVIDERS else [own]
        self._organisation = tuple(f".{domain}" for domain in owner.domains or implied)
        local_parts = " ".join(a.rpartition("@")[0] for a in [self.me, *owner.aliases[:20]])
        self.surname = "".join(name_words(self.me.rpartition("@")[0])[-1:])
        self.names = frozenset(name_words(local_parts) + owner.names)

    def declare(self, profile: Profile, time: float) -> None:
        """Take the profile's fields. A late profile only fills those that are still empty."""
        owner = self.owner
        given = {
            "aliases": profile.aliases and [canonical(a) for a in profile.aliases],
            "domains": profile.domains and [d.strip().lstrip("@").lower() for d in profile.domains],
            "timezone": profile.timezone,
            "job_levels": profile.job_levels
            and {canonical(a): level for a, level in profile.job_levels.items()},
            "same_person": profile.same_person
            and {canonical(a): canonical(b) for a, b in profile.same_person.items()},
        }
        for name, value in given.items():
            if value is not None and (time >= owner.time or not getattr(owner, name)):
                setattr(owner, name, value)
        owner.time = max(owner.time, time)
        self._save()

    def learn_own_name(self, display_name: str) -> None:
        new = [word for word in name_words(display_name) if word not in self.names]
        if new and len(self.owner.names) < 8:
            self.owner.names += new[:4]
            self._save()

    def _save(self) -> None:
        self._memory.owner.put(ONLY, self.owner)
        self._read(self.owner)

    def person(self, address: str) -> str:
        address = canonical(address)
        return self._declared.get(address) or self._memory.merged.get(address, address)

    def persons(self, addresses: list[str]) -> list[str]:
        declared, merged = self._declared, self._memory.merged
        found = [declared.get(a) or merged.get(a, a) for a in map(canonical, addresses) if a]
        return found if len(found) < 2 else list(dict.fromkeys(found))

    def is_insider(self, address: str) -> bool:
        return f".{domain_of(address)}".endswith(self._organisation)

    def job_level(self, person: str) -> int | None:
        levels = self.owner.job_levels
        if person != self.me:
            return levels.get(person)
        return next((levels[a] for a in [person, *self.owner.aliases] if a in levels), None)

    def meet(self, address: str, display_name: str, answering: str) -> str:
        """The person behind a sender's first message, merged with a known one given proof.

        `answering` is whom the user wrote to, alone, in the message that this one answers.
        """
        name = sorted(name_words(display_name))
        if len(name) < 2:
            return address
        key = digest(" ".join(name))
        namesake = self._memory.named.get(key)
        if namesake is None:
            self._memory.named.put(key, address)
        elif namesake != address and (
            namesake == answering or self._same_colleague(address, namesake, name)
        ):
            self._memory.merged.put(address, namesake)
            return namesake
        return address

    def _same_colleague(self, one: str, other: str, name: list[str]) -> bool:
        """Both are the organisation's, which a stranger cannot get, and both spell the name."""
        return all(self.is_insider(a) and _spells(a, name) for a in (one, other))


def _spells(address: str, name: list[str]) -> bool:
    """Whether the local part is words of the name and their initials: `jsmith`, `smith.john`."""
    rest = letters = "".join(words_of(address.rpartition("@")[0]))
    for word in sorted(name, key=len, reverse=True):
        rest = rest.replace(word, "", 1)
    return rest != letters and len(rest) < len(name) and set(rest) <= {word[0] for word in name}
