"""The settings that each topic is given, and what is lost where a broker refuses one."""

from collections.abc import Iterator, Mapping
from itertools import product

from ..connection import MAX_RECORD_BYTES, Connection

Config = dict[str, str]
DAY_MS = 86_400_000
DEAD_RECORD_BYTES = MAX_RECORD_BYTES + 100_000
"""A dead letter is an event plus headers."""
HOSTED_LIMITS = (20 * 2**20, 20_000_000, 8 * 2**20, 2 * 2**20)
"""What managed services allow. Below the last, the broker's default applies."""
SIZE, POLICY, TIMESTAMPS = "max.message.bytes", "cleanup.policy", "message.timestamp.type"
# Kafka compacts closed segments only, so these two bound how long a forgotten list lingers.
DAILY = {"segment.ms": str(DAY_MS), "max.compaction.lag.ms": str(DAY_MS)}


def wanted(connection: Connection) -> dict[str, Config]:
    """The topics that every deployment needs."""
    compacted = {POLICY: "compact", **DAILY}
    return {
        # The worker takes a record's timestamp for wall time, so no producer may choose it.
        connection.events_topic: {SIZE: str(MAX_RECORD_BYTES), TIMESTAMPS: "LogAppendTime"},
        connection.rankings_topic: {SIZE: str(MAX_RECORD_BYTES), **compacted},
        connection.dead_topic: {SIZE: str(DEAD_RECORD_BYTES)},
        connection.windows_topic: compacted,
    }


def fallbacks(config: Config) -> Iterator[Config]:
    """The config and each lesser one, such that the first a broker takes gives up the least."""

    def choices(name: str) -> list[str | None]:
        smaller = map(str, HOSTED_LIMITS) if name == SIZE else ()
        return [config[name]] if name == POLICY else [config[name], *smaller, None]

    for values in product(*map(choices, config)):
        yield {name: value for name, value in zip(config, values, strict=True) if value}


def shortfalls(connection: Connection, actual: Mapping[str, Config]) -> Iterator[str]:
    """A sentence for each promise that the topics, as they are, do not keep."""
    events, lists = connection.events_topic, connection.rankings_topic
    if unknown := [topic for topic in wanted(connection) if not actual.get(topic)]:
        yield f"Kafka does not show the settings of {', '.join(unknown)}."
    outcomes = {
        events: "a larger event is refused",
        lists: "a larger list is cut",
        connection.dead_topic: "a larger dead letter is cut",
    }
    for topic, config in wanted(connection).items():
        if not (has := actual.get(topic)):
            continue
        if SIZE in config and SIZE in has and int(has[SIZE]) < MAX_RECORD_BYTES:
            yield f"{topic} takes records of up to {int(has[SIZE]):,} bytes: {outcomes[topic]}."
        if TIMESTAMPS in config and has.get(TIMESTAMPS) != config[TIMESTAMPS]:
            yield f"{topic} lacks {TIMESTAMPS}=LogAppendTime, so producers' clocks must be right."
        if POLICY in config and "compact" not in has.get(POLICY, ""):
            yield f"{topic} is not compacted, so its records last as long as its retention."
        elif POLICY in config and (slow := [n for n in DAILY if not _within_a_day(has.get(n))]):
            names = " and ".join(slow)
            yield f"{topic} lacks {names} of a day, so an erased user can linger there for longer."


def _within_a_day(millis: str | None) -> bool:
    return millis is not None and int(millis) <= DAY_MS
