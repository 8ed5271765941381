"""The health of a deployment, as seen from outside its processes."""

import asyncio
from dataclasses import dataclass, field

from redis.exceptions import ResponseError

from ..models.contract.status import Status
from ..models.settings import Settings
from ..state.errors import ServiceError
from ..state.redis.checkpoints import Checkpoints
from ..state.redis.client import REDIS_ERRORS, Client, describe
from ..state.redis.servers import address
from ..state.redis.store import RedisStore
from .connection import Connection
from .kafka import layout, topics


@dataclass
class Report:
    kafka: str | None = None
    redis: str | None = None
    """Each is an address, if that server answered."""
    partitions: int | None = None
    workers: int | None = None
    lag: int | None = None
    trainers: int | None = None
    trainer_lag: int | None = None
    dead_letters: int | None = None
    users: int | None = None
    user: Status | None = None
    missing: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)


async def inspect(connection: Connection, settings: Settings, user: str | None) -> Report:
    """One server's failure is reported, and the other is still asked."""
    report = Report()
    unread: dict[int, range] = {}
    committed: dict[int, int] = {}
    try:
        if connection.broker:
            committed, unread = await asyncio.to_thread(_kafka, connection, report)
        else:
            report.missing.append("No broker is set, so only embedded runs write here.")
    except ServiceError as error:
        report.errors.append(str(error))
    try:
        await _redis(connection, settings, user, committed, unread, report)
    except ServiceError as error:
        report.errors.append(str(error))
    except REDIS_ERRORS as error:
        report.errors.append(f"Redis stopped answering ({describe(error)})")
    return report


def _kafka(connection: Connection, report: Report) -> tuple[dict[int, int], dict[int, range]]:
    """Returns the workers' committed offsets, and those that they have yet to commit."""
    with topics.admin(connection) as client:
        report.kafka = connection.broker
        if layout.wanted(connection).keys() - set(client.list_topics()):
            report.missing.append("No topics yet: `inboxrank worker` creates them.")
            return {}, {}

        def lag(topic: str, group: str) -> int:
            return sum(map(len, topics.unread(client, topic, group).values()))

        report.partitions = len(topics.partitions(client, connection.events_topic))
        unread = topics.unread(client, connection.events_topic, connection.worker_group)
        report.lag = sum(map(len, unread.values()))
        report.trainer_lag = lag(connection.windows_topic, connection.trainer_group)
        report.dead_letters = lag(connection.dead_topic, connection.resend_group)
        report.workers = topics.members(client, connection.worker_group)
        report.trainers = topics.members(client, connection.trainer_group)
        if not report.workers:
            report.missing.append("No worker is running, so lists do not change.")
        if not report.trainers:
            report.missing.append("No trainer is running, so models do not change.")
        actual = topics.settings(client, layout.wanted(connection))
        report.missing += layout.shortfalls(connection, actual)
        offsets = topics.committed(client, connection.worker_group)
        return (
            {named.partition: offset for named, offset in offsets.items()},
            {named.partition: span for named, span in unread.items()},
        )


async def _redis(
    connection: Connection,
    settings: Settings,
    user: str | None,
    committed: dict[int, int],
    unread: dict[int, range],
    report: Report,
) -> None:
    store = await RedisStore.open(connection.redis, connection.prefix)
    try:
        report.redis = address(connection.redis or "")
        report.redis += " (cluster)" if store.client.clustered else ""
        report.missing += await _redis_risks(store.client)
        saved = await Checkpoints(store.client, store.prefix).read(list(committed | unread))
        if report.lag:
            # No offset is committed for a transaction's marker, but the checkpoint passes it.
            report.lag -= sum(
                saved[number].offset - span.start
                for number, span in unread.items()
                if span.start < saved[number].offset <= span.stop
            )
        if behind := sum(max(0, at - saved[number].offset) for number, at in committed.items()):
            report.missing.append(f"Redis lacks {behind:,} events, which a worker will read again.")
        if user is None:
            report.users = len(await store.users())
        elif box := await store.load(user, settings):
            report.user = box.status()
        else:
            report.errors.append(f"Nothing is known of {user}")
    finally:
        await store.close()


async def _redis_risks(client: Client) -> list[str]:
    try:
        info = await client.redis.info()
    except ResponseError:
        return ["Redis denies INFO: check yourself that it evicts nothing and keeps its data."]
    risks = []
    if info.get("maxmemory") and info.get("maxmemory_policy") != "noeviction":
        risks.append("Redis may evict state: set maxmemory-policy to noeviction.")
    if not info.get("aof_enabled"):
        risks.append("Redis has no append-only file, so a restart loses more.")
    return risks
