"""`forget`, `revoke` and `export`, as routes and as commands."""

import json
from io import BytesIO

import networkx
import redis

from scripts.servers import Redis

from .conftest import TOKEN, asking, bearer, mail, run, served, streamed, until


def test_revoking_ends_one_users_tokens_and_their_open_streams(server, user):
    server.post(mail(user, 1))
    until(lambda: server.items(user))
    own, other = server.token_of(user), server.token_of(f"other-{user}")
    with server.http.stream("GET", f"/api/users/{user}/stream", headers=bearer(own)) as response:
        lists = streamed(response)
        assert next(lists)["items"]
        assert server.http.delete(f"/api/users/{user}/token", headers=bearer(own)).is_success
        server.post(mail(user, 2, subject="After the end"))
        assert "After the end" not in json.dumps(list(lists))

    assert server.http.get(f"/api/users/{user}/ranking", headers=bearer(own)).status_code == 401
    assert server.accepts(other)
    assert server.accepts(server.token_of(user))
    assert "Matter 1" in server.subjects(user)


def test_forgetting_erases_each_time_and_new_mail_stays_hidden(server, user):
    for number in (1, 2):
        server.post(mail(user, number))
        until(lambda: server.items(user))
        token = server.token_of(user)
        assert server.http.delete(f"/api/users/{user}", headers=bearer(token)).status_code == 202
        assert not server.accepts(token)
        until(lambda: server.http.get(f"/api/users/{user}/ranking").status_code == 404)
        assert server.http.get(f"/api/users/{user}/export").status_code == 404
    assert server.http.delete("/api/users/nobody").status_code == 422


def test_an_export_holds_the_mailbox_or_its_graph(embedded, user):
    odd = "r&d<\x01@corp.example"
    embedded.post(mail(user, 1), mail(user, 2), mail(user, 3, odd))
    own = bearer(embedded.token_of(user))
    whole = embedded.http.get(f"/api/users/{user}/export", headers=own)
    assert whole.json()["user"] == user
    assert "Matter 2" in whole.text

    graphml = embedded.http.get(f"/api/users/{user}/export?format=graphml", headers=own).content
    graph = networkx.read_graphml(BytesIO(graphml))
    assert graph.edges["raj@corp.example", user] == {"messages": 2}
    assert len(graph) == 3


def test_the_commands_reach_a_running_server(embedded, user):
    embedded.post(asking(user, 1))
    assert "Matter 1" in run("export", user, *embedded.flags).stdout
    for command, left in [("revoke", {"Matter 1"}), ("forget", set())]:
        token = embedded.token_of(user)
        assert run(command, user.upper(), *embedded.flags).returncode == 0
        assert not embedded.accepts(token)
        assert embedded.subjects(user) == left
    unknown = run("export", user, *embedded.flags)
    assert (unknown.returncode, unknown.stdout) == (1, "")
    assert "not a mail address" in run("forget", "nobody", *embedded.flags).stderr


def test_the_commands_work_on_a_stopped_servers_folder(tmp_path):
    ana, raj, mei = (f"{name}@home.example" for name in ("ana", "raj", "mei"))
    with served("serve", state_dir=tmp_path) as server:
        server.post(*(asking(user, 1) for user in (ana, raj, mei)))
        tokens = [server.token_of(user) for user in (ana, raj, mei)]
    assert "<graphml" in run("export", ana, "--format", "graphml", *server.flags).stdout
    assert run("forget", ana, *server.flags).stderr == ""
    assert run("revoke", raj, *server.flags).stderr == ""
    with served("serve", state_dir=tmp_path) as server:
        assert [server.accepts(token) for token in tokens] == [False, False, True]
        assert server.http.get("/api/users").json()["users"] == [mei, raj]


def test_a_revocation_reaches_every_server_and_needs_no_redis(brokered, tmp_path, need, user):
    need(*Redis.programs)
    operator, flags = brokered.link.partition("#token=")[2], brokered.flags[2:]
    own, other = brokered.token_of(user), brokered.token_of(f"other-{user}")
    assert run("revoke", user, *flags, "--state-dir", tmp_path / "elsewhere").returncode == 0
    until(lambda: not brokered.accepts(own))
    with (
        Redis(tmp_path / "redis") as empty,
        served("serve", *flags, "--redis", empty.url, f"--token={operator}") as second,
    ):
        second.http.headers.update(bearer(operator))
        assert (second.accepts(own), second.accepts(other)) == (False, True)
        assert second.http.delete(f"/api/users/other-{user}/token").is_success
        until(lambda: not brokered.accepts(other))


def test_with_no_broker_a_revocation_outlives_the_loss_of_redis(tmp_path, need, user):
    need(*Redis.programs)
    with Redis(tmp_path / "redis") as store, redis.from_url(store.url) as client:
        flags = ["serve", "--redis", store.url, "--token", TOKEN]
        with served(*flags, state_dir=tmp_path / "state") as server:
            own, other = server.token_of(user), server.token_of(f"other-{user}")
            elsewhere = ["--redis", store.url, "--state-dir", tmp_path / "elsewhere"]
            assert run("revoke", user, *elsewhere).returncode == 0
            until(lambda: not server.accepts(own))
        client.flushall()
        with served(*flags, state_dir=tmp_path / "state") as server:
            assert (server.accepts(own), server.accepts(other)) == (False, True)
