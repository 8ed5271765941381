"""What `forget`, `revoke`, `export` and `serve --link` share: one user, in some service."""

import functools
import time
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

import click
from pydantic import TypeAdapter, ValidationError

from ..models.contract.events import User
from ..models.settings import Settings
from ..state.errors import ServiceError
from ..streams.connection import Connection
from ..web.home import Home, Running
from .options import Command, options
from .state_dir import state_dir_option

if TYPE_CHECKING:
    from ..models.mailbox import Mailbox
    from ..state.store import Store
    from ..web.backend import Backend

REQUEST_SECONDS = 60


def address(text: str) -> str:
    try:
        return TypeAdapter(User).validate_python(text)
    except ValidationError:
        raise click.BadParameter("not a mail address") from None


@dataclass(frozen=True)
class Account:
    """A server that runs on this state is asked to make any change, since it holds the lock."""

    user: str
    connection: Connection
    state_dir: Path

    @property
    def home(self) -> Home:
        return Home(self.state_dir, self.connection)

    async def is_known(self) -> bool:
        async with self._store() as store:
            return await store.headers([self.user]) != [None]

    async def mailbox(self) -> "Mailbox | None":
        async with self._store() as store:
            return await store.load(self.user, Settings())

    async def forget(self) -> None:
        if server := self.home.running():
            await self._delete(server, "")
            return
        async with self._backend() as backend:
            await backend.forget(self.user)

    async def revoke(self) -> None:
        from ..web.revocations import Revocations, key_of

        if server := self.home.running():
            await self._delete(server, "/token")
        elif self.connection.broker:
            async with self._backend() as backend:
                await backend.revoke(self.user)
        else:
            revocations = Revocations()
            revocations.merge({key_of(self.user): time.time()})
            async with self._store() as store:
                await revocations.share(store, self.home)

    def _backend(self) -> "AbstractAsyncContextManager[Backend]":
        from ..web.opening import open_backend

        return open_backend(Settings(), self.connection, self.state_dir, serves=False)

    @asynccontextmanager
    async def _store(self) -> "AsyncIterator[Store]":
        from ..state.opening import open_store
        from ..state.redis.client import REDIS_ERRORS, describe

        connection = self.connection
        connection.require_state()
        store = await open_store(connection.redis, connection.prefix, self.state_dir)
        try:
            yield store
        except REDIS_ERRORS as error:
            raise ServiceError(f"Redis stopped answering ({describe(error)})") from None
        finally:
            await store.close()

    async def _delete(self, server: Running, route: str) -> None:
        import aiohttp
        from yarl import URL

        url = URL(f"{server.url}api/users/{quote(self.user, safe='')}{route}", encoded=True)
        headers = {"Authorization": f"Bearer {server.token}"}
        limit = aiohttp.ClientTimeout(REQUEST_SECONDS)
        try:
            async with aiohttp.request("DELETE", url, headers=headers, timeout=limit) as answer:
                if not answer.ok:
                    raise ServiceError((await answer.json())["detail"])
        except (aiohttp.ClientError, TimeoutError):
            raise ServiceError(f"The server at {server.url} does not answer") from None


def account_options(command: Command) -> Command:
    """Give a command `USER` and the flags that find their service, and pass it the `Account`."""

    @click.argument("user", type=address, metavar="USER")
    @state_dir_option
    @options(Connection, "connection")
    @functools.wraps(command)
    def gathered(user: str, state_dir: Path, connection: Connection, **values: Any) -> Any:
        return command(**values, account=Account(user, connection, state_dir))

    return gathered
