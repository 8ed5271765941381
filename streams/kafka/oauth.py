"""Tokens for SASL/OAUTHBEARER, from a command or from an OAuth 2 token endpoint."""

import asyncio
import json
import re
import subprocess
import threading
import time
from base64 import b64encode
from collections.abc import Callable
from functools import cache, partial
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.parse import quote_plus, urlencode
from urllib.request import Request, urlopen

import aiokafka.abc
from aiokafka.errors import KafkaConnectionError
from kafka.net.sasl.oauth import AbstractTokenProvider

from ...state.errors import ServiceError
from ..connection import Connection

FETCH_SECONDS = 20
REUSE_SECONDS = 30.0
"""Long enough for the connections of one start. A command does not say when its token ends."""
Fetched = tuple[str, float]
"""A token, and the seconds for which it may be used again."""


class Tokens(AbstractTokenProvider):
    """For kafka-python. Each connection asks for a token, so expired ones are never sent."""

    def __init__(self, fetch: Callable[[], Fetched], extensions: dict[str, str]) -> None:
        self._fetch, self._extensions = fetch, extensions
        self._token, self._until = "", float("-inf")
        self._lock = threading.Lock()

    def token(self) -> Any:
        with self._lock:
            if time.monotonic() >= self._until:
                token, seconds = self._fetch()
                if not re.fullmatch(r"[!-~]+", token):
                    raise ServiceError("What was given as a token for Kafka is not one word")
                self._token, self._until = token, time.monotonic() + seconds
            return self._token

    def extensions(self) -> dict[str, str]:
        return self._extensions


class AsyncTokens(aiokafka.abc.AbstractTokenProvider):
    """For aiokafka and Faust."""

    def __init__(self, tokens: Tokens) -> None:
        self._tokens = tokens

    async def token(self) -> Any:
        try:
            return await asyncio.to_thread(self._tokens.token)
        except ServiceError as error:
            # aiokafka tries again after this error. Any other would end its background tasks.
            raise KafkaConnectionError(str(error)) from None

    def extensions(self) -> dict[str, str]:
        return self._tokens.extensions()


@cache
def tokens(connection: Connection) -> Tokens:
    fetch = _from_command if connection.kafka_token_command else _from_endpoint
    return Tokens(partial(fetch, connection), connection.token_extensions)


def _from_command(connection: Connection) -> Fetched:
    try:
        done = subprocess.run(
            connection.token_command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=FETCH_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise ServiceError(f"--kafka-token-command failed ({type(error).__name__})") from None
    if done.returncode:
        raise ServiceError(f"--kafka-token-command exited with status {done.returncode}")
    return done.stdout.decode(errors="replace").strip(), REUSE_SECONDS


def _from_endpoint(connection: Connection) -> Fetched:
    """The client credentials grant of RFC 6749."""
    form = {"grant_type": "client_credentials"}
    if connection.kafka_token_scope:
        form["scope"] = connection.kafka_token_scope
    request = Request(connection.kafka_token_url or "", urlencode(form).encode())
    secret = ":".join(
        quote_plus(part or "") for part in (connection.kafka_username, connection.kafka_password)
    )
    request.add_unredirected_header("Authorization", f"Basic {b64encode(secret.encode()).decode()}")
    try:
        with urlopen(request, timeout=FETCH_SECONDS) as reply:
            granted = json.load(reply)
        return str(granted["access_token"]), float(granted.get("expires_in", 2 * REUSE_SECONDS)) / 2
    except HTTPError as error:
        raise ServiceError(f"--kafka-token-url answered with status {error.code}") from None
    except (OSError, HTTPException, ValueError, LookupError, TypeError) as error:
        raise ServiceError(f"--kafka-token-url gave no token ({type(error).__name__})") from None
