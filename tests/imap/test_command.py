"""`inboxrank imap` as a user runs it, and signing in."""

import os
import pty
import re
from contextlib import suppress

import pytest
from click.testing import CliRunner
from imapclient import IMAPClient

from inboxrank.cli.main import main
from inboxrank.sources import SourceError
from inboxrank.sources.imap.account import account
from inboxrank.sources.imap.credentials import PASSWORD_VARIABLE
from inboxrank.streams.client import Client
from inboxrank.streams.connection import Connection
from scripts.servers import free_port
from tests.front.conftest import running
from tests.imap.commands import run
from tests.imap.dovecot import ASCII_PASSWORD, SENT, TOKEN
from tests.imap.rig import Rig, until
from tests.imap.server import HOST, PASSWORD
from tests.sources.letters import MEI, RAJ, id_of

MARKED = "KEYWORD $Important"


def test_embedded_it_prints_marks_and_undoes(rig):
    rig.deliver("budget")
    done = CliRunner().invoke(main, [*rig.flags(), "--once", "--mark"])
    assert done.exit_code == 0, done.output
    assert "About budget" in done.stdout
    assert "About budget" not in done.stderr
    assert rig.having(MARKED) == {"budget"}
    assert CliRunner().invoke(main, [*rig.flags(), "--undo"]).exit_code == 0
    assert rig.having(MARKED) == set()


def test_through_kafka_a_killed_bridge_and_a_restarted_server_lose_nothing(rig, services, prefix):
    service = ["--broker", services.broker, "--prefix", prefix, "--partitions", "1"]
    bridge = [*rig.flags(), *service, "--mark"]
    rig.deliver("first")
    with running("worker", *service, "--redis", services.redis):
        with running(*bridge):
            until(lambda: rig.having(MARKED) == {"first"}, 90)
        rig.server.restart()
        rig.deliver("second", hours=0, sender="mei@corp.example")
        with running(*bridge) as process:
            until(lambda: rig.having(MARKED) == {"first", "second"}, 90)
            rig.deliver("yes", SENT, 0, to=RAJ, answers="first")
            until(lambda: rig.having(MARKED) == {"second"})
            process.terminate()
            assert process.wait(30) == 0
    with Client(Connection(services.broker, prefix=prefix)) as client:
        assert [item.id for item in client.lists()[rig.user].items] == [id_of("second")]


def test_several_accounts_and_one_that_fails(rig, tmp_path):
    other = Rig(rig.server, rig.folder)
    rig.deliver("mine")
    other.deliver("theirs")
    (tmp_path / "secret").write_text(f"{PASSWORD}\r\n")
    (tmp_path / "accounts.toml").write_text(f"""
        host = "{HOST}"
        port = {rig.server.port()}
        security = "starttls"
        ca_file = "{rig.server.ca_file}"
        [[account]]
        user = "{rig.user}"
        password_file = "{tmp_path / "secret"}"
        [[account]]
        user = "{other.user}"
        auth = "oauth2"
        password_command = "echo {TOKEN}"
        [[account]]
        user = "nobody@corp.example"
        password_command = "echo wrong-secret"
    """)
    arguments = ["--accounts", tmp_path / "accounts.toml", "--state-dir", rig.folder, "--once"]
    done = CliRunner().invoke(main, ["imap", *map(str, arguments)])
    assert "About mine" in done.stdout
    assert "About theirs" in done.stdout
    assert f"nobody@corp.example: {HOST} refused the login or password" in done.stderr
    assert "wrong-secret" not in done.output
    assert done.exit_code == 1


def test_two_accounts_of_one_user_make_one_list(rig, tmp_path):
    other = Rig(rig.server, rig.folder)
    rig.deliver("mine", hours=-3, sender=MEI)
    rig.deliver("answered", hours=-4, flags=["\\Answered"])
    other.deliver("theirs", hours=-2, sender="kofi@corp.example")
    other.deliver("yes", SENT, sender=other.user, answers="answered", to=RAJ)
    (tmp_path / "accounts.toml").write_text(f'[[account]]\n[[account]]\nlogin = "{other.user}"')
    done = run(*rig.flags(), "--accounts", tmp_path / "accounts.toml", "--once")
    assert done.returncode == 0, done.stderr
    assert done.stdout.count(rig.user) == 1
    assert set(re.findall(r"About (\w+)", done.stdout)) == {"mine", "theirs"}
    assert f"{other.user} at {HOST}: up to date, with 2 messages" in done.stderr


