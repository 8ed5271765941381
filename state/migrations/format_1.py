"""From format 1 to the present one."""

import logging
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from msgspec import msgpack

from ...models.graph.edges import DAY_BITS, DAY_MASK, ID_BITS, ID_MASK, PackedEdges
from ...models.graph.personal import PACKED
from ...models.graph.structure import degrees
from ...models.inbox import repeats
from ...models.inbox.clock import HEAD
from ...models.inbox.people import JOB_LEVELS, NAMES, OWNER
from ...models.inbox.rules import RULES
from ...models.learning.pep.directory import Table as Directory
from ...models.learning.pep.directory import contact_keys
from ...models.learning.pep.model import Model
from ...models.mail.addresses import canonical
from ...models.mailbox import Mailbox
from ...models.rankers.mosr.recommender import EXPERTS
from ...models.rankers.quality import QUALITY
from ...models.settings import Settings
from ...models.tables import rows
from ...models.tables.pages import Pages
from ...models.tables.table import Table
from . import format_1_rows as old
from .format_1_history import migrate_history
from .format_1_mail import migrate_mail

log = logging.getLogger(__name__)


def migrate(
    user: str, patches: Sequence[bytes], model: bytes | None, settings: Settings
) -> dict[str, bytes]:
    """The user's pages, or none if what is stored is damaged."""
    try:
        tables, pages = old.Tables(patches), Pages()
        _counters(tables, pages)
        _people(tables, pages)
        _graph(tables, pages, canonical(user))
        migrate_history(tables, pages)
        box = Mailbox(user, settings, pages)
        _model(box, model)
        migrate_mail(tables, box)
    except Exception as error:
        log.error("state is damaged", extra={"user": user, "error": type(error).__name__})
        return {}
    return pages.changes()


def _counters(tables: old.Tables, pages: Pages) -> None:
    shared = rows.Head.__struct_fields__[: rows.Head.__struct_fields__.index("model")]
    HEAD.put(pages, rows.Head(**{name: getattr(tables.head, name) for name in shared}))
    for identity in tables.rows("seen"):
        repeats.remember(pages, identity)
    for quality in tables.rows("quality", rows.Quality).values():
        QUALITY.put(pages, quality)
    experts = rows.Experts(tables.rows("expert_weights"), written=[*tables.rows("written")])
    for people, ranks in tables.rows("forecast").values():
        experts.people, experts.ranks = people, ranks
    EXPERTS.put(pages, experts)


def _people(tables: old.Tables, pages: Pages) -> None:
    """Addresses are spelled as they now are: Gmail's have lost their dots."""

    def respelled(pairs: dict[str, str]) -> dict[str, str]:
        return {canonical(one): canonical(other) for one, other in pairs.items()}

    owner = rows.Owner()
    for was in tables.rows("owner", old.Owner).values():
        aliases = [*map(canonical, was.aliases)]
        owner = rows.Owner(
            aliases, was.domains, was.timezone, respelled(was.same_person), was.names, was.time
        )
        JOB_LEVELS.put(pages, {canonical(a): level for a, level in was.job_levels.items()})
    owner.merged = respelled(tables.rows("merged"))
    OWNER.put(pages, owner)
    by_time = sorted(tables.rows("rules").items(), key=lambda pair: pair[1][1])
    RULES.put(pages, {canonical(sender): tuple(rule) for sender, rule in by_time})
    names, contacts = Table(NAMES, pages), tables.rows("contacts", old.Contact)
    for key, address in tables.rows("named").items():
        trust = 2 * (address in contacts and contacts[address].sent > 0)
        names.put(key, rows.Namesake(canonical(address), trust), bounded=False)


def _graph(tables: old.Tables, pages: Pages, me: str) -> None:
    ids = {me: 0}
    nodes = sorted((node[0], address) for address, node in tables.rows("nodes").items())
    number = {node: ids.setdefault(canonical(address), len(ids)) for node, address in nodes}
    edges: dict[int, list[int]] = defaultdict(list)
    for key, value in tables.rows("edges").items():
        source, target = number[key >> ID_BITS], number[key & ID_MASK]
        if source != target:
            edges[source << ID_BITS | target].append(value)
    values = [
        sum(v >> DAY_BITS for v in each) << DAY_BITS | max(v & DAY_MASK for v in each)
        for each in edges.values()
    ]
    PACKED.put(
        pages,
        PackedEdges([*ids], np.array([*edges], "<i8").tobytes(), np.array(values, "<i8").tobytes()),
    )


def _model(box: Mailbox, data: bytes | None) -> None:
    """The degrees, which were read from the graph, now go with the model."""
    try:
        model = msgpack.decode(old.decompress(data or b""), type=Model)
    except Exception:  # as ever, ranking goes on without it and the next training replaces it
        return
    network, directory = box.network(), Directory.unpack(model.directory)
    found = np.zeros((len(directory.keys) + 1, 2), "<f2")
    found[directory.rows(contact_keys(network.addresses))] = np.column_stack(degrees(network))
    found[-1] = 0
    model.directory.degrees = found.tobytes()
    box.adopt(model)
