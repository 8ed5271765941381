"""Real servers for the tests that need them."""

import os
import uuid
from dataclasses import dataclass

import pytest

from scripts.servers import Kafka, Redis, missing

# A developer's own settings must not point a test at their real mail.
for name in list(os.environ):
    if name.startswith("INBOXRANK_") and not name.startswith("INBOXRANK_TEST_"):
        del os.environ[name]


@dataclass(frozen=True)
class Services:
    broker: str
    redis: str


def need(*programs):
    """Skip the test, and say what to install, unless these programs are there."""
    for program in programs:
        if advice := missing(program):
            pytest.skip(advice)


@pytest.fixture(name="need", scope="session")
def need_fixture():
    return need


@pytest.fixture(scope="session")
def services(tmp_path_factory):
    """The Kafka and Redis named by INBOXRANK_TEST_BROKER and _REDIS, or else a pair of our own."""
    broker, redis = os.getenv("INBOXRANK_TEST_BROKER"), os.getenv("INBOXRANK_TEST_REDIS")
    if broker and redis:
        yield Services(broker, redis)
        return
    need(*Kafka.programs, *Redis.programs)
    folder = tmp_path_factory.mktemp("services")
    with Redis(folder / "redis") as store, Kafka(folder / "kafka") as kafka:
        yield Services(kafka.broker, store.url)


@pytest.fixture(scope="session", autouse=True)
def _state_home(tmp_path_factory):
    """A command that is given no `--state-dir` must not open the developer's own."""
    os.environ["XDG_STATE_HOME"] = str(tmp_path_factory.mktemp("state-home"))


@pytest.fixture
def prefix():
    """A namespace of topics, groups and keys that no other test uses."""
    return f"test-{uuid.uuid4().hex[:12]}"


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _no_skip_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _no_skip_in_ci((yield))


def _no_skip_in_ci(report):
    if report.skipped and os.getenv("CI") and not hasattr(report, "wasxfail"):
        report.outcome = "failed"
        report.longrepr = f"CI allows no skips. {report.longrepr[-1]}"
    return report
