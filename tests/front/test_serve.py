import signal
import socket
import stat

from inboxrank.streams.client import Client
from inboxrank.streams.connection import Connection
from scripts.servers import Redis

from .conftest import TOKEN, asking, bearer, mail, run, served, streamed, until, worker


def test_state_and_links_outlive_a_kill_in_the_state_dir(tmp_path, user):
    folder, done = (
        tmp_path / "state",
        {"type": "action", "id": "<1@corp.example>", "action": "done"},
    )
    with served("serve", state_dir=folder) as first:
        first.post(asking(user, 1), asking(user, 2))
        token = first.token_of(user)
        second = run("serve", "--state-dir", folder, "--port", 0)
        assert (second.returncode, second.stderr.count("\n")) == (1, 1)
        assert first.http.post(f"/api/users/{user}/feedback", json=done).status_code == 202
        first.process.kill()

    with served("serve", state_dir=folder) as again:
        assert again.link.partition("#")[2] == first.link.partition("#")[2]
        again.http.headers.update(bearer(token))
        assert [item["subject"] for item in again.items(user)] == ["Matter 2"]
        for path in (folder, *(file for file in folder.iterdir() if file.stat().st_size)):
            assert not path.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO), path


def test_a_restart_serves_stored_lists_and_outwaits_a_lost_redis(tmp_path, need, user):
    need(*Redis.programs)
    with Redis(tmp_path) as redis:
        flags = ["serve", "--redis", redis.url, "--token", TOKEN]
        with served(*flags) as first:
            assert TOKEN not in first.link
            first.post(mail(user, 1))
            with first.http.stream("GET", f"/api/users/{user}/stream") as response:
                first.process.send_signal(signal.SIGTERM)
                response.read()
            assert first.process.wait(30) == 0

        link = run(*flags, "--link", user).stdout
        with served(*flags) as second:
            second.http.headers.update(bearer(link.strip().partition("#token=")[2]))
            assert [item["subject"] for item in second.items(user)] == ["Matter 1"]
            redis.kill()
            answer = second.http.get(f"/api/users/{user}/status")
            assert (answer.status_code, answer.json()) == (
                503,
                {"detail": "Redis cannot be reached"},
            )
            with second.http.stream("GET", f"/api/users/{user}/stream") as response:
                assert ["redis"] in (clock["faults"] for clock in streamed(response, "clock"))
            done = {"type": "action", "id": "<1@corp.example>", "action": "done"}
            assert second.http.post(f"/api/users/{user}/feedback", json=done).status_code == 503
            redis.start()
            until(lambda: second.http.get(f"/api/users/{user}/shelved").is_success)
            until(lambda: not second.items(user))


def test_a_new_server_starts_from_the_lists_on_kafka(services, prefix, user):
    with worker(services, prefix) as flags:
        with Client(Connection(services.broker, prefix=prefix, partitions=2)) as client:
            client.publish(mail(user, 1))
            published = until(client.lists)[user]
        with served("serve", *flags) as server:
            record = server.http.get(f"/api/users/{user}/ranking").json()
            assert record["items"] == published.model_dump(mode="json")["items"]
            server.process.send_signal(signal.SIGINT)
            assert server.process.wait(30) == 0


def test_bad_settings_get_one_line():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        for flags, text in [
            (["--port", port], "Cannot listen"),
            (["--public-url", "corp.example"], "takes a URL"),
            (["--token", "short"], "16 or more"),
            (["--broker", f"127.0.0.1:{port}"], "needs Redis"),
        ]:
            result = run("serve", *flags)
            assert result.returncode == 1
            assert text in result.stderr
            assert result.stderr.count("\n") == 1


def test_the_demo_fills_a_running_service(brokered):
    result = run("demo", "--publish", *brokered.flags[2:])
    assert result.returncode == 0, result.stderr
    until(lambda: "Board slides" in brokered.subjects("ana@corp.example"), 120)
    assert "set --broker" in run("demo", "--publish").stderr
