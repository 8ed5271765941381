import hmac

import pytest

from inboxrank.web.revocations import Revocations, key_of
from inboxrank.web.site import Site
from inboxrank.web.tokens import Tokens

from .conftest import TOKEN, bearer, mail, run, streamed, until

READS = ["ranking", "ranking?top=5", "status", "contacts", "shelved", "export", "stream"]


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
    for path in (f"users/{other}", f"users/{other}/token"):
        assert server.http.delete(f"/api/{path}", headers=own).status_code == 403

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
        assert list(streamed(response)) == [None]


def test_other_sites_and_hosts_are_refused(embedded):
    for headers in ({"Host": "elsewhere.example"}, {"Origin": "http://elsewhere.example"}):
        for path in ("/", "/api/users"):
            assert embedded.http.get(path, headers=headers).status_code == 403
    page = embedded.http.get("/", headers={"Origin": embedded.url.rstrip("/")})
    assert page.status_code == 200
    assert "default-src 'self'" in page.headers["content-security-policy"]


def test_a_token_that_does_not_say_when_it_was_issued_works_until_any_revocation():
    claim = f"{b'ana@corp.example'.hex()}.86400"
    token = f"{claim}.{hmac.new(TOKEN.encode(), claim.encode(), 'sha256').hexdigest()[:40]}"
    holder, revocations = Tokens(TOKEN).bearer(token, 5), Revocations()
    assert holder.user == "ana@corp.example"
    assert not revocations.ends(holder)
    revocations.merge({key_of(holder.user): 1.0})
    assert revocations.ends(holder)


def test_a_token_from_a_slow_clock_outlives_an_earlier_revocation():
    tokens, revocations, user = Tokens(TOKEN), Revocations(), "ana@corp.example"
    revocations.merge({key_of(user): 100.0})
    revocations.merge({key_of(user): 50.0})
    assert revocations.ends(tokens.bearer(tokens.issue(user, 90), 90))
    assert not revocations.ends(tokens.bearer(tokens.issue(user, revocations.after(user, 90)), 90))


@pytest.mark.parametrize(
    ("site", "url"),
    [
        ({}, "http://127.0.0.1:8025/"),
        ({"public_url": "https://corp.example/inbox"}, "https://corp.example/inbox/"),
        ({"allowed_hosts": "serve, Mail.corp.example"}, "https://mail.corp.example/"),
        ({"allowed_hosts": "serve,192.0.2.7"}, "http://127.0.0.1:8025/"),
    ],
)
def test_a_link_names_the_proxy(site, url):
    assert Site(**site).link_url(8025) == url


def test_a_link_finds_the_running_server_and_warns_of_an_unknown_user(embedded, user):
    embedded.post(mail(user, 1))
    for address, warns in [(user.upper(), False), (f"typo-{user}", True)]:
        result = run("serve", *embedded.flags, "--link", address)
        url, _, token = result.stdout.strip().partition("#token=")
        assert url == embedded.url
        assert embedded.accepts(token)
        assert ("No mail is known" in result.stderr) == warns
