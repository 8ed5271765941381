import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from inboxrank.models.contract.events import encode
from inboxrank.sources.company.story import company

from .conftest import TOKEN, mail, served, until

HTML = '<img src=x onerror="document.title=1"><script>alert(1)</script> & <b>bold</b>'
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser(need):
    need("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def page(browser):
    """Fails the test on any script error, and on any request to another site."""
    with browser.new_context(locale="en-GB", timezone_id="UTC") as context:
        page, faults = context.new_page(), []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda r: r.url.startswith("http://127.0.0.1:") or faults.append(r.url))
        yield page
        assert faults == []


def sign_in(page, server, user):
    page.goto(f"{server.url}#token={server.token_of(user)}")
    expect(page.locator("#state")).to_have_text("Live")


def subjects(server, user):
    return {item["subject"] for item in server.items(user)}


def test_sign_in_see_mail_arrive_and_mark_it_done(page, embedded, user):
    embedded.post(mail(user, 1))
    until(lambda: embedded.items(user))
    page.goto(f"{embedded.link}&user={user}")
    expect(page.locator("#reply .subject")).to_have_text(["Matter 1"])
    assert "token" not in page.url

    embedded.post(mail(user, 2, subject=HTML))
    row = page.locator(".item", has_text="onerror")
    expect(row.locator(".subject")).to_have_text(HTML)
    expect(row.locator(".reasons li").first).to_be_visible()

    row.get_by_role("button", name="Done").click()
    expect(page.locator("#reply .subject")).to_have_text(["Matter 1"])
    expect(page.locator("#toast")).to_contain_text(HTML)
    assert page.locator("main, #toast").locator("img, script, b").count() == 0
    until(lambda: subjects(embedded, user) == {"Matter 1"})


def test_a_wrong_token_shows_no_mail_and_a_users_only_their_own(page, embedded, user):
    embedded.post(mail(user, 1), mail(f"other-{user}", 2))
    page.goto(f"{embedded.url}#user=other-{user}")
    for token, error in [("wrong", True), (embedded.token_of(user), False)]:
        page.get_by_label("Token").fill(token)
        page.get_by_role("button", name="Sign in").click()
        expect(page.get_by_text("wrong or has expired")).to_be_visible(visible=error)
    expect(page.locator(".subject")).to_have_text(["Matter 1"])
    expect(page.get_by_label("Mailbox", exact=True)).to_be_hidden()

    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_label("Token")).to_be_visible()
    assert user not in page.content()
    assert page.evaluate("localStorage.length") == 0


def test_every_control_has_a_key_and_rules_can_be_undone(page, embedded, user):
    def rules():
        return embedded.http.get(f"/api/users/{user}/status").json()["rules"]

    def press(number, key):
        page.locator(".item", has_text=f"Matter {number}").focus()
        page.keyboard.press(key)

    embedded.post(*(mail(user, n, f"p{n}@corp.example") for n in range(5)))
    sign_in(page, embedded, user)
    expect(page.locator(".item")).to_have_count(5)
    for key in "jjjk":
        page.keyboard.press(key)
    expect(page.locator(".item").nth(1)).to_be_focused()

    press(0, "v")
    expect(page.locator(".item").first).to_contain_text("is a VIP")
    press(1, "1")
    expect(page.locator(".item", has_text="You rated it 1 of 5")).to_contain_text("Matter 1")
    press(2, "e")
    expect(page.locator(".item:focus")).to_have_count(1)
    press(3, "m")
    press(4, "s")
    expect(page.locator(".item")).to_have_count(2)
    until(lambda: subjects(embedded, user) == {"Matter 0", "Matter 1"})
    page.keyboard.press("u")
    until(lambda: "Matter 4" in subjects(embedded, user))
    assert rules() == {"p0@corp.example": "vip", "p3@corp.example": "mute"}

    page.get_by_role("link", name="Rules").click()
    page.get_by_role("button", name="Remove the rule for p3@corp.example").click()
    page.get_by_label("An address or @domain").fill("@ads.example")
    page.get_by_role("button", name="Mute").click()
    page.get_by_role("link", name="Inbox").click()
    expect(page.locator(".item")).to_have_count(4)
    until(lambda: rules() == {"p0@corp.example": "vip", "@ads.example": "mute"})


def test_low_ranked_mail_is_one_click_away(page, embedded, user):
    sign_in(page, embedded, user)
    expect(page.get_by_text("Nothing needs your reply")).to_be_visible()
    embedded.post(*(mail(user, n) for n in range(28)))
    page.get_by_role("button", name="Show 3 lower-ranked").click()
    expect(page.locator(".item")).to_have_count(28)


def test_a_lost_server_is_shown_and_found_again(page, user):
    with served("serve", "--token", TOKEN) as server:
        server.post(mail(user, 1))
        sign_in(page, server, user)
        expect(page.locator(".item")).to_have_count(1)
    expect(page.locator("#offline")).to_be_visible()
    page.get_by_role("button", name="Done").click()
    expect(page.locator("#toast")).to_contain_text("not saved")
    expect(page.locator(".item")).to_have_count(1)

    with served("serve", "--token", TOKEN, port=server.http.base_url.port) as server:
        server.post(mail(user, 2))
        expect(page.locator(".subject")).to_have_text(["Matter 2"])
        expect(page.locator("#offline")).to_be_hidden()


def test_a_replay_shows_its_date_and_what_was_learned(page, tmp_path):
    path = tmp_path / "company.jsonl"
    path.write_bytes(b"\n".join(map(encode, company(users=2, days=21))))
    with served("replay", str(path), "--web") as server:
        page.set_viewport_size({"width": 360, "height": 700})
        page.goto(server.link)
        expect(page.locator("#state")).to_have_text("Replay ended")
        expect(page.locator("#clock")).to_contain_text("13 Mar 2025")
        expect(page.locator("#follow_up .item").first).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= 360

        page.get_by_label("Mailbox", exact=True).select_option("ana@corp.example")
        page.get_by_role("link", name="Insights").click()
        expect(page.locator(".network .person", has_text="raj@corp.example")).to_be_visible()
        expect(page.locator(".network .cluster").first).to_be_attached()
        expect(page.locator(".weights polygon")).to_have_count(5)
        expect(page.locator(".quality")).to_contain_text(re.compile(r"Newest first\d+%"))
        assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_the_demo_says_that_it_is_invented_and_can_be_paused(page):
    with served("demo", "--web") as server:
        page.goto(server.link)
        expect(page.get_by_text("Invented mail")).to_be_visible()
        expect(page.locator(".item").first).to_be_visible()
        page.get_by_role("button", name="Pause").click()
        expect(page.locator("#state")).to_have_text("Paused")
        page.get_by_role("button", name="Resume").click()
        expect(page.locator("#clock")).not_to_have_text(page.locator("#clock").inner_text())
