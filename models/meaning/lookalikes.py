"""Domains that are spelled to pass for another."""

import unicodedata
from contextlib import suppress

from rapidfuzz.distance import DamerauLevenshtein

from ..mail.addresses import domain_of, organisation_of

_ALIKE = str.maketrans("01i5аеорсух", "ollsaeopcyx", "-")
SHORTEST_NAME = 4


def resembles(address: str, real: str) -> bool:
    """Whether an address's domain is not that of `real`, but could be taken for it."""
    one, other = (organisation_of(each) or domain_of(each) for each in (address, real))
    if one == other:
        return False
    name, real_name = _skeleton(one), _skeleton(other)
    if len(real_name) < SHORTEST_NAME:
        return name == real_name
    if not organisation_of(address) and not organisation_of(real):
        return False  # a second account, at another public provider
    edits = 1 if len(real_name) < 8 else 2
    padded = organisation_of(real) and real_name in _skeleton(domain_of(address), whole=True)
    return bool(padded) or DamerauLevenshtein.distance(name, real_name, score_cutoff=edits) <= edits


def _skeleton(domain: str, whole: bool = False) -> str:
    """The registered name as the eye takes it, without accents, hyphens or look-alike letters."""
    with suppress(UnicodeError):
        domain = domain.encode("ascii").decode("idna")
    letters = unicodedata.normalize("NFKD", domain if whole else domain.partition(".")[0])
    bare = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return bare.translate(_ALIKE).replace("rn", "m").replace("vv", "w")
