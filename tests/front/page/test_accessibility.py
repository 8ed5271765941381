"""A narrow screen, a keyboard alone, and axe in both themes."""

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from ..conftest import asking, mail

LONG = "Donaudampfschifffahrtsgesellschaftskapitän" * 3
SERIOUS = """async (options) => (await axe.run({ ...options, resultTypes: ["violations"] }))
    .violations.filter(({ impact }) => ["serious", "critical"].includes(impact))
    .map(({ id, nodes }) => [id, nodes[0].html])"""
TOO_SMALL = """() => [...document.querySelectorAll("a, button, input, select, summary")]
    .filter((node) => node.checkVisibility({ visibilityProperty: true }))
    .filter((node) => Math.min(node.offsetWidth, node.offsetHeight) < 44)
    .map((node) => node.outerHTML.slice(0, 80))"""


def tour(desk, user):
    """Stops at each screen, with every kind of row and notice on show."""
    page = desk.page
    desk.open(
        mail(user, 0, user, type="sent", to=["mei@corp.example"], need="answer")
        | {"time": "2021-02-26T09:00:00Z"},
        asking(user, 1, due="2021-02-27", link="mid:1@corp.example"),
        asking(user, 2, due="2021-03-02", need="promise", subject=LONG, from_name=LONG),
        *range(3, 7),
        asking(user, 7, category="suspect"),
    )
    desk.press(3, "v", "a")
    desk.press(1, "Enter", "4")
    desk.press(4, "e")
    desk.until_saved()
    yield
    desk.press(5, "s")
    yield
    page.keyboard.press("1")
    for view, part in [
        ("Snoozed", "#snoozed .item"),
        ("Rules", ".sender"),
        ("Insights", ".network"),
        ("Account", ".settings"),
    ]:
        desk.go(view)
        expect(page.locator(part)).to_be_visible()
        yield


def test_every_screen_fits_320_pixels_with_large_targets(phone, user):
    for _ in tour(phone, user):
        assert phone.page.evaluate("document.documentElement.scrollWidth") <= 320
        assert phone.page.evaluate(TOO_SMALL) == []


def test_axe_finds_nothing_serious_in_either_theme(desk, user):
    for stop, _ in enumerate(tour(desk, user)):
        if not stop:
            desk.page.evaluate(Axe().axe_script)
        # A theme changes only colours.
        for theme, options in [("dark", {"runOnly": ["color-contrast"]}), ("light", {})]:
            desk.page.emulate_media(color_scheme=theme)
            assert desk.page.evaluate(SERIOUS, options) == []


def test_a_keyboard_alone_clears_the_list(desk):
    desk.open(1, 2, 3)
    page, keyboard = desk.page, desk.page.keyboard
    for key in "jjjk":
        keyboard.press(key)
    expect(page.locator(".item").nth(1)).to_be_focused()
    for key in ("Tab", "Tab", "Enter"):
        keyboard.press(key)
    expect(page.locator(".item").nth(2)).to_be_focused()
    for key in ("s", "Enter"):
        keyboard.press(key)
    expect(page.locator(".item").first).to_be_focused()
    keyboard.press("x")
    expect(page.get_by_text("Nothing needs you")).to_be_visible()
    desk.until_listed()
    keyboard.press("?")
    expect(page.get_by_role("dialog")).to_contain_text("Undo, step by step")
