import tempfile
from pathlib import Path

import pytest

from inboxrank.sources.imap import bridge
from inboxrank.sources.imap.credentials import PASSWORD_VARIABLE
from tests.imap.cyrus import UNPACKED, Cyrus
from tests.imap.dovecot import Dovecot
from tests.imap.rig import Rig
from tests.imap.server import PASSWORD


@pytest.fixture(scope="session")
def dovecot(need):
    need("dovecot")
    with tempfile.TemporaryDirectory() as folder, Dovecot(Path(folder)) as server:
        yield server


@pytest.fixture(scope="session")
def cyrus():
    if not UNPACKED.exists():
        pytest.skip("Cyrus is not unpacked (on Debian, .ci/run does that)")
    with tempfile.TemporaryDirectory() as folder, Cyrus(Path(folder)) as server:
        yield server


@pytest.fixture
def server(request):
    """Dovecot, unless the test is parametrised with another's name."""
    return request.getfixturevalue(getattr(request, "param", "dovecot"))


@pytest.fixture
def rig(server, tmp_path, monkeypatch):
    monkeypatch.setenv(PASSWORD_VARIABLE, PASSWORD)
    return Rig(server, tmp_path / "state")


@pytest.fixture
def quick_polls(monkeypatch):
    monkeypatch.setattr(bridge, "POLL_SECONDS", 0.05)
