import json
import signal
import socket
import subprocess
import uuid
from urllib.parse import quote

import pytest

from inboxrank.streams.client import Client
from inboxrank.streams.connection import Connection
from inboxrank.web.tokens import Tokens
from scripts.servers import Redis

from .conftest import INBOXRANK, TOKEN, mail, served, until, worker

READS = ["ranking", "ranking?top=5", "status", "contacts", "stream"]


@pytest.fixture(scope="module", params=["embedded", "kafka"])
def server(request):
    if request.param == "embedded":
        yield request.getfixturevalue("embedded")
        return
    services = request.getfixturevalue("services")
    with (
        worker(services, f"test-{uuid.uuid4().hex[:12]}") as flags,
        served("serve", *flags) as server,
    ):
        yield server


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def rankings(response):
    lines = response.iter_lines()
    return (json.loads(next(lines)[6:]) for line in lines if line == "event: ranking")


def test_posted_mail_is_listed_with_its_status_and_contacts(server, user):
    assert server.http.get(f"/api/users/{user}/ranking").status_code == 404
    server.post(*(mail(user, n, cc=["mei@corp.example"]) for n in range(30)))
    until(lambda: len(server.items(user, top=100)) == 30 and len(server.items(user)) == 25)

    assert user in server.http.get("/api/users").json()["users"]
    assert server.http.get(f"/api/users/{user.upper()}/status").json()["received"] == 30
    network = server.http.get(f"/api/users/{user}/contacts").json()
    assert {c["contact"] for c in network["contacts"]} == {"raj@corp.example", "mei@corp.example"}
    assert {"source": "raj@corp.example", "target": user, "messages": 30} in network["links"]


def test_feedback_takes_effect_on_the_users_own_clock(server, user):
    server.post(*(mail(user, n, f"p{n}@corp.example") for n in range(5)))
    until(lambda: len(server.items(user)) == 5)
    for feedback in [
        {"type": "action", "id": "<0@corp.example>", "action": "done"},
        {"type": "action", "id": "<1@corp.example>", "action": "snoozed"},
        {"type": "rule", "sender": "p2@corp.example", "rule": "mute"},
        {"type": "label", "id": "<3@corp.example>", "level": 5},
    ]:
        assert server.http.post(f"/api/users/{user}/feedback", json=feedback).status_code == 202

    until(lambda: any("You rated it 5 of 5" in item["reasons"] for item in server.items(user)))
    ranking = server.http.get(f"/api/users/{user}/ranking").json()
    assert {item["subject"] for item in ranking["items"]} == {"Matter 3", "Matter 4"}
    assert ranking["as_of"].startswith("2021-03-01T09:0")

    server.post({"type": "tick", "user": user, "time": "2021-03-02T10:00:00Z"})
    until(lambda: "Matter 1" in [item["subject"] for item in server.items(user)])


def test_the_stream_gives_each_change_and_the_erasure(server, user):
    with server.http.stream("GET", f"/api/users/{user}/stream") as response:
        assert response.headers["content-type"].startswith("text/event-stream")
        updates = rankings(response)
        assert next(updates) is None
        server.post(mail(user, 1, subject="Two\n\nlines"))
        assert next(updates)["items"][0]["subject"].split() == ["Two", "lines"]
        server.post({"type": "forget", "user": user, "time": "2021-03-02T10:00:00Z"})
        assert None in updates
    for read in READS[:-1]:
        assert server.http.get(f"/api/users/{user}/{read}").status_code == 404
    assert user not in server.http.get("/api/users").json()["users"]


def test_one_users_token_cannot_read_or_change_anothers_data(server, user):
    other = f"other-{user}"
    server.post(mail(user, 1), mail(other, 1))
    before = until(lambda: server.items(user) and server.items(other))
    own = bearer(server.token_of(user))
    done = {"type": "action", "id": "<1@corp.example>", "action": "done"}
    as_other = done | {"user": other, "time": "2021-03-01T10:00:00Z"}

    assert server.http.get("/api/users", headers=own).json()["users"] == [user]
    for read in READS:
        assert server.http.get(f"/api/users/{other}/{read}", headers=own).status_code == 403
    for path, body, status in [
        (f"users/{other}/feedback", done, 403),
        (f"users/{user}/feedback", as_other, 422),
        ("events", as_other, 403),
        ("events", [mail(user, 2), as_other], 403),
        (f"users/{other}/token", None, 403),
        (f"users/{user}/token", None, 403),
        ("replay?paused=true", None, 403),
    ]:
        assert server.http.post(f"/api/{path}", json=body, headers=own).status_code == status

    assert server.http.post(f"/api/users/{user}/feedback", json=done, headers=own).is_success
    until(lambda: not server.items(user))
    assert server.items(other) == before


