"""The options with which each Kafka library connects and signs in."""

from typing import Any

from ..connection import Connection
from . import oauth


def sync_options(connection: Connection) -> dict[str, Any]:
    """For kafka-python, which would only log why it got no token. So one is fetched here first."""
    options = connection.kafka_options()
    if connection.uses_tokens:
        options["sasl_oauth_token_provider"] = tokens = oauth.tokens(connection)
        tokens.token()
    return options


def async_options(connection: Connection) -> dict[str, Any]:
    """For aiokafka."""
    options = connection.kafka_options()
    if connection.uses_tokens:
        options["sasl_oauth_token_provider"] = oauth.AsyncTokens(oauth.tokens(connection))
    return options
