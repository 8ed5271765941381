import json
from datetime import UTC, datetime, timedelta
from urllib.parse import quote

import pytest

from .conftest import asking, bearer, mail, streamed, until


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
        updates = streamed(response)
        assert next(updates) is None
        server.post(mail(user, 1, subject="Two\n\nlines"))
        assert next(updates)["items"][0]["subject"].split() == ["Two", "lines"]
        server.post({"type": "forget", "user": user, "time": "2021-03-02T10:00:00Z"})
        assert None in updates
    for read in ("ranking", "ranking?top=5", "status", "contacts", "shelved", "export"):
        assert server.http.get(f"/api/users/{user}/{read}").status_code == 404
    assert user not in server.http.get("/api/users").json()["users"]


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


def test_half_a_character_costs_an_array_nothing(embedded, user):
    events = [mail(user, number) | {"subject": f"Plan {number}\ud83d"} for number in (1, 2)]
    assert embedded.http.post("/api/events", content=json.dumps(events)).status_code == 202
    until(lambda: {item["subject"] for item in embedded.items(user)} == {"Plan 1", "Plan 2"})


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


def test_feedback_in_a_rush_all_counts_and_a_second_sending_does_not(server, user):
    def give(**fields):
        body = {"type": "action", "id": "<1@corp.example>"} | fields
        return server.http.post(f"/api/users/{user}/feedback", json=body).json()["time"]

    server.post(asking(user, 1), asking(user, 2))
    until(lambda: len(server.items(user)) == 2)
    times = [give(action=action) for action in ["done", "restored"] * 5]
    assert sorted(set(times), key=datetime.fromisoformat) == times
    give(action="done", time=times[-2])
    snoozed = give(action="snoozed", id="<2@corp.example>")

    until(lambda: server.subjects(user) == {"Matter 1"})
    (shelved,) = server.http.get(f"/api/users/{user}/shelved").json()
    assert (shelved["subject"], shelved["action"]) == ("Matter 2", "snoozed")
    lasts = datetime.fromisoformat(shelved["until"]) - datetime.fromisoformat(snoozed)
    assert abs(lasts - timedelta(days=1)) < timedelta(seconds=1)


def test_the_present_is_the_real_time_unless_the_mail_is_an_archive(embedded, user):
    def present(user, time):
        embedded.post(mail(user, 1, time=time.isoformat()))
        with embedded.http.stream("GET", f"/api/users/{user}/stream") as response:
            clock = next(streamed(response, "clock"))
        assert clock["faults"] == []
        return datetime.fromisoformat(clock["present"])

    now, minute = datetime.now(UTC), timedelta(minutes=1)
    assert now < present(user, now - timedelta(days=3)) < now + minute
    long_ago = now - timedelta(days=300)
    assert long_ago < present(f"old-{user}", long_ago) < long_ago + minute


def test_people_leaves_out_programs_and_those_who_only_send(embedded, user):
    senders = ["raj@corp.example", "news@paper.example", "no-reply@tracker.example"]
    sent = mail(user, 9, user, type="sent", to=[senders[0], senders[2]])
    embedded.post(*(mail(user, n, sender) for n, sender in enumerate(senders)), sent)
    found = embedded.http.get(f"/api/users/{user}/contacts?people=true").json()
    assert [contact["contact"] for contact in found["contacts"]] == ["raj@corp.example"]
    assert found["total"] == 1


def test_a_verdict_reads_a_message_and_changes_nothing(server, user):
    request = mail(user, 1, body="Can you send me the budget by 5 March?", ref="row-7")
    verdict = server.http.post("/api/verdict", json=request).json()
    assert (verdict["id"], verdict["ref"], verdict["user"]) == (request["id"], "row-7", user)
    assert (verdict["category"], verdict["due"]) == ("person", "2021-03-05")
    assert verdict["need"] in ("answer", "task")
    assert server.http.get(f"/api/users/{user}/status").status_code == 404

    others = bearer(server.token_of(f"other-{user}"))
    assert server.http.post("/api/verdict", json=request, headers=others).status_code == 403
    for body in (request | {"type": "sent"}, [request], {"type": "received"}):
        assert server.http.post("/api/verdict", json=body).status_code == 422
