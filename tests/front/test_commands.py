import json
import os
import pty
import signal
import subprocess
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from jsonschema import Draft7Validator

from inboxrank.cli.playback import LONGEST_LULL, Pace
from inboxrank.models.contract.events import BODY_READ, InvalidEvent
from inboxrank.models.contract.schema import ranking_schema
from inboxrank.models.mail.decoding import validate
from inboxrank.state.errors import ServiceError
from inboxrank.streams.client import Client
from inboxrank.streams.connection import Connection
from scripts.servers import Kafka

from .conftest import INBOXRANK, events_file, mail, running, until, worker

ANA, MEI = "ana@corp.example", "mei@corp.example"
HOSTILE = "[red]x[/red] :smile: \x1b]0;title\x07\x1b[2J\x9b31m\u202e\r\nend"


def run(*arguments, **options):
    return subprocess.run([INBOXRANK, *arguments], capture_output=True, text=True, **options)


def on_a_terminal(*arguments, stop_when=lambda _: False):
    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "140", "LINES": "40"}
    shown = b""
    with running(*arguments, stdout=theirs, stderr=theirs, env=environment):
        os.close(theirs)
        with suppress(OSError):
            while not stop_when(shown) and (chunk := os.read(ours, 65_536)):
                shown += chunk
    os.close(ours)
    return shown.decode(errors="replace")


def test_the_demo_in_a_pipe_is_short_and_plain_and_ignores_any_broker():
    result = run("demo", env=os.environ | {"INBOXRANK_BROKER": "not an address"})
    assert (result.returncode, result.stderr) == (0, "")
    assert "invented" in result.stdout
    assert "Needs your reply" in result.stdout
    assert "\x1b" not in result.stdout
    assert len(result.stdout.splitlines()) < 30


def test_the_demo_on_a_terminal_redraws_its_list():
    shown = on_a_terminal("demo", stop_when=lambda shown: shown.count(b"Needs your reply") > 3)
    assert len(set(shown.split("Needs your reply")[1:])) > 2


def test_every_event_gives_one_record_and_nothing_else_reaches_stdout(tmp_path):
    forget = {"type": "forget", "user": MEI, "time": "2021-03-01T10:00:00Z"}
    path = events_file(tmp_path, [mail(ANA, 1), mail(MEI, 2), mail(ANA, 1), mail(ANA, 3), forget])
    result = run("replay", path, "--rankings", "-", "--every-event", "--ranker", "newest")
    *records, tombstone = map(json.loads, result.stdout.splitlines())
    assert [(r["user"], r["sequence"]) for r in records] == [(ANA, 1), (MEI, 1), (ANA, 1), (ANA, 2)]
    assert tombstone is None
    Draft7Validator(ranking_schema()).validate(records[-1])
    assert "5 events of 2 users" in result.stderr


def test_contacts_are_written_and_a_bad_line_is_reported(tmp_path):
    path = events_file(tmp_path, [mail(ANA, 1, cc=[MEI]), {"type": "tick"}, mail(ANA, 2, MEI)])
    result = run("replay", path, "--contacts", tmp_path / "contacts", "--no-training")
    assert result.returncode == 1
    assert "mail.jsonl:2: user" in result.stderr
    assert "Matter 2" in result.stdout
    rows = [json.loads(line) for line in (tmp_path / "contacts").read_text().splitlines()]
    assert {row["contact"] for row in rows} == {ANA, MEI, "raj@corp.example"}
    assert all(row["cliques"] == 1 and len(row["lspr"]) == 5 for row in rows)


def test_lists_come_out_while_standard_input_is_open_and_a_closed_pipe_is_quiet():
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with running("replay", "-", "--rankings", "-", bufsize=0, **pipes) as process:
        process.stdin.write(json.dumps(mail(ANA, 1)).encode() + b"\n")
        assert json.loads(process.stdout.readline())["waiting"] == 1
        process.stdout.close()
        process.stdin.write(json.dumps(mail(ANA, 2)).encode() + b"\n")
        assert process.stderr.read() == b""


def test_an_interrupt_ends_a_replay_without_a_traceback(tmp_path):
    path = events_file(tmp_path, [mail(ANA, 1), mail(ANA, 59)])
    pipes = dict.fromkeys(("stdout", "stderr"), subprocess.PIPE)
    # A shell's background job ignores SIGINT, and its children would too.
    pipes["preexec_fn"] = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    with running("replay", path, "--speed", "1", "--rankings", "-", **pipes) as process:
        assert json.loads(process.stdout.readline())["waiting"] == 1
        process.send_signal(signal.SIGINT)
        assert process.stderr.read().strip() == b"Aborted!"


