"""Every Prometheus metric of the worker and the trainer. No label holds an address."""

from prometheus_client import Counter, Gauge, Histogram

SECONDS = (0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60, 600)

EVENTS = Counter("inboxrank_events", "Events read, by outcome.", ["outcome"])
APPLIED = EVENTS.labels("applied")
UNCHANGED = EVENTS.labels("unchanged")
DEAD_LETTERS = Counter("inboxrank_dead_letters", "Events rejected.")
LISTS = Counter("inboxrank_lists", "Lists and tombstones published.")
CUT = Counter("inboxrank_cut_records", "Lists and dead letters cut to the size that Kafka takes.")
TICKS = Counter("inboxrank_ticks", "Ticks published for quiet users.")
LAG = Gauge("inboxrank_lag", "Records not yet handled, in each partition held.", ["partition"])
LATENCY = Histogram(
    "inboxrank_latency_seconds",
    "From Kafka taking a batch's oldest event to the delivery of its lists.",
    buckets=SECONDS,
)
CONFLICTS = Counter("inboxrank_conflicts", "Users done again because their revision had moved.")
REREAD = Counter("inboxrank_reread_events", "Events read again because Redis had lost them.")
RETRIES = Counter("inboxrank_retries", "Failed attempts to use a server.", ["server"])

CACHE_HITS = Counter("inboxrank_cache_hits", "Mailboxes found in the cache.")
CACHE_MISSES = Counter("inboxrank_cache_misses", "Mailboxes read from Redis.")
PAGE_MISSES = Counter("inboxrank_page_misses", "Users done again for a page that was not read.")
CACHE_BYTES = Gauge("inboxrank_cache_bytes", "The estimated size of the cache.")

TRAININGS = Counter("inboxrank_trainings", "Users given to training, by outcome.", ["outcome"])
TRAINING_TIME = Histogram("inboxrank_training_seconds", "Time to train one user.", buckets=SECONDS)

QUALITY = Gauge(
    "inboxrank_answered_mrr",
    "Mean of 1 / place of answered conversations, for cached users, as listed and newest first.",
    ["order"],
)
