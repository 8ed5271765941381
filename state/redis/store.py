"""Mailboxes in Redis. A user has three keys under one hash tag: head, log and model."""

import re
from collections.abc import Sequence
from importlib.resources import files
from typing import Self
from urllib.parse import quote, unquote

from msgspec import DecodeError

from ...models.learning.pep.model import Model
from ...models.mailbox import Mailbox
from ...models.settings import Settings
from ..codec import FORMAT, Header, decode_header
from ..entry import Entry, check_format, new_revision
from ..errors import Unreadable
from .client import Client, Command


def script(name: str) -> bytes:
    """Scripts go by value, without their comments: a restarted Redis has forgotten any digest."""
    text = files(__name__.rpartition(".")[0]).joinpath(f"{name}.lua").read_bytes()
    return b" ".join(re.sub(rb"--.*", b"", text).split())


LOAD, SAVE, SAVE_MODEL = script("load"), script("save"), script("model")


class Store:
    def __init__(self, client: Client, prefix: str) -> None:
        self.client = client
        self.prefix = prefix

    @classmethod
    async def open(cls, url: str | None, prefix: str) -> Self:
        """Connect to Redis, or with no URL to a store in this process. Raises `ServiceError`."""
        store = cls(await Client.open(url), prefix)
        try:
            check_format(await store.client.redis.get(f"{prefix}:format"))
        except BaseException:
            await store.close()
            raise
        return store

    async def close(self) -> None:
        await self.client.close()

    async def declare_format(self) -> None:
        """Make older releases refuse to start, rather than fail at their first user."""
        await self.client.redis.set(f"{self.prefix}:format", FORMAT)

    def keys(self, user: str) -> tuple[str, str, str]:
        """Escaped, an address can neither close the hash tag nor act as a pattern."""
        base = f"{self.prefix}:{{{quote(user, safe='@+')}}}"
        return f"{base}:head", f"{base}:log", f"{base}:model"

    async def users(self) -> list[str]:
        logs = self.client.redis.scan_iter(match=f"{self.prefix}:{{*}}:log", count=1_000)
        start, end = len(f"{self.prefix}:{{"), -len("}:log")
        return sorted({unquote(key[start:end]) async for key in logs})

    async def load(self, user: str, settings: Settings) -> Mailbox | None:
        """A private copy of the user's mailbox, with its model."""
        entry = await self.entry(user, settings)
        return entry.box if entry else None

    async def entry(self, user: str, settings: Settings) -> Entry | None:
        (entry,) = await self.read([user], settings, reserve=False)
        if entry.damaged:
            raise Unreadable(f"The stored state of {user} is damaged: a forget event clears it")
        return entry if entry.born else None

    async def read(self, users: Sequence[str], settings: Settings, reserve: bool) -> list[Entry]:
        """An entry for each user, known or not. Only a reserved one can be saved as new."""
        replies = await self.client.run(
            [self._call(LOAD, user, new_revision() if reserve else b"") for user in users]
        )
        return [
            Entry.decode(user, settings, reply) for user, reply in zip(users, replies, strict=True)
        ]

    async def read_models(self, entries: Sequence[Entry]) -> None:
        fields = "version", "inputs", "data"
        replies = await self.client.run([("HMGET", self.keys(e.user)[2], *fields) for e in entries])
        for entry, reply in zip(entries, replies, strict=True):
            entry.take_model(*reply)

    async def headers(self, users: Sequence[str]) -> list[Header | None]:
        """None for a user who is unknown, or whose header is damaged."""
        replies = await self.client.run([("HGET", self.keys(user)[0], "header") for user in users])
        return [_header(reply) for reply in replies]

    async def save(self, entries: Sequence[Entry]) -> list[bool]:
        """Make each staged write atomically. False: the revision had moved, so drop the entry."""
        commands = [self._call(SAVE, entry.user, *entry.staged) for entry in entries]
        for entry in entries:
            entry.staged = ()
        return [bool(reply) for reply in await self.client.run(commands)]

    async def current(self, entries: Sequence[Entry]) -> list[bool]:
        """Whether Redis still holds each entry's revision."""
        commands = [("HGET", self.keys(entry.user)[0], b"revision") for entry in entries]
        revisions = await self.client.run(commands)
        return [entry.revision == now for entry, now in zip(entries, revisions, strict=True)]

    async def save_model(self, entry: Entry, model: Model) -> bool:
        """False if the user was forgotten, or their model replaced, since the entry was read."""
        read = entry.born, entry.model_version
        command = self._call(SAVE_MODEL, entry.user, *read, *entry.model_fields(model))
        return (await self.client.run([command])) == [1]

    def _call(self, code: bytes, user: str, *arguments: object) -> Command:
        return ("EVAL", code, 3, *self.keys(user), *arguments)


def _header(data: bytes | None) -> Header | None:
    try:
        return decode_header(data or b"")
    except DecodeError:
        return None