def test_every_api_route_needs_a_token(embedded, user):
    routes = embedded.http.get("/openapi.json").json()["paths"]
    assert "/api/users/{user}/ranking" in routes
    for path, methods in routes.items():
        for method in methods:
            for headers in ({"Authorization": ""}, bearer("wrong"), bearer("a.b.c")):
                answer = embedded.http.request(method, path.format(user=user), headers=headers)
                assert answer.status_code == (200 if path == "/healthz" else 401), path


def test_a_token_holds_for_its_user_key_and_time_alone():
    tokens = Tokens(TOKEN)
    token = tokens.issue("ana@corp.example", now=0, days=1)
    assert tokens.bearer(token, 86_399).user == "ana@corp.example"
    assert tokens.bearer(token, 86_400) is None
    assert Tokens(TOKEN + "2").bearer(token, 0) is None
    assert tokens.bearer(token.replace(b"ana".hex(), b"raj".hex()), 0) is None
    assert tokens.bearer(token.replace("86400", "99999"), 0) is None

    ticket = tokens.ticket()
    assert [tokens.redeem(t) for t in ("other", ticket, ticket)] == [None, TOKEN, None]


def test_a_stream_ends_with_its_token(embedded, user):
    brief = bearer(embedded.token_of(user, days=2.5 / 86_400))
    with embedded.http.stream("GET", f"/api/users/{user}/stream", headers=brief) as response:
        assert list(rankings(response)) == [None]


def test_other_sites_and_hosts_are_refused(embedded):
    for headers in ({"Host": "elsewhere.example"}, {"Origin": "http://elsewhere.example"}):
        for path in ("/", "/api/users"):
            assert embedded.http.get(path, headers=headers).status_code == 403
    page = embedded.http.get("/", headers={"Origin": embedded.url.rstrip("/")})
    assert page.status_code == 200
    assert "default-src 'self'" in page.headers["content-security-policy"]


@pytest.mark.parametrize(
    ("body", "status", "detail"),
    [
        (b"", 422, "event: Invalid JSON"),
        (b"[1,", 422, "body:"),
        (b"[" * 100_000, 422, "body:"),
        (json.dumps([mail("a@b.example", 1), {"type": "tick"}]).encode(), 422, "[1] user:"),
        (json.dumps([{}] * 1_001).encode(), 413, "At most 1,000"),
        (b"[" + b"0," * 5_000_000, 413, "An array is at most"),
    ],
    ids=["empty", "cut", "deep", "invalid", "many", "large"],
)
def test_bad_events_get_one_clear_line(embedded, body, status, detail):
    answer = embedded.http.post("/api/events", content=body)
    assert answer.status_code == status
    assert answer.json()["detail"].startswith(detail)
    assert embedded.items("a@b.example") == []


def test_bad_feedback_and_queries_are_refused(embedded, user):
    embedded.post(mail(user, 1))
    until(lambda: embedded.items(user))
    path = f"/api/users/{user}/feedback"
    for body in ({"type": "forget"}, {"type": "label", "id": "<1@corp.example>", "level": 9}, []):
        assert embedded.http.post(path, json=body).status_code == 422
    assert embedded.http.post(path, content=iter([b" " * 30_000])).status_code == 413
    assert embedded.http.get(f"/api/users/{user}/ranking?top=0").json()["detail"].startswith("top:")


def test_an_address_may_hold_any_character(embedded):
    user = "o'neil/ü+a?#%41@corp.example"
    embedded.post(mail(user, 1))
    assert until(lambda: embedded.items(quote(user, safe="")))[0]["subject"] == "Matter 1"


def test_openapi_references_resolve(embedded):
    text = embedded.http.get("/openapi.json").text
    found = []
    document = json.loads(text, object_hook=lambda part: found.append(part.get("$ref")) or part)
    assert {ref.rpartition("/")[2] for ref in found if ref} <= set(
        document["components"]["schemas"]
    )


def test_a_restart_serves_stored_lists_and_a_lost_redis_is_one_line(tmp_path, need, user):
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

        link = subprocess.check_output([INBOXRANK, *flags, "--link", user], text=True)
        with served(*flags) as second:
            second.http.headers.update(bearer(link.strip().partition("#token=")[2]))
            assert [item["subject"] for item in second.items(user)] == ["Matter 1"]
            redis.kill()
            answer = second.http.get(f"/api/users/{user}/status")
            assert (answer.status_code, answer.json()) == (
                503,
                {"detail": "Redis cannot be reached"},
            )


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
            (["--token", "short"], "16 or more"),
            (["--broker", f"127.0.0.1:{port}"], "needs Redis"),
        ]:
            result = subprocess.run([INBOXRANK, "serve", *flags], capture_output=True, text=True)
            assert result.returncode == 1
            assert text in result.stderr
            assert result.stderr.count("\n") == 1
