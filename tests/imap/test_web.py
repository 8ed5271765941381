"""`inboxrank imap --web` through its API, and what it keeps."""

import re

from tests.front.conftest import served
from tests.imap.commands import run, serving
from tests.imap.rig import Rig, until
from tests.sources.letters import MEI, id_of

ASK = "Could you send me the signed lease?"


def names(page, user):
    return {item["id"][1:].partition("@")[0] for item in page.items(user)}


def test_an_item_has_its_link_and_its_excerpt_until_it_closes(rig):
    rig.deliver("lease", body=ASK)
    with serving(rig) as page:
        (item,) = page.items(rig.user)
        assert (item["excerpt"], item["link"]) == (ASK, "mid:lease@corp.example")
        page.post(rig.now("action", action="done", id=id_of("lease")))
        assert page.items(rig.user) == []
    for path in rig.folder.rglob("*"):
        assert not path.stat().st_mode & 0o077 or path.suffix == ".lock"
        assert path.is_dir() or b"signed lease" not in path.read_bytes()
    assert rig.folder.stat().st_mode & 0o777 == 0o700


def test_a_restart_shows_the_list_without_the_libraries_that_it_does_not_need(rig, monkeypatch):
    rig.deliver("lease", body=ASK)
    run(*rig.flags(), "--once")
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    with serving(rig) as page:
        assert names(page, rig.user) == {"lease"}
        imported = set(re.findall(r"^import time:.*\| +(\w+)", page.printed(), re.MULTILINE))
    assert "fastapi" in imported
    assert not imported & {"scipy", "sklearn", "networkx", "redis", "kafka", "msal"}


def test_a_refused_password_ends_it_with_no_page(rig):
    done = run(*rig.flags(), "--web", "--web-port", "0", "--password-command", "echo wrong")
    assert done.returncode == 1
    assert "Authentication failed" in done.stderr
    assert "Open" not in done.stderr


def test_a_forgotten_user_stays_away_and_a_lost_store_is_filled_again(rig):
    rig.deliver("first")
    assert "About first" in run(*rig.flags(), "--once").stdout
    for path in set(rig.folder.iterdir()) - set(rig.folder.glob("imap-*")):
        path.unlink()
    with serving(rig) as page:
        assert names(page, rig.user) == {"first"}
        page.post(rig.now("forget"))
        until(lambda: not list(rig.folder.glob("imap-*.sqlite")))
        rig.deliver("second", sender=MEI)
        assert page.items(rig.user) == []
    done = run(*rig.flags(), "--web", "--web-port", "0")
    assert (done.returncode, "was forgotten" in done.stderr) == (1, True)
    assert "About second" in run(*rig.flags(), "--once", "--start-over").stdout


def test_a_user_forgotten_while_the_bridge_was_off_stays_away(rig):
    rig.deliver("first")
    run(*rig.flags(), "--once")
    with served("serve", "--state-dir", rig.folder) as page:
        assert names(page, rig.user) == {"first"}
        page.post(rig.now("forget"))
        until(lambda: page.items(rig.user) == [])
    rig.deliver("second")
    done = run(*rig.flags(), "--once")
    assert (done.returncode, done.stdout) == (1, "")
    assert not list(rig.folder.glob("imap-*.sqlite"))


def test_beside_it_another_page_is_refused_and_a_plain_command_keeps_nothing(rig):
    other = Rig(rig.server, rig.folder)
    other.deliver("theirs")
    with serving(rig):
        refused = run(*other.flags(), "--web", "--web-port", "0")
        plain = run(*other.flags(), "--once")
    assert (refused.returncode, "--state-dir" in refused.stderr) == (1, True)
    assert (plain.returncode, "About theirs" in plain.stdout) == (0, True)
    assert "ranks in memory" in plain.stderr


def test_a_second_command_on_a_redis_with_no_broker_is_refused(rig, services, prefix, tmp_path):
    redis = ["--redis", services.redis, "--prefix", prefix]
    (tmp_path / "mail.eml").write_bytes(rig.mail("file")[0])
    rig.deliver("first")
    with serving(rig, *redis) as page:
        others = (
            ["serve", "--port", "0"],
            ["replay", tmp_path / "mail.eml"],
            [*Rig(rig.server, tmp_path / "other").flags(), "--once"],
        )
        for other in others:
            done = run(*other, *redis)
            assert (done.returncode, len(done.stderr.splitlines())) == (1, 1), done.stderr
        rig.deliver("second", sender=MEI)
        until(lambda: names(page, rig.user) == {"first", "second"})
    assert "About second" in run(*rig.flags(), *redis, "--once").stdout
