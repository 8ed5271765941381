"""Which addresses are one person, and which are the user."""

from functools import lru_cache
from zoneinfo import ZoneInfo

from ..contract.events import Profile
from ..mail.addresses import canonical, domain_of, organisation_of, plain
from ..mail.words import digest, words_of
from ..meaning.lookalikes import resembles
from ..tables.pages import Pages
from ..tables.rows import Namesake, Owner
from ..tables.table import Layout, Single, Table

OWNER = Single("owner", Owner)
JOB_LEVELS = Single("levels", dict[str, int], dict)
NAMES = Layout("name", Namesake, 32, 128, lambda namesake: namesake.trust)
MAX_MERGED = 2_000


@lru_cache(1 << 14)
def key_of(person: str) -> int:
    """A short hash, to find a person among a message's recipients or a table's rows."""
    return digest(person) >> 23


@lru_cache(1 << 12)
def name_words(name: str) -> tuple[str, ...]:
    return tuple(word for word in words_of(name) if len(word) > 1 and word.isalpha())


def name_key(name: str) -> int:
    """Alike for a full name's words in any order, and 0 for less than a full name."""
    words = name_words(name)
    return digest(" ".join(sorted(words))) if len(words) > 1 else 0


class People:
    """The user's view of who is who.

    A display name is the sender's own claim, so it merges two addresses only with further proof.
    """

    def __init__(self, user: str, pages: Pages) -> None:
        self.me = canonical(user)
        self._pages, self._names = pages, Table(NAMES, pages)
        self.owner = OWNER.get(pages)
        self._read()

    def _read(self) -> None:
        owner = self.owner
        self.zone = ZoneInfo(owner.timezone) if owner.timezone else None
        own = dict.fromkeys([self.me, *owner.aliases], self.me)
        self._main = owner.merged | owner.same_person | own
        self.domains = owner.domains or ([domain_of(self.me)] if organisation_of(self.me) else [])
        self._organisation = tuple(f".{domain}" for domain in self.domains)
        local_parts = [a.rpartition("@")[0] for a in [self.me, *owner.aliases[:20]]]
        self.surname = "".join(name_words(local_parts[0])[-1:])
        self.names = frozenset([*name_words(" ".join(local_parts)), *owner.names])

    def declare(self, profile: Profile, time: float) -> None:
        """Take the profile's fields. A late profile only fills those that are still empty."""
        owner = self.owner
        newest = time >= owner.time
        given = {
            "aliases": profile.aliases and [canonical(a) for a in profile.aliases],
            "domains": profile.domains and [d.strip().lstrip("@").lower() for d in profile.domains],
            "timezone": profile.timezone,
            "same_person": profile.same_person
            and {canonical(a): canonical(b) for a, b in profile.same_person.items()},
        }
        for name, value in given.items():
            if value is not None and (newest or not getattr(owner, name)):
                setattr(owner, name, value)
        if profile.job_levels is not None and (newest or not JOB_LEVELS.get(self._pages)):
            levels = {canonical(a): level for a, level in profile.job_levels.items()}
            JOB_LEVELS.put(self._pages, levels)
        owner.time = max(owner.time, time)
        self._save()

    def learn_own_name(self, display_name: str) -> None:
        new = [word for word in name_words(display_name) if word not in self.names]
        if new and len(self.owner.names) < 8:
            self.owner.names = [*self.owner.names, *new[:4]]
            self._save()

    def _save(self) -> None:
        OWNER.put(self._pages, self.owner)
        self._read()

    def person(self, address: str) -> str:
        address = canonical(address)
        return self._main.get(address, address)

    def persons(self, addresses: list[str]) -> list[str]:
        main = self._main
        found = [main.get(address, address) for address in map(canonical, addresses)]
        return found if len(found) < 2 else list(dict.fromkeys(found))

    def addresses(self, person: str) -> list[str]:
        """The person's main address, and then their others."""
        return [person, *(other for other, main in self._main.items() if main == person)]

    def shown(self, address: str) -> str:
        """The address as it was written, or the person's main one."""
        return self._main.get(canonical(address)) or plain(address)

    def is_insider(self, address: str) -> bool:
        return f".{domain_of(address)}".endswith(self._organisation)

    def job_level(self, person: str) -> int | None:
        levels = JOB_LEVELS.get(self._pages)
        if person != self.me:
            return levels.get(person)
        return next((levels[a] for a in [person, *self.owner.aliases] if a in levels), None)

    def namesake(self, name: str) -> Namesake | None:
        """The best known person of this full name."""
        key = name_key(name)
        return self._names.get(key) if key else None

    def note_name(self, person: str, name: str, trust: int) -> None:
        key = name_key(name)
        if key and ((known := self._names.get(key)) is None or trust > known.trust):
            self._names.put(key, Namesake(person, trust))

    def meet(self, address: str, name: str, answering: str) -> bool:
        """Merge the sender of a first message with a known person, given proof, and say so.

        `answering` is whom the user wrote to, alone, in the message that this one answers.
        """
        namesake, merged = self.namesake(name), self.owner.merged
        if namesake is None or (main := self.person(namesake.address)) in (address, self.me):
            return False
        answers_for_them = main == answering and not self.imitates(address, main)
        if not answers_for_them and not all(self._spells(one, name) for one in (address, main)):
            return False
        self.owner.merged = dict([*merged.items(), (address, main)][-MAX_MERGED:])
        self._save()
        return True

    def imitates(self, address: str, *real: str) -> bool:
        """Whether its domain is spelled to pass for one of theirs, or for the user's."""
        own = (f"@{domain}" for domain in self.domains[:20])
        return any(resembles(address, other) for other in (*real, *own))

    def _spells(self, address: str, name: str) -> bool:
        """It is the organisation's, which a stranger cannot get, and is like `jsmith`."""
        words = name_words(name)
        rest = letters = "".join(words_of(address.rpartition("@")[0]))
        for word in sorted(words, key=len, reverse=True):
            rest = rest.replace(word, "", 1)
        spelled = rest != letters and len(rest) < len(words) and set(rest) <= {w[0] for w in words}
        return spelled and self.is_insider(address)
