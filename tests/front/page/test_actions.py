"""Closing, snoozing and rating, and taking all of it back."""

from playwright.sync_api import expect

from ..conftest import asking


def test_every_action_is_undone_in_turn_even_after_a_reload(desk, user):
    def ratings():
        return {item["rating"] for item in desk.server.items(user)}

    desk.open(1, 2, 3, 4, 5)
    for number, keys in {1: "e", 2: "x", 3: "s1", 4: "m", 5: "v42"}.items():
        desk.press(number, *keys)
        expect(desk.page.locator("dialog[open]")).to_have_count(0)
        expect(desk.page.locator("#toast")).to_contain_text(str(number))
    desk.until_listed(5)
    assert ratings() == {2}

    desk.page.reload()
    expect(desk.subjects()).to_have_count(1)
    for expected in ({4}, {None}):
        desk.page.keyboard.press("u")
        desk.until_saved()
        assert ratings() == expected
    for _ in range(6):
        desk.page.keyboard.press("u")
    expect(desk.page.locator("#toast")).to_have_text("Nothing to undo.")
    desk.until_listed(1, 2, 3, 4, 5)
    assert desk.server.rules(user) == {}
    assert not any(item["pinned"] for item in desk.server.items(user))
    expect(desk.page.locator("#failures")).to_be_empty()


def test_done_and_undo_can_alternate_quickly(desk):
    desk.open(1, 2)
    desk.press(1, *"eueueue")
    desk.until_listed(2)
    desk.row(1).get_by_role("button", name="Undo").click()
    desk.until_listed(1, 2)


def test_done_and_snoozed_items_have_views_and_can_be_put_back(desk):
    desk.open(1, 2, 3)
    page = desk.page
    desk.row(1).get_by_role("button", name="Details").click()
    desk.row(1).get_by_role("button", name="Nothing to do here").click()
    desk.row(2).get_by_role("button", name="Snooze").click()
    page.get_by_role("button", name="Next week").click()
    desk.row(3).get_by_role("button", name="Snooze").click()
    page.get_by_label("Another time").fill("2021-04-02T15:30")
    page.get_by_role("dialog").get_by_role("button", name="Snooze").click()
    desk.until_listed()

    desk.go("Snoozed")
    expect(desk.row(2)).to_contain_text("Snoozed until Mon 8 Mar, 09:00")
    expect(desk.row(3)).to_contain_text("Snoozed until Fri 2 Apr, 15:30")
    desk.row(2).get_by_role("button", name="Put back").click()
    desk.go("Done")
    expect(desk.subjects("done")).to_have_text(["Matter 1"])
    expect(desk.row(1)).to_contain_text("Nothing to do")
    desk.press(1, "e")
    desk.until_listed(1, 2)
    page.keyboard.press("u")
    desk.until_listed(2)


def test_one_of_a_messages_two_items_is_closed_alone(desk, user):
    body = "I will send you the report on Friday. Can you send me the figures?"
    sent = asking(user, 1, type="sent", to=["raj@corp.example"], body=body, need=None)
    tick = {"type": "tick", "user": user, "time": "2021-03-03T09:00:00Z"}
    desk.open(sent | {"from": user}, tick)
    expect(desk.row(1)).to_have_count(2)
    desk.page.locator("#waiting").get_by_role("button", name="Done").click()
    desk.until_saved()
    assert [item["kind"] for item in desk.server.items(user)] == ["reply"]


def test_a_change_whose_answer_was_lost_is_sent_again_and_counts_once(desk, user):
    bodies = []

    def lose_the_first_answer(route):
        bodies.append(route.request.post_data_json)
        answer = route.fetch()
        route.fulfill(response=answer) if len(bodies) > 1 else route.abort()

    desk.open(1, 2)
    desk.page.route("**/feedback", lose_the_first_answer)
    desk.press(1, "e")
    desk.until_listed(2)
    assert bodies == [bodies[0]] * 2
    assert desk.server.http.get(f"/api/users/{user}/status").json()["sequence"] == 3


def test_a_refused_change_names_its_item_and_brings_it_back(desk):
    desk.open(1, 2)
    refusal = {"status": 422, "json": {"detail": "id: too long"}}
    desk.page.route("**/feedback", lambda route: route.fulfill(**refusal))
    desk.press(1, "e")
    told = "Not saved. Done: “Matter 1” (Person 1). id: too long."
    expect(desk.page.locator("#failures")).to_contain_text(told)
    expect(desk.subjects()).to_have_count(2)
    desk.page.keyboard.press("u")
    expect(desk.page.locator("#toast")).to_have_text("Nothing to undo.")
