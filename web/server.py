"""The HTTP server, in the same event loop as whatever feeds it."""

import asyncio
import os
import socket
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager

import uvicorn
from fastapi import FastAPI

from ..state.errors import ServiceError
from .app import create_app
from .backend import Backend
from .site import Site
from .tokens import Tokens


class Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Signals are the caller's: open streams must be ended before the server can stop."""
        yield


def listen(site: Site) -> socket.socket:
    family = socket.AF_INET6 if ":" in site.host else socket.AF_INET
    try:
        listener = socket.create_server((site.host, site.port), family=family, backlog=1_024)
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else "Unknown host"
        raise ServiceError(
            f"Cannot listen on {site.host}:{site.port}: {reason}. Try another --port or --host"
        ) from None
    # Accepted sockets inherit this. Without it a small answer waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


@asynccontextmanager
async def serving(backend: Backend, site: Site, tokens: Tokens) -> AsyncIterator[int]:
    """Serve for the length of the block, which is given the port."""
    async with backend.following():
        with listen(site) as listener:
            port = listener.getsockname()[1]
            server = _server(create_app(backend, site, tokens, port))
            task = asyncio.create_task(server.serve([listener]))
            try:
                yield port
            finally:
                backend.lists.close()
                server.should_exit = True
                await task


def _server(app: FastAPI) -> Server:
    config = uvicorn.Config(
        app,
        log_level="error",
        access_log=False,
        server_header=False,
        lifespan="off",
        ws="none",
        timeout_graceful_shutdown=3,
    )
    return Server(config)
