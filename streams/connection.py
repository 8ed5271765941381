"""Where Kafka and Redis are, how to sign in, and what the topics are called."""

import re
import shlex
import ssl
from typing import Any, Literal
from urllib.parse import urlsplit

from pydantic.dataclasses import dataclass

from ..models.contract.events import MAX_EVENT_BYTES
from ..models.settings import FINITE, setting
from ..state.errors import ServiceError

MAX_RECORD_BYTES = MAX_EVENT_BYTES + 1_000_000
"""What the events topic takes, and so a producer's `max_request_size`."""
REQUEST_BYTES = 900_000
"""Records go out in requests of at most this, since some brokers hang up at a megabyte."""
RECORD_OVERHEAD = 100


@dataclass(frozen=True, config=FINITE)
class Connection:
    broker: str | None = setting(None, "Kafka host:port, comma-separated. None: embedded.")
    redis: str | None = setting(
        None, "Redis URL: redis://, rediss:// or redis+sentinel://.", secret=True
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
    kafka_mechanism: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512", "OAUTHBEARER"] = setting(
        "PLAIN", "SASL mechanism. A token's command or URL implies OAUTHBEARER."
    )
    kafka_token_command: str | None = setting(
        None, "A command that prints a token for Kafka. It runs with no shell.", secret=True
    )
    kafka_token_url: str | None = setting(
        None, "An OAuth token endpoint. The user name and password are the client's id and secret."
    )
    kafka_token_scope: str | None = setting(None, "The scope to ask that endpoint for.")
    kafka_token_extensions: str | None = setting(None, "SASL extensions, as name=value,name=value.")

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[A-Za-z0-9_][A-Za-z0-9_.-]{0,199}", self.prefix):
            raise ServiceError("--prefix takes up to 200 letters, digits, '.', '_' and '-'")
        for server in self.servers:
            port = re.fullmatch(r"(?:[\w.-]+|\[[\w:.]+\]):(\d{1,5})", server)
            if not port or int(port[1]) > 65_535:
                raise ServiceError("--broker takes host:port, comma-separated")
        if bool(self.kafka_username) != bool(self.kafka_password):
            raise ServiceError("--kafka-username and --kafka-password go together")
        if self.uses_tokens:
            self._check_tokens()

    def _check_tokens(self) -> None:
        if bool(self.token_command) == bool(self.kafka_token_url):
            raise ServiceError(
                "OAUTHBEARER takes either --kafka-token-command or --kafka-token-url"
            )
        if self.kafka_token_url and not self.kafka_username:
            raise ServiceError("--kafka-token-url needs --kafka-username and --kafka-password")
        if self.kafka_token_url and not _is_private(self.kafka_token_url):
            raise ServiceError("--kafka-token-url takes an https:// URL")
        pair = r"[A-Za-z]+=[!-+\--~]+"
        if not re.fullmatch(f"({pair}(,{pair})*)?", self.kafka_token_extensions or ""):
            raise ServiceError("--kafka-token-extensions takes name=value, comma-separated")

    @property
    def uses_tokens(self) -> bool:
        source = self.kafka_token_command or self.kafka_token_url
        return bool(source) or self.kafka_mechanism == "OAUTHBEARER"

    @property
    def token_command(self) -> list[str]:
        try:
            return shlex.split(self.kafka_token_command or "")
        except ValueError:
            raise ServiceError("--kafka-token-command has an open quote") from None

    @property
    def token_extensions(self) -> dict[str, str]:
        return dict(re.findall(r"([^=,]+)=([^,]+)", self.kafka_token_extensions or ""))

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
        """Keyword arguments that kafka-python and aiokafka both take: all but a token provider."""
        self.require_broker()
        context = self.ssl_context()
        protocol = "SSL" if context else "PLAINTEXT"
        sasl = self.uses_tokens or self.kafka_username
        options: dict[str, Any] = {
            "bootstrap_servers": self.servers,
            "client_id": "inboxrank",
            "security_protocol": f"SASL_{protocol}" if sasl else protocol,
            "ssl_context": context,
        }
        if self.uses_tokens:
            options["sasl_mechanism"] = "OAUTHBEARER"
        elif self.kafka_username:
            options["sasl_mechanism"] = self.kafka_mechanism
            options["sasl_plain_username"] = self.kafka_username
            options["sasl_plain_password"] = self.kafka_password
        return options


def _is_private(url: str) -> bool:
    """Whether a secret sent there is encrypted, or stays on this machine."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return False
    local = parts.hostname in ("localhost", "127.0.0.1", "::1")
    return parts.scheme == "https" or (parts.scheme == "http" and local)
