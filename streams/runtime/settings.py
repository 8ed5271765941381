"""How a long-running process behaves. Each field is also a flag and an `INBOXRANK_` variable."""

from typing import Literal

from pydantic.dataclasses import dataclass

from ...models.settings import FINITE, setting


@dataclass(frozen=True, config=FINITE)
class ProcessSettings:
    http_port: int | None = setting(None, "Serve /healthz, /readyz and /metrics here.", 1, 65_535)
    http_host: str = setting("127.0.0.1", "The address that --http-port listens on.")
    log_level: Literal["debug", "info", "warning", "error"] = setting("info", "Least level logged.")
    session_seconds: float = setting(8.0, "Silence after which Kafka gives up on a process.", 1, 60)
    stall_seconds: float = setting(300.0, "Exit after this long with work but no progress.", 1)
    cache_mb: int = setting(350, "Worker: memory for mailboxes kept between batches.", 0)
    ticks: bool = setting(True, "Worker: publish ticks for quiet users.")
    verdicts: bool = setting(False, "Worker: publish a verdict on each received message.")
    accept_loss: bool = setting(False, "Worker: go on though events to read again have expired.")


TRAINER_FIELDS = ("http_port", "http_host", "log_level", "session_seconds", "stall_seconds")
