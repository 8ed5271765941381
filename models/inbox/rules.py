"""VIPs and muted senders. A rule filters items, and never changes them."""

from ..mail.addresses import canonical, domain_of
from ..tables.pages import Pages
from ..tables.table import Single
from .people import People

RULES = Single("rules", dict[str, tuple[str, float]], dict)
MAX_RULES = 10_000


class Rules:
    """Each is kept under the address that it named, so that it outlives any merging."""

    def __init__(self, pages: Pages, people: People) -> None:
        self._pages, self._people = pages, people
        self._rules = RULES.get(pages)

    def set(self, sender: str, rule: str, time: float) -> None:
        """The latest rule for any of a person's addresses replaces those for the others."""
        rules, named = self._rules, canonical(sender)
        others = [a for a in self._people.addresses(self._people.person(named)) if a in rules]
        if all(time >= rules[address][1] for address in others):
            for address in others:
                del rules[address]
            rules[named] = rule, time
            if len(rules) > MAX_RULES:
                del rules[min(rules, key=lambda address: rules[address][0] != "none")]
            RULES.put(self._pages, rules)

    def of(self, address: str) -> str:
        """`vip`, `mute` or `none`. An address overrides its domain, and a subdomain its parent."""
        rules = self._rules
        if not rules:
            return "none"
        addresses = self._people.addresses(self._people.person(address))
        own = [rules[one] for one in addresses if one in rules]
        if own and (rule := max(own, key=lambda rule: rule[1])[0]) != "none":
            return rule
        for one in dict.fromkeys([address, *addresses]):
            labels = domain_of(one).split(".")[-10:]
            for start in range(len(labels)):
                rule, _ = rules.get(f"@{'.'.join(labels[start:])}", ("none", 0.0))
                if rule != "none":
                    return rule
        return "none"

    def listed(self) -> dict[str, str]:
        return {sender: rule for sender, (rule, _) in self._rules.items() if rule != "none"}
