"""All that is kept of a user, as plain data."""

from typing import Any

import msgspec

from ..graph.network import Network
from ..inbox.clock import HEAD
from ..inbox.conversations import SUBJECTS
from ..inbox.people import JOB_LEVELS, OWNER
from ..learning.history import ACTIVITY, CONTACTS, GROUPS
from ..learning.learner import EXAMPLES
from ..learning.pep.model import Model
from ..learning.wording import Wording
from ..tables.pages import Pages
from ..tables.table import Table


def tables(pages: Pages, network: Network, model: Model | None) -> dict[str, Any]:
    """Hashes and packed numbers are given as they are stored, with bytes in base64."""
    names = network.addresses
    edges = zip(
        network.source.tolist(), network.target.tolist(), network.count.tolist(), strict=True
    )
    wording = Wording(pages)
    found = {
        "clock": HEAD.get(pages),
        "profile": OWNER.get(pages),
        "job_levels": JOB_LEVELS.get(pages),
        "activity": ACTIVITY.get(pages),
        "contacts": [row for _, row in Table(CONTACTS, pages).items()],
        "messages": [filed for _, rows in Table(SUBJECTS, pages).items() for filed in rows],
        "edges": [{"from": names[a], "to": names[b], "messages": n} for a, b, n in edges],
        "kinds_of_mail": [row for _, row in Table(GROUPS, pages).items()],
        "examples": [row for _, row in Table(EXAMPLES, pages).items()],
        "hashed_words": {"seen": wording.seen.tolist(), "wanted": wording.wanted.tolist()},
        "model": model,
    }
    return msgspec.to_builtins(_named(found), str_keys=True)


def _named(value: Any) -> Any:
    """Rows are stored by position. Here their fields get their names."""
    if isinstance(value, msgspec.Struct):
        value = msgspec.structs.asdict(value)
    if isinstance(value, dict):
        return {name: _named(each) for name, each in value.items()}
    return [_named(each) for each in value] if isinstance(value, list) else value
