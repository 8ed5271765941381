"""A small IMAP server on loopback, to stand in for providers that the tests cannot reach.

It has one account, and takes only messages of plain text.
"""

import base64
import socketserver
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from itertools import count

from imapclient import imap_utf7
from imapclient.response_parser import parse_response

from tests.imap.server import HOST, PASSWORD


@dataclass(eq=False)
class Stored:
    name: str
    raw: bytes
    time: datetime
    flags: set = field(default_factory=set)
    places: set = field(default_factory=set)
    """Its folders, or on Gmail its labels."""
    modseq: int = 1


class Serving:
    """For a `socketserver` that serves in a thread while it is entered."""

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class Double(Serving, socketserver.ThreadingTCPServer):
    daemon_threads = True
    greeting = "ready"
    capabilities = "IDLE AUTH=PLAIN"
    permanent_flags = r"\Seen \Answered \Flagged \Deleted \Draft \*"

    def __init__(self, folders):
        """`folders` gives each its attributes."""
        super().__init__((HOST, 0), Connection)
        self.folders, self.messages, self.connections = folders, {}, set()
        self.commands = []
        """Each with its folder, as `INBOX: UID FETCH 1 (FLAGS)`."""
        self.downloads = []
        """Each message's name with the section that was fetched."""
        self.interfere = lambda command: None
        """Given a command as in `commands`, may give the reply that ends it at once."""
        self.unfetchable, self.partial_fetches = set(), True
        self.ok = "OK Success"
        self.lock, self._modseqs, self._uids = threading.RLock(), count(2), {}

    @property
    def account(self):
        return {"host": HOST, "port": self.server_address[1], "security": "none"}

    def add(self, name, raw, time, *places, flags=()):
        with self.lock:
            self.messages[name] = Stored(name, raw.replace(b"\n", b"\r\n"), time)
            self.change(name, places=set(places), flags=set(flags))

    def change(self, name, **fields):
        with self.lock:
            vars(self.messages[name]).update(fields, modseq=next(self._modseqs))
            for folder in self.folders:
                uids = self._uids.setdefault(folder, [])
                inside = self.holds(folder, message := self.messages[name])
                if inside and message not in uids:
                    uids.append(message)
                elif not inside and message in uids:
                    uids[uids.index(message)] = None
            self.tell_idlers("* OK Something changed")

    def tell_idlers(self, line):
        for connection in list(self.connections):
            if connection.idle:
                connection.send(line)

    def uids(self, folder):
        return {uid: m for uid, m in enumerate(self._uids.get(folder, ()), 1) if m}

    def holds(self, folder, message):
        return folder in message.places

    def sign_in(self, mechanism, response):
        return self.ok if response.endswith(f"\0{PASSWORD}") else "NO Invalid credentials"

    def status(self, folder):
        yield f"{len(self.uids(folder))} EXISTS"
        yield "OK [UIDVALIDITY 1] Ok"
        yield f"OK [UIDNEXT {len(self._uids.get(folder, ())) + 1}] Ok"
        if "CONDSTORE" in self.capabilities:
            latest = max((m.modseq for m in self.messages.values()), default=1)
            yield f"OK [HIGHESTMODSEQ {latest}] Ok"

    def matches(self, message, key, value=None):
        return {
            "SINCE": lambda: message.time >= datetime.strptime(f"{value} Z", "%d-%b-%Y %z"),
            "MODSEQ": lambda: message.modseq >= value,
            "FLAGGED": lambda: "\\Flagged" in message.flags,
            "KEYWORD": lambda: value in message.flags,
            "X-GM-LABELS": lambda: value in message.places,
        }[key]()

    def item(self, folder, message, name):
        header, _, text = message.raw.partition(b"\r\n\r\n")
        if name.startswith("BODY.PEEK"):
            section = name.removeprefix("BODY.PEEK").partition("<")[0]
            self.downloads.append(f"{message.name} {section}")
            data = header + b"\r\n\r\n" if section == "[HEADER]" else text
            return f"BODY{section}{'<0>' * ('<' in name)} {{{len(data)}}}\r\n{data.decode()}"
        values = {
            "FLAGS": f"({' '.join(message.flags)})",
            "INTERNALDATE": f'"{message.time:%d-%b-%Y %H:%M:%S %z}"',
            "BODYSTRUCTURE": f'("TEXT" "PLAIN" ("CHARSET" "UTF-8") NIL NIL "8BIT" {len(text)} 1)',
        }
        return f"{name} {values[name]}"

    def store(self, folder, message, name, values, add):
        kept = {v for v in values if v in self.permanent_flags or "*" in self.permanent_flags}
        self.change(message.name, flags=message.flags | kept if add else message.flags - kept)


