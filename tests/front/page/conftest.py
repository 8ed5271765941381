import shutil
from dataclasses import dataclass

import pytest
from playwright.sync_api import Page, expect, sync_playwright

from ..conftest import Served, asking, until

expect.set_options(timeout=30_000)
PHONE = {"viewport": {"width": 320, "height": 640}, "has_touch": True, "is_mobile": True}


@pytest.fixture(scope="package")
def browser(need):
    need("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def new_page(browser):
    """Fails the test on any script error, and on any request to another site."""
    contexts, faults = [], []

    def note(request):
        if request.url.startswith("http") and "://127.0.0.1:" not in request.url:
            faults.append(request.url)

    def make(**options):
        usual = {"locale": "en-GB", "timezone_id": "UTC", "reduced_motion": "reduce"}
        contexts.append(browser.new_context(**usual | options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", note)
        return page

    yield make
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def page(new_page):
    return new_page()


@dataclass
class Desk:
    """One user at the page, and the server behind it."""

    page: Page
    server: Served
    user: str

    def open(self, *mail, view="inbox"):
        """Each of `mail` is an event, or the number of a request."""
        self.deliver(*mail)
        self.page.goto(f"{self.server.url}#token={self.server.token_of(self.user)}&view={view}")
        expect(self.page.locator("#state")).to_have_text("Live")
        expect(self.page.get_by_text("Loading…").locator("visible=true")).to_have_count(0)

    def deliver(self, *mail):
        self.server.post(*(asking(self.user, one) if isinstance(one, int) else one for one in mail))

    def tell(self, **feedback):
        """As if from another device."""
        assert self.server.http.post(f"/api/users/{self.user}/feedback", json=feedback).is_success

    def row(self, number):
        return self.page.locator(".item", has=self.page.get_by_text(f"Matter {number}", exact=True))

    def subjects(self, section="needs"):
        return self.page.locator(f"#{section} .item:not(.left) .subject")

    def press(self, number, *keys):
        self.row(number).focus()
        for key in keys:
            self.page.keyboard.press(key)

    def go(self, name):
        self.page.get_by_role("link", name=name, exact=True).click()

    def until_saved(self):
        self.page.wait_for_function("() => !Object.keys(localStorage).join().includes('pending')")

    def until_listed(self, *numbers):
        """The service itself lists these and no others, and the page has seen it do so."""
        self.until_saved()
        until(lambda: self.server.subjects(self.user) == {f"Matter {n}" for n in numbers})


@pytest.fixture
def desk(page, embedded, user):
    return Desk(page, embedded, user)


@pytest.fixture
def phone(new_page, embedded, user):
    return Desk(new_page(**PHONE), embedded, user)
