"""The one path from an RFC 5322 message to the fields of an event."""

import base64
import codecs
import itertools
import re
from contextlib import suppress
from datetime import datetime
from typing import Any, NamedTuple

from fast_mail_parser import ParseError, parse_email
from xxhash import xxh3_128_hexdigest

from ..contract.events import MAX_ADDRESS, MAX_REFERENCES
from .addresses import NULL_SENDER, is_mail_system
from .bodies import body_text
from .headers import FAILED_RECIPIENTS, bare, date, message_ids, one_line, salvage
from .parts import is_attachment, part_headers

KEPT_HEADERS = {
    name.lower(): name
    for name in (
        "List-Id",
        "List-Unsubscribe",
        "List-Post",
        "Precedence",
        "Auto-Submitted",
        "X-Autoreply",
        "X-Autorespond",
        "X-Auto-Response-Suppress",
        "Delivered-To",
        "X-Original-To",
        "Reply-To",
        "Return-Path",
        "Sender",
        "X-Original-From",
        "X-Original-Sender",
        "Authentication-Results",
        "Content-Class",
        FAILED_RECIPIENTS,
    )
}
IDENTIFYING = ("message-id", "from", "to", "cc", "date", "subject", "received")
DERIVED_ID = "@id.invalid>"
UNKNOWN_SENDER = "unknown@sender.invalid"
MESSAGE_READ = 4_000_000
"""The rest of a longer message is attachments, which ranking does not open."""
MAX_TYPED_PARTS = 200
"""Each level of nesting needs a `Content-Type`, and the parser recurses with no limit."""
MAX_PARTS = 2_000
MAX_HOPS = 100
PART_TYPE = re.compile(rb"(?i)content-type")
PART_START = re.compile(rb"\n--")
HEADER_END = re.compile(rb"\n\r?\n")
CHARSET = re.compile(rb"(?i)charset(?= ?=)")
LONG_LINE = re.compile(rb"(?m)^.{2000,}")
NOT_IN_ADDRESS = re.compile(r"[ ();<>]")
RAW_SUBJECT = re.compile(rb"(?im)^subject:(.{0,5000}(?:\n[ \t].{0,1000}){0,100})")
ENCODED_WORD = re.compile(rb"=\?[\w*.-]{1,40}\?[bBqQ]\?[^?]*\?=")

Headers = dict[str, list[str]]
"""Every value of each header, decoded, under its lower-case name."""


class NotMail(ValueError):
    """These bytes are not a message."""


class Parsed(NamedTuple):
    fields: dict[str, Any]
    """All that a `received` or `sent` event needs but `type`, `user` and `time`."""
    headers: Headers

    def time(self) -> datetime | None:
        """When it was delivered. `Date` is only the sender's claim, so it comes last."""
        for hop in self.headers.get("received", ())[:MAX_HOPS]:
            if time := date(hop.rpartition(";")[2]):
                return time
        return date(self.header("date"))

    def header(self, name: str) -> str:
        return self.headers[name][0] if name in self.headers else ""


def parse(raw: bytes) -> Parsed:
    """Take what can be read of a message, however odd, or raise `NotMail`."""
    raw = _bounded(raw.removeprefix(codecs.BOM_UTF8).lstrip())
    mail, body = _opened(raw)
    written = mail.headers
    headers = dict(zip(_lowered("\n".join(written)), written.values(), strict=False))
    if headers.keys().isdisjoint(IDENTIFYING) and "content-type" not in headers:
        raise NotMail("not an RFC 5322 message")
    author = mail.from_
    senders = _addresses([author] if author else [], headers.get("from"))
    ids = _ids(headers, "message-id")
    sender = senders[0] if senders else _stand_in(headers)
    kept = _kept(headers)
    report = "Content-Type" in kept or kept.get("Return-Path") == "<>"
    fields = {
        "id": ids[0] if ids else _derived_id(headers, body),
        "from": sender,
        "from_name": one_line(author.display_name or "") if author else "",
        "to": _addresses(mail.to, headers.get("to")),
        "cc": _addresses(mail.cc, headers.get("cc")),
        "subject": _subject(headers, raw),
        "body": body,
        "headers": kept | part_headers(raw, mail.attachments, report or is_mail_system(sender)),
        "attachments": sum(map(is_attachment, mail.attachments)),
    }
    if reply_to := _addresses(mail.reply_to, headers.get("reply-to")):
        fields["reply_to"] = reply_to
    if parents := _ids(headers, "in-reply-to"):
        fields["in_reply_to"] = parents[0]
    if references := _ids(headers, "references"):
        del references[1 : 1 - MAX_REFERENCES]  # the root and the latest matter most
        fields["references"] = references
    return Parsed(fields, headers)


