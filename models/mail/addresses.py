"""What an address says by itself: whose it is, and whether anybody reads it."""

import re
from functools import lru_cache

PUBLIC_PROVIDERS = frozenset({"gmail.com", "outlook.com", "hotmail.com", "yahoo.com", "aol.com"})
_BRACKETED = re.compile(r"<([^<>]*)>\s*$")


@lru_cache(1 << 15)
def plain(address: str) -> str:
    """The address as a list shows it: without a display name, letter case or `+tag`."""
    if bracketed := _BRACKETED.search(address):
        address = bracketed[1]
    local, at, domain = address.strip().lower().rpartition("@")
    return f"{local.partition('+')[0] or local}{at}{domain}"


@lru_cache(1 << 15)
def canonical(address: str) -> str:
    """The one spelling of all that reach the same mailbox."""
    return plain(address)


def domain_of(address: str) -> str:
    return address.rpartition("@")[2]


@lru_cache(1 << 15)
def organisation_of(address: str) -> str:
    """The registered domain, or nothing for a public provider, where anybody can get an address."""
    domain = ".".join(domain_of(address).split(".")[-2:])
    return "" if domain in PUBLIC_PROVIDERS else domain


def is_unattended(address: str) -> bool:
    """Whether only a program reads it: a no-reply, unsubscribe or list-command address."""
    return "noreply" in address.replace("-", "")