def test_mail_text_cannot_steer_a_terminal(tmp_path):
    path = events_file(tmp_path, [mail(ANA, 1, subject=HOSTILE)])
    shown = on_a_terminal("replay", path)
    assert "[red]x[/red] :smile:" in shown
    assert not any(code in shown for code in ("\x1b]", "\x07", "\x1b[2J", "\x9b", "\u202e"))


@pytest.mark.parametrize(
    ("flags", "text"),
    [
        (["--rankings", "mail.jsonl"], "would be overwritten"),
        (["--rankings", "no/such/folder"], "Cannot write"),
        (["--speed", "0"], "--speed"),
    ],
)
def test_bad_flags_are_refused_and_lose_nothing(tmp_path, flags, text):
    path = Path(events_file(tmp_path, [mail(ANA, 1)]))
    result = run("replay", path, *flags, cwd=tmp_path)
    assert result.returncode
    assert text in result.stderr.splitlines()[-1]
    assert json.loads(path.read_text()) == mail(ANA, 1)


def test_pace_follows_the_mail_but_not_a_stray_date(monkeypatch):
    monkeypatch.setattr("time.monotonic", lambda: 100.0)
    pace, start = Pace(60), datetime(2021, 3, 1, tzinfo=UTC)
    times = [start + timedelta(minutes=minutes) for minutes in (0, 2, 1, 3, 10**6, 4, 5)]
    due = [pace(validate({"type": "tick", "user": ANA, "time": time})) for time in times]
    assert due == [0, 2, 2, 3, 3 + LONGEST_LULL, 3 + LONGEST_LULL, 4 + LONGEST_LULL]


def test_replay_to_a_broker_then_watch_and_subscribe(tmp_path, services, prefix):
    path = events_file(tmp_path, [mail(ANA, 1), mail(MEI, 2), mail(ANA, 3, subject=HOSTILE)])
    connection = Connection(services.broker, prefix=prefix, partitions=2)
    with worker(services, prefix) as flags, Client(connection) as client:
        assert "is for an embedded replay" in run("replay", path, "--rankings", "-", *flags).stderr
        assert "Published 3 events" in run("replay", path, *flags).stdout
        until(lambda: sorted(ranking.waiting for ranking in client.lists().values()) == [1, 2])

        plain = run("watch", "--once", *flags).stdout
        assert ANA in plain and MEI in plain and "\x1b" not in plain
        record = json.loads(run("watch", MEI.upper(), "--once", "--json", *flags).stdout)
        assert record["user"] == MEI
        shown = on_a_terminal("watch", ANA, *flags, stop_when=lambda shown: b"Matter 1" in shown)
        assert "Matter 1" in shown and MEI not in shown

        updates = client.subscribe(ANA)
        assert next(updates).ranking.waiting == 2
        client.publish({"type": "forget", "user": ANA, "time": "2021-03-01T10:00:00Z"})
        assert any(update.ranking is None for update in updates)
        assert list(client.lists()) == [MEI]


def test_the_client_keys_cuts_confirms_and_outlives_an_outage(tmp_path, need, prefix):
    need(*Kafka.programs, "kcat")
    with (
        Kafka(tmp_path) as kafka,
        Client(Connection(kafka.broker, prefix=prefix, partitions=1), timeout=3) as client,
    ):
        with pytest.raises(InvalidEvent, match="from"):
            client.publish(mail(ANA, 1, sender=None))
        client.publish(mail(ANA.upper(), 1, body="é" * 2_000_000))
        read = ["kcat", "-b", kafka.broker, "-t", f"{prefix}.events", "-Ceq", "-K", " "]
        key, value = subprocess.check_output(read, text=True).split(" ", 1)
        assert (key, json.loads(value)["body"]) == (ANA, "é" * BODY_READ)

        batches = client.batches()
        assert next(batches) == []
        kafka.kill()
        with pytest.raises(ServiceError, match="did not confirm"):
            client.publish(mail(ANA, 2))

        kafka.start()
        write = ["kcat", "-b", kafka.broker, "-t", f"{prefix}.rankings", "-PZ", "-K", " "]
        subprocess.run(write, input=f"{ANA} \n", text=True, check=True)
        assert [(update.user, update.record) for update in next(filter(None, batches))] == [
            (ANA, None)
        ]
        client.publish(mail(ANA, 3))
        assert "Matter 3" in subprocess.check_output(read, text=True)
