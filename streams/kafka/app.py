"""The Faust app, with the defaults that do not suit this service turned off."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from typing import Any

import faust
from faust.auth import OAuthCredentials
from faust.types import ChannelT

from ..connection import Connection
from ..runtime.settings import ProcessSettings
from .batches import Batches
from .records import Record
from .transport import Transport

FETCH_BYTES = 8_000_000
"""For one partition. While its records wait, the consumer polls the others for 1.5 s at a time,
which Faust does not let us shorten. With less than that much work in hand, a worker would idle.
"""
ENV_PREFIX = "INBOXRANK_FAUST"
"""Without one, Faust obeys such common variables as BROKER_URL and TIMEZONE."""


class OnKafka(faust.App.BootStrategy):
    enable_web = False
    enable_kafka_producer = False


class InProcess(OnKafka):
    enable_kafka = False


class App(faust.App):
    BootStrategy = OnKafka
    logger = logging.getLogger("faust.app")

    async def on_first_start(self) -> None:
        """With no tables, there is no need of the data folder that Faust makes here."""

    def _new_transport(self) -> Transport:
        return Transport(self.conf.broker_consumer, self)


class EmbeddedApp(App):
    BootStrategy = InProcess
    logger = App.logger


def embedded_app() -> App:
    return EmbeddedApp("inboxrank", loop=asyncio.get_running_loop(), env_prefix=ENV_PREFIX)


def kafka_app(connection: Connection, group: str, process_settings: ProcessSettings) -> App:
    context = connection.ssl_context()
    credentials: Any = faust.SSLCredentials(context) if context else None
    if connection.uses_tokens:
        from . import oauth  # kafka-python is slow to import

        tokens = oauth.AsyncTokens(oauth.tokens(connection))
        credentials = OAuthCredentials(oauth_cb=tokens, ssl_context=context)
    elif connection.kafka_username:
        credentials = faust.SASLCredentials(
            username=connection.kafka_username,
            password=connection.kafka_password,
            mechanism=connection.kafka_mechanism,
            ssl_context=context,
        )
    return App(
        group,
        loop=asyncio.get_running_loop(),
        env_prefix=ENV_PREFIX,
        broker=[f"kafka://{server}" for server in connection.servers],
        broker_credentials=credentials,
        broker_client_id="inboxrank",
        broker_session_timeout=process_settings.session_seconds,
        broker_heartbeat_interval=min(1.0, process_settings.session_seconds / 4),
        broker_request_timeout=max(30.0, process_settings.session_seconds),
        broker_commit_interval=1.0,
        broker_commit_every=None,
        consumer_auto_offset_reset="earliest",
        # A group that forms while a broker starts can find no partitions, and a refresh mends that.
        consumer_metadata_max_age_ms=5_000,
        consumer_max_fetch_size=FETCH_BYTES,
        stream_buffer_maxsize=256,
        table_standby_replicas=0,
        topic_allow_declare=False,
        topic_disable_leader=True,
        key_serializer="raw",
        value_serializer="raw",
    )


def attach(
    app: App, channel: ChannelT, limit: int, handle: Callable[[list[Record]], Awaitable[None]]
) -> asyncio.Future[BaseException]:
    """Make `handle` the app's agent. The future gets the error that ends it, if one does."""
    failure: asyncio.Future[BaseException] = asyncio.get_running_loop().create_future()

    async def agent(stream: faust.StreamT) -> None:
        try:
            await Batches(stream, limit).each(handle)
        except (asyncio.CancelledError, GeneratorExit, KeyboardInterrupt):
            raise
        except BaseException as error:  # a panic in a Rust extension is no Exception
            failure.set_result(error)
            # Faust would restart an agent that raises, at the record after those it had in hand.
            await asyncio.Event().wait()

    app.agent(channel, name="agent")(agent)
    return failure
