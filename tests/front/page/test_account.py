"""Signing in and out, and what a team does on the page."""

import json
from dataclasses import replace

from playwright.sync_api import expect

from ..conftest import asking, until


def test_a_wrong_token_shows_no_mail_and_a_users_only_their_own(desk, user):
    page, server = desk.page, desk.server
    desk.deliver(1, asking(f"other-{user}", 2))
    page.goto(f"{server.url}#user=other-{user}")
    for typed, error in [("wrong", True), (f"{server.url}#token={server.token_of(user)}", False)]:
        page.get_by_label("Token").fill(typed)
        page.get_by_role("button", name="Sign in").click()
        expect(page.get_by_text("wrong or has expired")).to_be_visible(visible=error)
    expect(desk.subjects()).to_have_text(["Matter 1"])
    expect(page.get_by_label("Mailbox", exact=True)).to_be_hidden()
    desk.press(1, "e")
    desk.until_saved()

    desk.go("Account")
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_label("Token")).to_be_visible()
    assert user not in page.content()
    assert page.evaluate("localStorage.length + sessionStorage.length") == 0


def test_a_bad_link_leaves_a_good_session(desk):
    desk.open(1)
    desk.page.goto(f"{desk.server.url}#token=stale")
    expect(desk.page.locator("#failures")).to_contain_text("That link does not work")
    assert "token" not in desk.page.url
    desk.page.reload()
    expect(desk.subjects()).to_have_text(["Matter 1"])


def test_the_operator_lets_a_user_in_and_ends_their_open_page(desk, new_page, user):
    desk.deliver(1)
    page, theirs = desk.page, new_page()
    page.goto(f"{desk.server.link}&user={user}&view=account")
    page.get_by_role("button", name="Make a link").click()
    expect(page.get_by_label("Their link")).to_be_visible()
    theirs.goto(page.get_by_label("Their link").input_value())
    expect(theirs.locator(".subject")).to_have_text(["Matter 1"])

    page.get_by_role("button", name="Revoke links").click()
    page.get_by_role("dialog").get_by_role("button", name="Revoke").click()
    expect(theirs.get_by_text("The token was revoked")).to_be_visible()
    assert "Matter 1" not in theirs.content()
    expect(page.locator("#state")).to_have_text("Live")


def test_a_user_exports_and_then_erases_their_mailbox(desk, user):
    desk.open(1, view="account")
    page, dialog = desk.page, desk.page.get_by_role("dialog")
    with page.expect_download() as download:
        page.get_by_role("button", name="Export JSON").click()
    assert json.loads(download.value.path().read_text())["user"] == user

    page.get_by_role("button", name="Erase").click()
    dialog.get_by_role("button", name="Cancel").click()
    assert desk.server.subjects(user) == {"Matter 1"}
    page.get_by_role("button", name="Erase").click()
    dialog.get_by_role("button", name="Erase").click()
    expect(page.get_by_label("Token")).to_be_visible()
    until(lambda: not desk.server.subjects(user))


def test_a_pending_change_waits_for_its_own_user(desk, user):
    page, other = desk.page, replace(desk, user=f"other-{user}")
    desk.open(1)
    page.route("**/feedback", lambda route: route.abort())
    desk.press(1, "e")
    expect(page.locator("#trouble")).to_contain_text("1 change will be saved")
    other.open(2)
    page.unroute("**/feedback")
    other.press(2, "e")
    until(lambda: not other.server.subjects(other.user))
    assert "Matter 1" not in page.content()
    desk.open()
    desk.until_listed()
