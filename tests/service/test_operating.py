"""Metrics, health, logs and `status`."""

import json
import logging

import psutil

from inboxrank.streams.runtime import metrics
from inboxrank.streams.runtime.logs import JsonLines

from .mail import office, received
from .systems import ROOT, until


def test_a_worker_reports_on_itself_and_listens_on_loopback_alone(deploy, tmp_path):
    system = deploy()
    assert "No worker is running" in system.cli("status").stdout
    worker = system.worker().ready()
    system.feed(*office(), received(1), received(1), b"bad")
    assert worker.metric("inboxrank_events_total", outcome="applied") == len(office()) + 1
    assert worker.metric("inboxrank_events_total", outcome="unchanged") == 1
    assert worker.metric("inboxrank_dead_letters_total") == 1
    assert worker.metric("inboxrank_lists_total") == len(system.records)
    assert worker.metric("inboxrank_cache_misses_total") == len(system.users()) == 6
    assert 0 < worker.metric("inboxrank_answered_mrr", order="listed") <= 1
    until(lambda: worker.metric("inboxrank_lag") == 0)

    sockets = psutil.Process(worker.child.pid).net_connections()
    assert [s.laddr for s in sockets if s.status == "LISTEN"] == [("127.0.0.1", worker.port)]
    assert list(tmp_path.iterdir()) == [worker.log]
    assert {line["level"] for line in worker.lines()} == {"info"}

    report = json.loads(system.cli("status", "--json").stdout)
    assert [report[name] for name in ("workers", "lag", "dead_letters", "users")] == [1, 0, 1, 6]
    system.feed(received(1, "new@corp.example"))
    known = system.cli("status", "NEW@corp.example").stdout
    assert "1 received, 0 sent" in known and "No sent mail yet" in known
    unknown = system.cli("status", "\x1b[2J@corp.example")
    assert (unknown.returncode, unknown.stderr.count("\n")) == (1, 1)
    assert "\x1b" not in unknown.stderr


def test_a_library_cannot_log_a_record():
    error = ValueError("Secret subject")
    record = logging.LogRecord(
        "faust", logging.ERROR, "", 0, "Dropped %r: %r", (b"Secret", error), (None, error, None)
    )
    line = JsonLines().format(record)
    assert "Secret" not in line
    assert json.loads(line)["error"] == "ValueError"


def test_every_metric_is_documented():
    page = (ROOT / "docs" / "operations.md").read_text()
    declared = [one for one in vars(metrics).values() if hasattr(one, "describe")]
    names = {one.describe()[0].name for one in declared if not isinstance(one, type)}
    assert len(names) > 10
    assert {name for name in names if f"`{name}" not in page} == set()
