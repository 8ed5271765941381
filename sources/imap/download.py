"""Fetch messages without their attachments, and without marking them as read."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from imapclient.exceptions import ProtocolError

from ...models.contract.events import BODY_READ
from ...models.mail.html import HTML_READ
from ...models.mail.mime import NotMail, Parsed, parse, whole_lines
from .session import Client

BATCH = 200
TEXT_READ = {b"text/plain": 6 * BODY_READ, b"text/html": HTML_READ}
"""Bytes on the wire, where one character can take several."""
MAX_PARTS = 1_000
BOUNDARY = b"=_inboxrank_="


class Part(NamedTuple):
    section: str
    kind: bytes
    charset: bytes
    encoding: bytes
    disposition: bytes
    has_id: bool
    size: int


def batches(items: Sequence[Any], size: int = BATCH) -> Iterator[Sequence[Any]]:
    return (items[start : start + size] for start in range(0, len(items), size))


def fetch(client: Client, uids: Sequence[int], items: list[str]) -> dict[int, dict[bytes, Any]]:
    """In commands short enough for any server, leaving out what has gone in the meantime."""
    found = (pair for batch in batches(uids, 500) for pair in client.fetch(batch, items).items())
    key = items[0].replace(".PEEK", "").partition("<")[0].encode()
    return {uid: data for uid, data in found if any(name.startswith(key) for name in data)}


def download(client: Client, uids: Sequence[int]) -> dict[int, Parsed]:
    """These messages of the selected folder, less any that cannot be read at all."""
    heads = _heads(client, uids)
    parts = {uid: leaves(head.get(b"BODYSTRUCTURE")) for uid, head in heads.items()}
    wanted: dict[tuple[str, int], list[int]] = defaultdict(list)
    for uid, found in parts.items():
        if text := _text_part(found):
            wanted[text.section, TEXT_READ[text.kind]].append(uid)
    texts: dict[int, bytes] = {}
    for (section, limit), group in wanted.items():
        for uid, data in fetch(client, group, [f"BODY.PEEK[{section}]<0.{limit}>"]).items():
            text = next(value for name, value in data.items() if name.startswith(b"BODY["))
            texts[uid] = whole_lines(text, limit) if isinstance(text, bytes) else b""
    messages: dict[int, Parsed] = {}
    for uid, head in heads.items():
        if header := head.get(b"BODY[HEADER]"):
            with suppress(NotMail):
                messages[uid] = parse(skeleton(header, parts[uid], texts.get(uid, b"")))
    return messages


def leaves(structure: Any) -> list[Part]:
    """The parts of a BODYSTRUCTURE that hold content."""
    return list(itertools.islice(_walk(structure, ()), MAX_PARTS))


def skeleton(header: bytes, parts: list[Part], text: bytes) -> bytes:
    """The message with every part but its text left empty, for the same parser as any other."""
    report = re.search(rb"(?im)^content-type:\s*multipart/report", header)
    lines = [
        b'Content-Type: multipart/%s; boundary="%s"'
        % (b"report" if report else b"mixed", BOUNDARY),
        header.strip(),
        b"",
    ]
    chosen = _text_part(parts)
    for part in parts:
        lines += [b"--" + BOUNDARY, b"Content-Type: %s; charset=%s" % (part.kind, part.charset)]
        lines += [b"Content-Disposition: " + part.disposition]
        lines += [b"Content-ID: <part>"] * part.has_id
        lines += [b"Content-Transfer-Encoding: " + part.encoding, b"", text * (part is chosen)]
    return b"\r\n".join([*lines, b"--%s--" % BOUNDARY])


def _heads(client: Client, uids: Sequence[int]) -> dict[int, dict[bytes, Any]]:
    """A structure that the library cannot read costs its own message's text, and no more."""
    try:
        return fetch(client, uids, ["BODYSTRUCTURE", "BODY.PEEK[HEADER]"])
    except (ProtocolError, ValueError, LookupError, TypeError, RecursionError):
        if len(uids) == 1:
            return fetch(client, uids, ["BODY.PEEK[HEADER]"])
        return _heads(client, uids[::2]) | _heads(client, uids[1::2])


def _walk(node: Any, path: tuple[int, ...]) -> Iterator[Part]:
    if not isinstance(node, tuple | list) or len(node) < 2 or len(path) > 50:
        return
    if isinstance(node[0], list):
        for number, child in enumerate(node[0], 1):
            yield from _walk(child, (*path, number))
    elif len(node) >= 7:
        words = [_token(word) for word in node[2]] if isinstance(node[2], tuple) else []
        parameters = dict(zip(words[::2], words[1::2], strict=False))
        extensions = {_token(each[0]) for each in node[7:] if isinstance(each, tuple) and each}
        yield Part(
            section=".".join(map(str, path or (1,))),
            kind=_token(node[0]) + b"/" + _token(node[1]),
            charset=parameters.get(b"charset", b"us-ascii"),
            encoding=_token(node[5]),
            disposition=b"attachment" if b"attachment" in extensions else b"inline",
            has_id=bool(node[3]),
            size=node[6] if isinstance(node[6], int) else 0,
        )


def _token(word: object) -> bytes:
    return re.sub(rb"[^\w.+-]", b"", word[:100].lower()) if isinstance(word, bytes) else b""


def _text_part(parts: list[Part]) -> Part | None:
    """Plain text if there is more of it than a line end, or else HTML."""
    texts = [part for part in parts if part.kind in TEXT_READ and part.disposition == b"inline"]
    return min(texts, key=lambda part: (part.size <= 2, part.kind != b"text/plain"), default=None)
