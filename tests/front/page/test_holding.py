"""Nothing moves under the pointer, a finger or the selection."""

import pytest
from playwright.sync_api import expect

PLACES = """() => [...document.querySelectorAll(".item")].map(
    (row) => [row.querySelector(".subject").textContent, row.getBoundingClientRect().top])"""


@pytest.mark.parametrize("by", ["pointer", "selection", "finger"])
def test_the_order_holds_and_new_mail_is_offered(by, request):
    desk = request.getfixturevalue("phone" if by == "finger" else "desk")
    desk.open(1, 2, 3)
    page = desk.page
    if by != "finger":
        desk.row(2).hover() if by == "pointer" else desk.row(2).focus()
    before = page.evaluate(PLACES)

    desk.tell(type="rule", sender="p1@corp.example", rule="vip")
    desk.tell(type="action", id="<3@corp.example>", action="done")
    desk.deliver(4, 5, 6)
    expect(page.locator("#fresh")).to_have_text("3 new")
    expect(page.locator("#needs h2 .count")).to_have_text("5")
    expect(desk.row(3)).to_contain_text("No longer listed")
    assert page.evaluate(PLACES) == before

    page.locator("#fresh").click()
    expect(page.locator(".item")).to_have_count(5)
    expect(desk.subjects().first).to_have_text("Matter 1")
    if by == "selection":
        expect(desk.row(2)).to_be_focused()


def test_rows_follow_the_ranking_once_the_user_lets_go(desk):
    desk.open(1)
    desk.row(1).hover()
    desk.deliver(2)
    expect(desk.page.locator("#fresh")).to_have_text("1 new")
    desk.page.mouse.move(0, 0)
    expect(desk.subjects()).to_have_count(2)
    expect(desk.page.locator("#fresh")).to_be_hidden()


def test_clicks_on_one_spot_close_one_item(desk):
    desk.open(1, 2, 3)
    done = desk.row(3).get_by_role("button", name="Done")
    box = done.bounding_box()
    done.dblclick()
    desk.until_listed(1, 2)
    desk.page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    desk.until_listed(1, 2)
    expect(desk.row(3).locator(".outcome span")).to_have_text("Done")


def test_a_selection_is_never_passed_to_a_neighbour(desk):
    desk.open(1, 2, 3)
    desk.row(2).focus()
    desk.tell(type="action", id="<2@corp.example>", action="done")
    expect(desk.row(2)).to_contain_text("No longer listed")
    for key in "ene":
        desk.page.keyboard.press(key)
    expect(desk.page.locator(".item")).to_have_count(2)
    desk.until_listed(1, 3)


def test_the_selection_stays_on_screen_when_the_order_changes(desk):
    desk.open(*range(1, 25))
    page = desk.page
    page.locator(".item").last.focus()
    number = page.locator(".selected .subject").inner_text().split()[1]
    page.keyboard.press("v")
    desk.until_saved()
    page.keyboard.press("n")
    expect(desk.subjects().first).to_have_text(f"Matter {number}")
    expect(desk.row(number)).to_be_in_viewport(ratio=1)
    expect(desk.row(number)).to_be_focused()


def test_a_list_that_is_opened_again_is_current_even_under_a_finger(phone):
    phone.open(1, 2)
    for count, number in enumerate((1, 2), 1):
        phone.row(number).get_by_role("button", name="Done").tap()
        phone.until_saved()
        phone.go("Done")
        expect(phone.subjects("done")).to_have_count(count)
        phone.go("Open")