def quoted(name):
    return '"{}"'.format(imap_utf7.encode(name).decode().replace("\\", "\\\\"))


def decoded(word):
    if isinstance(word, tuple):
        return [decoded(each) for each in word]
    return imap_utf7.decode(word) if isinstance(word, bytes) else word


class Connection(socketserver.StreamRequestHandler):
    disable_nagle_algorithm = True
    folder = idle = None

    def send(self, line):
        with suppress(OSError):
            self.wfile.write(f"{line}\r\n".encode())

    def handle(self):
        server = self.server
        server.connections.add(self)
        self.send(f"* OK {server.greeting}")
        with suppress(OSError):
            while line := self.rfile.readline().strip():
                tag, _, command = line.partition(b" ")
                with server.lock:
                    if line == b"DONE":
                        tag, self.idle, reply = self.idle, None, server.ok
                    else:
                        reply = self.answer(tag, command)
                    if reply:
                        self.send(f"{tag.decode()} {reply}")
        server.connections.remove(self)

    def answer(self, tag, command):
        self.server.commands.append(logged := f"{self.folder}: {command.decode()}")
        if reply := self.server.interfere(logged):
            return reply
        if command == b"IDLE":
            self.idle = tag
            return self.send("+ idling")
        verb, *words = decoded(parse_response([command.removeprefix(b"UID ")]))
        return getattr(self, f"do_{verb.lower()}")(*words) or self.server.ok

    def do_capability(self):
        self.send(f"* CAPABILITY IMAP4rev1 {self.server.capabilities}")

    def do_enable(self, capability):
        self.send(f"* ENABLED {capability}")

    def do_authenticate(self, mechanism):
        self.send("+ ")
        return self.server.sign_in(mechanism, base64.b64decode(self.rfile.readline()).decode())

    def do_list(self, *_):
        for name, attributes in self.server.folders.items():
            self.send(f'* LIST ({attributes}) "/" {quoted(name)}')

    def do_select(self, folder, writable=True):
        if folder not in self.server.folders:
            return "NO No such folder"
        self.folder = folder
        self.send(f"* OK [PERMANENTFLAGS ({self.server.permanent_flags * writable})] Ok")
        for line in self.server.status(folder):
            self.send(f"* {line}")
        return None

    def do_examine(self, folder):
        return self.do_select(folder, writable=False)

    def do_search(self, *terms):
        found = self.server.uids(self.folder).items()
        uids = (f" {uid}" for uid, message in found if self.server.matches(message, *terms))
        self.send(f"* SEARCH{''.join(uids)}")

    def do_fetch(self, uids, items):
        server, chosen = self.server, self.chosen(uids)
        wants_body = any(item.startswith("BODY") for item in items)
        bad = {uid for uid, m in chosen.items() if wants_body and m.name in server.unfetchable}
        for uid, message in chosen.items():
            if uid not in bad and (server.partial_fetches or not bad):
                values = " ".join(server.item(self.folder, message, item) for item in items)
                self.send(f"* {uid} FETCH (UID {uid} {values})")
        return bad and "NO Some messages could not be FETCHed (Failure)"

    def do_store(self, uids, how, values):
        for message in self.chosen(uids).values():
            name = how[1:].removesuffix(".SILENT")
            self.server.store(self.folder, message, name, set(values), how[0] == "+")

    def chosen(self, uids):
        there = self.server.uids(self.folder)
        return {uid: there[uid] for uid in map(int, str(uids).split(",")) if uid in there}