def raw_fields(raw: object) -> dict[str, Any]:
    """The fields of an event whose `raw` is this."""
    try:
        if not isinstance(raw, str):
            raise ValueError
        text = raw.encode("ascii").translate(None, b" \t\r\n\v\f")[: MESSAGE_READ // 3 * 4 + 4]
        # Mail APIs hand out the URL-safe alphabet, often with no padding.
        text = text.rstrip(b"=")
        message = base64.b64decode(text + b"=" * (-len(text) % 4), b"-_", validate=True)
    except ValueError:
        raise ValueError("raw: not base64") from None
    try:
        return parse(message).fields
    except NotMail as error:
        raise ValueError(f"raw: {error}") from None


def whole_lines(text: bytes, limit: int) -> bytes:
    """At most `limit` bytes. Base64 that is cut in the middle of a line does not decode."""
    return (
        text if len(text) < limit else text[: text.rfind(b"\n", limit - 1_000, limit) + 1 or limit]
    )


def _lowered(names: str) -> list[str]:
    lowered = names.lower().split("\n")
    return [name.rstrip() for name in lowered] if " " in names else lowered


def _bounded(raw: bytes) -> bytes:
    raw = whole_lines(raw, MESSAGE_READ)
    if raw.count(b"\n--") > MAX_TYPED_PARTS:
        for mark, most in ((PART_START, MAX_PARTS), (PART_TYPE, MAX_TYPED_PARTS)):
            if beyond := next(itertools.islice(mark.finditer(raw), most, None), None):
                raw = raw[: beyond.start()]
    # The parser takes quadratic time over a line of encoded words that never end.
    if len(raw) > 20_000 and raw.count(b"=?") > 100:
        raw = LONG_LINE.sub(lambda line: line[0].replace(b"=?", b"= ?"), raw)
    return raw


def _opened(raw: bytes) -> tuple[Any, str]:
    """The parser's result and the text. A broken body costs the message only that."""
    with suppress(ParseError):
        mail = parse_email(raw, mode="lazy")
        if any(warning.kind == "charset-fallback" for warning in mail.warnings):
            mail = parse_email(CHARSET.sub(b"unknown", raw), mode="lazy")
        return mail, body_text(mail.text_plain, mail.text_html, raw)
    for readable in (raw, HEADER_END.split(raw, 1)[0]):
        with suppress(ParseError):
            return parse_email(readable, mode="metadata"), ""
    raise NotMail("not an RFC 5322 message")


def _subject(headers: Headers, raw: bytes) -> str:
    subject = headers.get("subject", ("",))[0]
    # Senders glue encoded words to their neighbours, or fold them, and the parser is strict.
    if "?=" in subject and (written := RAW_SUBJECT.search(raw)):
        spaced = ENCODED_WORD.sub(lambda word: b" %s " % b"".join(word[0].split()), written[1])
        subject = parse_email(b"Subject: %s\n\n" % b" ".join(spaced.split())).subject
    return one_line(subject)


def _addresses(parsed: list[Any], values: list[str] | None) -> list[str]:
    if not values:
        return []
    found = [mailbox.address for mailbox in parsed]
    joined = "".join(found)
    sound = len(values) == 1 and 0 < len(found) == joined.count("@")
    if sound and not NOT_IN_ADDRESS.search(joined):
        return bare(found)
    return salvage(", ".join(values))


def _stand_in(headers: Headers) -> str:
    """Bounces often come from a bare `MAILER-DAEMON`, and some mail has no `From` at all."""
    for name in ("sender", "return-path"):
        if found := salvage(", ".join(headers.get(name, ()))):
            return found[0]
    words = "".join(headers.get("from", ())).lower().strip(' <>"')
    if "<>" in "".join(headers.get("from", ())):
        return NULL_SENDER
    if words.replace("-", "").isalnum() and len(words) < MAX_ADDRESS // 2:
        return f"{words}@sender.invalid"
    return UNKNOWN_SENDER


def _ids(headers: Headers, name: str) -> list[str]:
    return message_ids(headers[name][0]) if name in headers else []


def _derived_id(headers: Headers, body: str) -> str:
    """The same for every copy of the message, whatever its line ends or flags."""
    parts = [value for name in IDENTIFYING for value in headers.get(name, ())]
    if "date" not in headers and "received" not in headers:
        parts.append(body[:200])
    text = " ".join(" ".join(parts).split())
    return f"<{xxh3_128_hexdigest(text.encode())}{DERIVED_ID}"


def _kept(headers: Headers) -> dict[str, str]:
    present = sorted(KEPT_HEADERS.keys() & headers.keys())
    kept = {KEPT_HEADERS[key]: one_line(headers[key][0]) for key in present}
    kind = headers.get("content-type", ("",))[0]
    if kind[:16].lower() == "multipart/report":
        kept["Content-Type"] = one_line(kind)
    return kept
