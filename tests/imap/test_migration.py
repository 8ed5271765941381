"""A ledger as version 0.1 wrote it, for the account that `lived_in` makes."""

import re
import shutil
import sqlite3
from contextlib import closing
from datetime import timedelta
from pathlib import Path

import pytest

from inboxrank.sources import SourceError
from inboxrank.sources.imap.ledger import FORMAT, key_of
from tests.imap.commands import run
from tests.imap.dovecot import ARCHIVE, JUNK, SENT, TRASH
from tests.sources.letters import MEI, RAJ, START, id_of, letter

STORED = Path(__file__).with_name("stored")
USER, ALIAS = "released@corp.example", "r.silva@corp.example"
SETTINGS = {"days": 3_650, "destination": key_of("service")}
MARKED = "KEYWORD $Important"
MOVED = {"attic": ARCHIVE, "filed": "Projects", "heap": TRASH, "pit": JUNK}


def lived_in(rig, catch_up):
    """`catch_up` stands where the released bridge ran, marking `marked` and `cleared`."""
    rig.user = USER
    rig.create("Projects")
    with rig.server.client(USER) as client:
        for hours, name in enumerate(("starred", "asked", *MOVED, "marked", "cleared")):
            flags = ["\\Seen", "\\Flagged"] * (name == "starred")
            raw = letter(name, f"{name}@corp.example", USER, hours)
            client.append("INBOX", raw, flags, START + timedelta(hours=hours))
        for name in ("reply", "other"):
            raw = letter(name, ALIAS, RAJ, 9, In_Reply_To=id_of("asked"))
            client.append(SENT, raw, (), START + timedelta(hours=9))
    for folder in ("INBOX", SENT, ARCHIVE, TRASH, JUNK):
        rig.server.set_validity(USER, folder, 7)
    catch_up()
    for name, folder in MOVED.items():
        rig.do("move", name, folder)
    rig.do("remove_flags", "cleared", ["$Important"])
    catch_up()


def test_a_released_ledger_resumes_with_nothing_repeated_or_lost(rig):
    lived_in(rig, lambda: rig.do("add_flags", "marked", ["$Important"]))
    shutil.copytree(STORED, rig.folder)
    assert rig.once(**SETTINGS) == []
    assert [event.aliases for event in rig.events if event.type == "profile"] == [[ALIAS]]

    rig.do("remove_flags", "starred", ["\\Flagged"])
    rig.do("add_flags", "asked", ["\\Answered"])
    for name, folder in MOVED.items():
        rig.do("move", name, "INBOX", folder=folder)
    assert rig.once(**SETTINGS) == ["unstarred starred", *(f"restored {name}" for name in MOVED)]
    rig.bridge(**SETTINGS).undo()
    assert (rig.said[-1], rig.having(MARKED)) == ("removed 1 marks", set())
    assert "label cleared" in rig.once(days=3_650, destination="another")


def test_a_redis_that_a_released_bridge_fed_is_not_fed_again(rig, services, prefix, tmp_path):
    redis = ["--redis", services.redis, "--prefix", prefix]
    rig.deliver("fed")
    rig.once(destination=key_of(f"{services.redis} {prefix}"))
    (tmp_path / "mail.eml").write_bytes(rig.mail("stored", sender=MEI)[0])
    run("replay", tmp_path / "mail.eml", *redis)
    rig.deliver("new", sender="kofi@corp.example")
    printed = run(*rig.flags(), *redis, "--once").stdout
    assert set(re.findall(r"About (\w+)", printed)) == {"stored", "new"}


def test_a_ledger_from_a_later_version_is_left_alone(rig):
    rig.once()
    (path,) = rig.folder.glob("imap-*")
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("UPDATE state SET format = ?", (FORMAT + 1,))
    before = path.read_bytes()
    with pytest.raises(SourceError, match="newer version"):
        rig.once()
    assert path.read_bytes() == before
