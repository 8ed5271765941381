import re
from datetime import datetime, timedelta

from playwright.sync_api import expect

from ..conftest import asking, events_file, served
from .conftest import Desk


def test_a_replay_skips_to_its_end_and_a_snooze_then_returns(page, tmp_path, user):
    with served(
        "replay",
        events_file(tmp_path, [asking(user, 1), asking(user, 59)]),
        "--web",
        "--speed",
        "1",
    ) as server:
        desk = Desk(page, server, user)
        page.goto(server.link)
        expect(desk.subjects()).to_have_text(["Matter 1"])
        page.get_by_role("button", name="Pause").click()
        expect(page.locator("#state")).to_have_text("Paused")
        page.get_by_role("button", name="Skip to the end").click()
        expect(page.locator("#state")).to_have_text("Replay ended")
        expect(page.locator("#clock")).to_contain_text("1 Mar 2021")
        expect(desk.row(1).locator("time")).to_have_text("58 min ago")

        now = server.http.get(f"/api/users/{user}/ranking").json()["as_of"]
        start = datetime.fromisoformat(now) + timedelta(seconds=1)
        times = {"time": start.isoformat(), "until": (start + timedelta(seconds=1)).isoformat()}
        desk.tell(type="action", action="snoozed", id="<1@corp.example>", **times)
        expect(desk.row(1)).to_contain_text("Pinned")


def test_the_demo_says_that_it_is_invented_and_shows_each_kind_of_item(page):
    def row(section, subject):
        return page.locator(f"#{section} .item", has_text=re.compile(subject))

    with served("demo", "--web") as server:
        page.goto(server.link)
        expect(page.get_by_text("Invented mail")).to_be_visible()
        page.get_by_role("button", name="Everything else").click()
        for section, subject, texts in [
            ("needs", "Board slides", ["Raj Patel", "Due tomorrow", "“Can you send me"]),
            ("needs", "Signature requested", ["To do", "Due Wed"]),
            ("needs", "Invitation: Second quarter planning", ["Mei Chen"]),
            ("needs", "Pricing for the second year", ["You promised", "Due Thu"]),
            ("waiting", "Load test results", ["They promised"]),
            ("rest [data-group=cold]", "question about your pipeline", ["Chad Brandt"]),
            ("rest [data-group=suspect]", "Urgent transfer", ["raj@c0rp.example"]),
        ]:
            for text in texts:
                expect(row(section, subject)).to_contain_text(text)