def test_a_terminal_is_asked_for_the_password_and_shown_progress(rig, monkeypatch):
    monkeypatch.delenv(PASSWORD_VARIABLE)
    monkeypatch.setenv("TERM", "xterm")
    rig.deliver("budget")
    ours, theirs = pty.openpty()
    terminal = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    with running(*rig.flags(), "--once", **terminal, start_new_session=True) as process:
        os.close(theirs)
        shown = b""
        while f"Password for {rig.user} at {HOST}".encode() not in shown:
            shown += os.read(ours, 65_536)
        os.write(ours, f"{ASCII_PASSWORD}\n".encode())
        with suppress(OSError):
            while chunk := os.read(ours, 65_536):
                shown += chunk
        assert process.wait(30) == 0
    os.close(ours)
    assert "━" in shown.decode()
    assert b"About budget" in shown
    assert ASCII_PASSWORD.encode() not in shown
    assert PASSWORD_VARIABLE in run(*rig.flags(), "--once").stderr


@pytest.mark.parametrize(
    ("fields", "host"),
    [
        ({"user": "Ana@GoogleMail.com"}, "imap.gmail.com"),
        ({"user": "ana@hotmail.fr"}, "outlook.office365.com"),
        ({"user": "ana@corp.example", "login": "ana@icloud.com"}, "imap.mail.me.com"),
        ({"user": "ana@corp.example", "client_id": "app"}, "outlook.office365.com"),
        ({"user": "ana@gmail.com", "host": "proxy.example"}, "proxy.example"),
    ],
)
def test_the_hosts_of_big_providers_are_known(fields, host):
    assert account(fields).address == (host, 993)


@pytest.mark.parametrize("user", ["ana@corp.example", "ana@gmail.com.example", "ana@notgmail.com"])
def test_no_other_host_is_guessed(user):
    with pytest.raises(SourceError, match="give --host"):
        account({"user": user})


@pytest.mark.parametrize(
    ("flags", "advice"), [(["--broker", f"{HOST}:1"], "inboxrank serve"), (["--once"], "stops")]
)
def test_the_page_is_refused_beside_a_broker_or_a_single_run(rig, flags, advice):
    done = CliRunner().invoke(main, [*rig.flags(), "--web", *flags])
    assert done.exit_code == 2
    assert advice in done.stderr


def test_failures_to_connect_are_one_line(rig):
    for settings, reason in (
        ({"ca_file": None}, "is not trusted"),
        ({"ca_file": None, "security": "starttls", "port": rig.server.port()}, "is not trusted"),
        ({"host": "localhost"}, "mismatch"),
        ({"port": rig.server.port()}, "check --port and --security"),
        ({"port": free_port()}, "Connection refused"),
        ({"password_command": "exit 3"}, "status 3"),
        ({"password_env": "NO_SUCH_VARIABLE"}, "set NO_SUCH_VARIABLE"),
        ({"sent_folder": "Nowhere"}, "no folder named"),
    ):
        with pytest.raises(SourceError, match=reason):
            rig.bridge(**settings).run()


@pytest.mark.parametrize(("auth", "secret"), [("password", ASCII_PASSWORD), ("oauth2", TOKEN)])
def test_login_and_oauthbearer_where_nothing_else_is_offered(rig, monkeypatch, auth, secret):
    rig.deliver("one")
    real = IMAPClient.has_capability
    hidden = ("AUTH=PLAIN", "AUTH=XOAUTH2")
    monkeypatch.setattr(IMAPClient, "has_capability", lambda c, n: n not in hidden and real(c, n))
    assert rig.once(auth=auth, password_command=f"echo {secret}") == ["received one"]


def test_a_second_bridge_is_kept_out(rig):
    with rig.following(), pytest.raises(SourceError, match="another bridge"):
        rig.once()


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ('password = "hush"', "use password_env"),
        ('security = "none"', "only for a server on this machine"),
        ('keyword = "\\\\Deleted"', "plain keyword"),
        ('keyword = "$Junk"', "plain keyword"),
        ('pasword = "hush"', "pasword: Extra inputs"),
        ("days = ", "Invalid value"),
    ],
)
def test_unsafe_or_mistaken_settings_are_refused(tmp_path, monkeypatch, text, reason):
    monkeypatch.delenv(PASSWORD_VARIABLE, raising=False)
    path = tmp_path / "accounts.toml"
    path.write_text(f'[[account]]\nuser = "a@corp.example"\nhost = "imap.corp.example"\n{text}')
    done = CliRunner().invoke(main, ["imap", "--accounts", str(path), "--state-dir", str(tmp_path)])
    assert (done.exit_code, len(done.stderr.splitlines())) == (1, 1)
    assert reason in done.stderr
    assert "hush" not in done.stderr
