"""Which parts of a message are worth fetching, and the message as rebuilt from them."""

import itertools
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from ...models.contract.events import BODY_READ
from ...models.mail.bodies import STUB_LENGTH
from ...models.mail.html import HTML_READ
from ...models.mail.parts import CALENDARS, PART_READ, RETURNED, STATUSES

PLAIN, HTML = "text/plain", "text/html"
PLAIN_READ = 6 * BODY_READ
"""Bytes on the wire, where one character can take several."""
RETURNED_READ = 20_000
"""Enough for the headers of the message that a bounce returns."""
MAX_PARTS = 1_000
BOUNDARY = b"=_inboxrank_="
REPORT = re.compile(rb"(?im)^content-type:\s*multipart/report")
NO_RETURN_PATH = re.compile(rb"(?im)^return-path:\s*<>")


class Part(NamedTuple):
    section: str
    kind: str
    charset: bytes
    encoding: bytes
    disposition: bytes
    has_id: bool
    size: int
    alternative: bool
    """Whether it is one of several forms of the same content."""


def leaves(structure: Any) -> list[Part]:
    """The parts of a BODYSTRUCTURE that hold content."""
    return list(itertools.islice(_walk(structure, (), False), MAX_PARTS))


def worth_reading(header: bytes, parts: list[Part]) -> dict[str, int]:
    """The sections that the parser looks into, each with how many bytes it reads."""
    shown = [part for part in parts if part.disposition != b"attachment"]
    plain = [part for part in shown if part.kind == PLAIN][:3]
    wanted = {part.section: PLAIN_READ for part in plain}
    readings = [(parts, CALENDARS, PART_READ), (parts, STATUSES, PART_READ)]
    if sum(part.size for part in plain) <= 2 * STUB_LENGTH:
        readings.append((shown, (HTML,), HTML_READ))
    if REPORT.search(header) or NO_RETURN_PATH.search(header):
        readings.append((parts, RETURNED, RETURNED_READ))
    for among, kinds, limit in readings:
        if part := next((part for part in among if part.kind in kinds), None):
            wanted[part.section] = limit
    return wanted


def skeleton(header: bytes, parts: list[Part], contents: Mapping[str, bytes]) -> bytes:
    """The message with all other parts left empty, for the same parser as any other."""
    forms, others = list[bytes](), list[bytes]()
    for part in parts:
        text = part.alternative and part.kind in (PLAIN, HTML)
        (forms if text else others).append(_entity(part, contents.get(part.section, b"")))
    if forms:
        others.insert(0, _multipart(b"alternative", [], forms))
    return _multipart(b"report" if REPORT.search(header) else b"mixed", [header.strip()], others)


def _multipart(kind: bytes, headers: list[bytes], entities: list[bytes]) -> bytes:
    boundary = kind + BOUNDARY
    lines = [b'Content-Type: multipart/%s; boundary="%s"' % (kind, boundary), *headers, b""]
    for entity in entities:
        lines += [b"--" + boundary, entity]
    return b"\r\n".join([*lines, b"--%s--" % boundary])


def _entity(part: Part, content: bytes) -> bytes:
    lines = [b"Content-Type: %s; charset=%s" % (part.kind.encode(), part.charset)]
    lines += [b"Content-Disposition: " + part.disposition]
    lines += [b"Content-ID: <part>"] * part.has_id
    return b"\r\n".join([*lines, b"Content-Transfer-Encoding: " + part.encoding, b"", content])


def _walk(node: Any, path: tuple[int, ...], alternative: bool) -> Iterator[Part]:
    if not isinstance(node, tuple | list) or len(node) < 2 or len(path) > 50:
        return
    if isinstance(node[0], list):
        alternative |= _token(node[1]) == b"alternative"
        for number, child in enumerate(node[0], 1):
            yield from _walk(child, (*path, number), alternative)
    elif len(node) >= 7:
        words = [_token(word) for word in node[2]] if isinstance(node[2], tuple) else []
        parameters = dict(zip(words[::2], words[1::2], strict=False))
        extensions = {_token(each[0]) for each in node[7:] if isinstance(each, tuple) and each}
        yield Part(
            section=".".join(map(str, path or (1,))),
            kind=(_token(node[0]) + b"/" + _token(node[1])).decode(),
            charset=parameters.get(b"charset", b"us-ascii"),
            encoding=_token(node[5]),
            disposition=min(extensions & {b"attachment", b"reaction"}, default=b"inline"),
            has_id=bool(node[3]),
            size=node[6] if isinstance(node[6], int) else 0,
            alternative=alternative,
        )


def _token(word: object) -> bytes:
    return re.sub(rb"[^\w.+-]", b"", word[:100].lower()) if isinstance(word, bytes) else b""
