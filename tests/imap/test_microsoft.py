"""The bridge, and the real msal, against doubles of Microsoft 365."""

import pytest

from inboxrank.sources import SourceError
from tests.imap.microsoft import CLIENT_ID, NOT_MAIL, SENT, USER_CODE, Authority, Exchange
from tests.imap.rig import until
from tests.sources.letters import RAJ

FLAG = "\\Flagged"


@pytest.fixture
def authority(tmp_path, monkeypatch):
    for variable in ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"):
        monkeypatch.delenv(variable, raising=False)
    monkeypatch.setenv("no_proxy", "*")
    with Authority(tmp_path) as authority:
        yield authority


@pytest.fixture
def server(authority):
    with Exchange(authority.tokens) as exchange:
        yield exchange


@pytest.fixture
def app(authority):
    return {"client_id": CLIENT_ID, "authority": authority.url, "ca_file": authority.ca_file}


def flagged(server):
    return {name for name, message in server.messages.items() if FLAG in message.flags}


def test_one_sign_in_by_device_code_serves_later_starts(rig, authority, app):
    authority.pending_polls = 1
    rig.add("ask", "INBOX")
    assert rig.once(**app) == ["received ask"]
    assert rig.once(**app) == []
    assert len(rig.lines(USER_CODE)) == 1
    assert authority.grants == ["device_code"]
    assert {file.stat().st_mode & 0o777 for file in rig.folder.iterdir()} == {0o600}


def test_a_token_that_expires_is_refreshed(rig, server, authority, app):
    authority.lifetime = 60
    with rig.following(**app):
        until(lambda: sum(bool(each.idle) for each in list(server.connections)) == 2)
        authority.tokens.clear()
        server.tell_idlers("* BYE Session invalidated - AccessTokenExpired")
        until(lambda: authority.tokens)
        rig.add("ask", "INBOX")
        until(lambda: rig.listed() == ["ask"])
    assert authority.grants == ["device_code", "refresh_token"]


def test_a_revoked_refresh_token_leads_to_a_new_sign_in(rig, authority, app):
    authority.lifetime = 60
    rig.once(**app)
    authority.errors["refresh_token"] = {"error": "invalid_grant"}
    rig.once(**app)
    assert len(rig.lines(USER_CODE)) == 2


def test_failed_sign_ins_give_the_words_and_the_cure(rig, server, authority, app):
    with pytest.raises(SourceError, match=r"AUTHENTICATE failed.*--client-id"):
        rig.once()
    words = "AADSTS7000218: The request body must contain a secret.\r\nTrace ID: 1"
    authority.errors["device_code"] = {"error": "invalid_client", "error_description": words}
    with pytest.raises(SourceError, match=r"must contain a secret.*public client flows"):
        rig.once(**app)
    authority.errors.clear()
    server.interfere = lambda c: "LIST" in c and "BAD User is authenticated but not connected."
    with pytest.raises(SourceError, match=r"not connected.*IMAP is switched on"):
        rig.once(**app)


def test_what_is_not_mail_is_skipped(rig, server, app):
    for number, folder in enumerate(NOT_MAIL):
        rig.add(f"entry{number}", folder)
    subject = "Retrieval using the IMAP4 protocol failed for the following message: 7"
    rig.add("contact", "Projekte", Subject=subject)
    rig.add("mail", "Projekte")
    assert rig.once(**app) == ["received mail"]
    assert not [command for command in server.commands if command.startswith(NOT_MAIL)]


def test_the_mark_is_the_flag_and_never_a_star(rig, server, app):
    for hours, name in enumerate(("old", "mid", "new"), -5):
        rig.add(name, "INBOX", hours=hours, sender=f"{name}@corp.example")
    rig.add("own", "INBOX", hours=-9, flags=[FLAG])
    marking = {**app, "mark": True, "mark_top": 4}
    with rig.following(**marking):
        until(lambda: flagged(server) == {"own", "old", "mid", "new"})
        rig.add("yes", SENT, to="new@corp.example", answers="new")
        rig.add("done", SENT, to=RAJ, answers="own")
        server.change("mid", places={"Archiv"})
        until(lambda: flagged(server) == {"own", "old"})
    rig.once(**marking, destination=None)
    rig.bridge(**app).undo()
    rig.once(**app)
    assert flagged(server) == {"own"}
    assert {line for line in rig.story() if "star" in line or "label" in line} == {"starred own"}
    server.change("old", flags={FLAG})
    assert rig.once(**app) == ["starred old"]


def test_a_keyword_that_is_not_kept_stops_only_the_marking(rig, app):
    rig.add("ask", "INBOX")
    assert rig.once(**app, mark=True, keyword="$label1") == ["received ask"]
    assert rig.lines("does not keep the keyword $label1")
