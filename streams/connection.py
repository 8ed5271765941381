"""Where Kafka and Redis are, how to sign in, and what the topics are called."""

import re
import ssl
from typing import Any, Literal

from pydantic.dataclasses import dataclass

from ..models.contract.events import MAX_EVENT_BYTES
from ..models.settings import FINITE, setting
from ..state.errors import ServiceError

MAX_RECORD_BYTES = MAX_EVENT_BYTES + 1_000_000
"""What the events topic takes, and so a producer's `max_request_size`."""


@dataclass(frozen=True, config=FINITE)
class Connection:
    broker: str | None = setting(None, "Kafka host:port, comma-separated. None: embedded.")
    redis: str | None = setting(
        None, "Redis URL (redis:// or rediss://). None: nothing is kept.", secret=True
    )
    prefix: str = setting("mail", "Namespace of the topics, consumer groups and Redis keys.")
    partitions: int = setting(12, "Partitions of each topic, when it is created.", 1, 10_000)
    kafka_tls: bool = setting(False, "Use TLS to Kafka. A CA or certificate file implies it.")
    kafka_ca_file: str | None = setting(None, "PEM file of the CA that signed Kafka's certificate.")
    kafka_cert_file: str | None = setting(None, "PEM file of a client certificate for Kafka.")
    kafka_key_file: str | None = setting(None, "PEM file of that certificate's key.")
    kafka_username: str | None = setting(None, "SASL user name. None: no SASL.")
    kafka_password: str | None = setting(
        None, "SASL password. Prefer the variable to the flag.", secret=True
    )
    kafka_mechanism: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"] = setting(
        "PLAIN", "SASL mechanism."
    )

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[A-Za-z0-9_][A-Za-z0-9_.-]{0,199}", self.prefix):
            raise ServiceError("--prefix takes up to 200 letters, digits, '.', '_' and '-'")
        for server in self.servers:
            port = re.fullmatch(r"(?:[\w.-]+|\[[\w:.]+\]):(\d{1,5})", server)
            if not port or int(port[1]) > 65_535:
                raise ServiceError("--broker takes host:port, comma-separated")
        if bool(self.kafka_username) != bool(self.kafka_password):
            raise ServiceError("--kafka-username and --kafka-password go together")

    @property
    def servers(self) -> list[str]:
        return [server.strip() for server in self.broker.split(",")] if self.broker else []

    @property
    def events_topic(self) -> str:
        return f"{self.prefix}.events"

    @property
    def rankings_topic(self) -> str:
        return f"{self.prefix}.rankings"

    @property
    def verdicts_topic(self) -> str:
        return f"{self.prefix}.verdicts"

    @property
    def dead_topic(self) -> str:
        return f"{self.prefix}.events.dead"

    @property
    def windows_topic(self) -> str:
        return f"{self.prefix}.windows"

    @property
    def revocations_topic(self) -> str:
        return f"{self.prefix}.revocations"

    @property
    def worker_group(self) -> str:
        return f"{self.prefix}.worker"

    @property
    def trainer_group(self) -> str:
        return f"{self.prefix}.trainer"

    @property
    def resend_group(self) -> str:
        """Its committed offsets mark the dead letters that were sent again."""
        return f"{self.prefix}.resend"

    def require_broker(self) -> None:
        if not self.broker:
            raise ServiceError("This needs Kafka: set --broker or INBOXRANK_BROKER")

    def require_state(self) -> None:
        """For commands that use state: beside a broker, it cannot live in one process."""
        if self.broker and not self.redis:
            raise ServiceError("A broker needs Redis too: set --redis or INBOXRANK_REDIS")

    def ssl_context(self) -> ssl.SSLContext | None:
        if not (self.kafka_tls or self.kafka_ca_file or self.kafka_cert_file):
            return None
        try:
            context = ssl.create_default_context(cafile=self.kafka_ca_file)
            if self.kafka_cert_file:
                context.load_cert_chain(self.kafka_cert_file, self.kafka_key_file)
        except OSError as error:
            raise ServiceError(f"Cannot read the TLS files for Kafka: {error.strerror}") from None
        return context

    def kafka_options(self) -> dict[str, Any]:
        """Keyword arguments that every kafka-python and aiokafka client takes."""
        self.require_broker()
        context = self.ssl_context()
        protocol = "SSL" if context else "PLAINTEXT"
        options: dict[str, Any] = {
            "bootstrap_servers": self.servers,
            "client_id": "inboxrank",
            "security_protocol": f"SASL_{protocol}" if self.kafka_username else protocol,
            "ssl_context": context,
        }
        if self.kafka_username:
            options["sasl_mechanism"] = self.kafka_mechanism
            options["sasl_plain_username"] = self.kafka_username
            options["sasl_plain_password"] = self.kafka_password
        return options
