"""What `inboxrank replay` prints and keeps."""

import subprocess

import pytest

from tests.sources.letters import ANA, RAJ, letter, mbox

from .conftest import INBOXRANK, events_file, mail, run, served, until


def replay(*arguments):
    return subprocess.run([INBOXRANK, "replay", *arguments], capture_output=True, text=True)


def subjects(page):
    return {item["subject"] for item in page.items(ANA)}


def test_it_prints_as_many_rows_as_top_asks_each_with_name_need_and_due(tmp_path):
    asked = {"need": "task", "due": "2021-03-05", "from_name": "Raj Patel"}
    events = [mail(ANA, number, f"p{number}@corp.example", **asked) for number in range(40)]
    done = replay(events_file(tmp_path, events), "--top", "30", "--state-dir", tmp_path / "state")
    assert done.stdout.count("\n  Raj Patel ") == done.stdout.count("To do; due Fri 05 Mar") == 30
    assert done.stderr == ""
    assert not (tmp_path / "state").exists()


def test_it_says_when_the_owner_is_a_guess_and_when_no_mail_was_sent(tmp_path):
    (path := tmp_path / "mail").write_bytes(mbox(letter("ask")))
    remarks = replay(path).stderr
    assert f"The owner is a guess: {ANA}" in remarks
    assert "No sent mail was found" in remarks
    path.write_bytes(mbox(letter("ask"), letter("yes", ANA, RAJ, 1)))
    assert replay(path, "--user", ANA).stderr == ""


def test_triage_on_the_page_is_kept_apart_for_each_input(tmp_path):
    events = [mail(ANA, number, f"p{number}@corp.example") for number in (1, 2, 3)]
    done = {"type": "action", "action": "done", "user": ANA, "time": events[1]["time"]}
    web = ["--web", "--state-dir", tmp_path / "state"]
    with served("replay", path := events_file(tmp_path, events[:2]), *web) as page:
        until(lambda: len(subjects(page)) == 2)
        page.post(done | {"id": events[0]["id"]})
    events_file(tmp_path, events)
    with served("replay", path, *web, "--speed", "0.001") as page:
        until(lambda: subjects(page) == {"Matter 2", "Matter 3"})
    (other := tmp_path / "other").mkdir()
    for arguments in ([events_file(other, events)], [path, "--no-keep"]):
        with served("replay", *arguments, *web) as page:
            until(lambda: len(subjects(page)) == 3)


@pytest.mark.parametrize("running", [False, True])
def test_forget_reaches_what_a_replay_has_kept(tmp_path, running):
    events = [mail(user, number, "p@corp.example") for number, user in enumerate((ANA, RAJ))]
    state = ["--state-dir", tmp_path / "state"]
    with served("replay", events_file(tmp_path, events), "--web", *state) as page:
        until(lambda: subjects(page))
        assert not running or run("forget", ANA, *state).stderr == ""
    assert running or run("forget", ANA, *state).stderr == ""
    kept = b"".join(path.read_bytes() for path in tmp_path.glob("state/*/*.sqlite*"))
    assert (b"Matter 0" in kept, b"Matter 1" in kept) == (False, True)
