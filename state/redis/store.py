"""Mailboxes in Redis. A user is one hash, with a field for each page."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from itertools import chain
from typing import Any, Self
from urllib.parse import quote, unquote

from ..codec import FORMAT, check_format
from ..entry import Entry, Stored, Write, new_revision
from ..store import Request, Store, Timer
from .client import Client, Command
from .lease import lease
from .scripts import script

LOAD, SAVE, ADD_PAGE = script("load"), script("save"), script("page")
FIELDS = ("revision", "format", "born", "header")
CURRENT = b"%d" % FORMAT


class RedisStore(Store):
    def __init__(self, client: Client, prefix: str) -> None:
        self.client = client
        self.prefix = prefix

    @classmethod
    async def open(cls, url: str | None, prefix: str) -> Self:
        """Raises `ServiceError`."""
        store = cls(await Client.open(url or ""), prefix)
        try:
            check_format(await store.client.redis.get(f"{prefix}:format"))
        except BaseException:
            await store.close()
            raise
        return store

    async def close(self) -> None:
        await self.client.close()

    async def ping(self) -> None:
        await self.client.run([("PING",)])

    def alone(self) -> AbstractAsyncContextManager[None]:
        return lease(self.client, f"{self.prefix}:lease")

    async def declare_format(self) -> None:
        """Make older releases refuse to start, rather than fail at their first user."""
        await self.client.run([("SET", f"{self.prefix}:format", FORMAT)])

    def key(self, user: str, part: str = "head") -> str:
        """Escaped, an address can neither close the hash tag nor act as a pattern."""
        return f"{self.prefix}:{{{quote(user, safe='@+')}}}:{part}"

    async def users(self) -> list[str]:
        scan = self.client.redis.scan_iter(match=f"{self.prefix}:{{*}}:head", count=1_000)
        keys = list({key async for key in scan})
        born = await self.client.run([("HEXISTS", key, "born") for key in keys])
        start, end = len(f"{self.prefix}:{{"), -len("}:head")
        return sorted(unquote(key[start:end]) for key, it in zip(keys, born, strict=True) if it)

    async def read(self, requests: Sequence[Request], reserve: bool) -> list[Stored]:
        replies = await self.client.run(
            [
                ("HGETALL", self.key(user))
                if names is None
                else ("HMGET", self.key(user), *FIELDS, *names)
                for user, names in requests
            ]
        )
        found = [
            _current(names, reply) for (_, names), reply in zip(requests, replies, strict=True)
        ]
        others = [place for place, stored in enumerate(found) if stored is None]
        loads = [
            self._call(LOAD, requests[n][0], new_revision() if reserve else b"") for n in others
        ]
        for place, reply in zip(others, await self.client.run(loads), strict=True):
            found[place] = _new_or_old(*reply)
        return [stored for stored in found if stored]

    async def save(self, writes: Sequence[Write]) -> list[bool]:
        return [bool(reply) for reply in await self.client.run([*map(self._saving, writes)])]

    async def revisions(self, users: Sequence[str]) -> list[bytes | None]:
        return await self.client.run([("HGET", self.key(user), "revision") for user in users])

    async def add_page(self, entry: Entry, name: str, data: bytes) -> bool:
        command = self._call(ADD_PAGE, entry.user, entry.born, name, data)
        return await self.client.run([command]) == [1]

    async def set_timers(self, timers: Iterable[Timer]) -> None:
        arguments: dict[tuple[str, int], list[object]] = defaultdict(list)
        for partition, user, due in timers:
            if due is None:
                arguments["ZREM", partition].append(user)
            else:
                arguments["ZADD", partition] += due, user
        await self.client.run(
            [
                (verb, self._timers(partition), *rest)
                for (verb, partition), rest in arguments.items()
            ]
        )

    async def due(self, partitions: Sequence[int], now: float, limit: int) -> dict[int, list[str]]:
        replies = await self.client.run(
            [("ZRANGEBYSCORE", self._timers(p), "-inf", now, "LIMIT", 0, limit) for p in partitions]
        )
        return {
            partition: [user.decode() for user in users]
            for partition, users in zip(partitions, replies, strict=True)
            if users
        }

    async def note(self, name: str) -> bytes | None:
        return (await self.client.run([("GET", self._note(name))]))[0]

    async def set_notes(self, notes: Mapping[str, bytes], seconds: int | None = None) -> None:
        expiry = ("EX", seconds) if seconds else ()
        await self.client.run([("SET", self._note(n), v, *expiry) for n, v in notes.items()])

    def _note(self, name: str) -> str:
        return f"{self.prefix}:note:{quote(name)}"

    def _saving(self, write: Write) -> Command:
        fields = write.read, write.mode, write.revision, CURRENT, write.header
        return self._call(SAVE, write.user, *fields, *chain(*(write.pages or {}).items()))

    def _timers(self, partition: int) -> str:
        return f"{self.prefix}:timers:{partition if partition >= 0 else 'embedded'}"

    def _call(self, code: bytes, user: str, *arguments: object) -> Command:
        head = self.key(user)
        return ("EVAL", code, 3, head, f"{head[:-4]}log", f"{head[:-4]}model", *arguments)


def _current(names: Sequence[str] | None, reply: Any) -> Stored | None:
    """None for a new user, and for one in format 1 unless their header is all that is wanted."""
    if names is None:
        pages = {name.decode(): data for name, data in reply.items()}
        revision, stored_format, born, header = (pages.pop(name, None) for name in FIELDS)
    else:
        revision, stored_format, born, header, *found = reply
        pages = {name: data or b"" for name, data in zip(names, found, strict=True)}
    check_format(stored_format)
    if stored_format == CURRENT or (born and names is not None and not names):
        return Stored(revision, born, header, pages, whole=names is None)
    return None


def _new_or_old(fields: list[bytes], log: list[bytes], model: bytes | None) -> Stored:
    stored = dict(zip(fields[::2], fields[1::2], strict=True))
    if current := _current(None, stored):
        return current
    revision, born, header = (stored.get(name) for name in (b"revision", b"born", b"header"))
    if not born:
        return Stored(revision, None, None, {}, whole=True)
    offered = {name.decode(): data for name, data in stored.items() if name.startswith(b"model")}
    return Stored(revision, born, header, offered, whole=True, format_1=(log, model))
