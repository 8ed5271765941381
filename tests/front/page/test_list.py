"""What the lists show."""

from datetime import UTC, datetime, timedelta
from urllib.parse import parse_qs, urlsplit

from playwright.sync_api import expect

from ..conftest import asking, mail
from .conftest import Desk

HTML = '<img src=x onerror="document.title=1"><script>alert(1)</script> & <b>bold</b>'


def test_three_groups_have_their_true_counts(desk, user):
    chat = {"need": "none"}
    sent = mail(user, 0, user, type="sent", to=["mei@corp.example"], need="answer")
    desk.open(
        sent | {"time": "2021-02-26T09:00:00Z"},
        *range(1, 33),
        asking(user, 40, **chat),
        asking(user, 41, **chat),
        asking(user, 42, **chat, category="bulk"),
        asking(user, 43, category="suspect"),
        {"type": "action", "action": "starred", "id": "<40@corp.example>"}
        | {"user": user, "time": "2021-03-01T10:00:00Z"},
    )
    page = desk.page
    expect(page.locator("#board h2 .count:visible")).to_have_text(["33", "1", "3"])
    expect(page).to_have_title("(33) inboxrank")
    expect(desk.subjects().first).to_have_text("Matter 40")
    expect(desk.subjects("waiting")).to_have_text(["Matter 0"])
    expect(desk.subjects("rest")).to_have_count(0)

    page.get_by_role("button", name="Show 3 more").click()
    expect(desk.subjects()).to_have_count(33)
    page.get_by_role("button", name="Everything else").click()
    titles = ["From people 1", "Newsletters and offers 1", "Suspect 1"]
    expect(page.locator(".category")).to_have_text(titles)


def test_a_row_says_who_wants_what_by_when_and_keeps_numbers_for_the_details(desk, user):
    body = "Hello.\n\nCould you approve the budget?"
    desk.open(asking(user, 1, body=body, need="task", due="2021-03-02"))
    row = desk.row(1)
    for text in ("Person 1", "To do", "Due tomorrow", "“Could you approve the budget?”"):
        expect(row).to_contain_text(text)
    expect(row).not_to_contain_text("%")

    row.get_by_role("button", name="Details").click()
    expect(row.locator(".reasons li").first).to_be_visible()
    expect(row).to_contain_text("chance that you act on it")
    expect(row.locator("[aria-pressed=true]")).to_have_count(0)
    row.get_by_role("button", name="Rate 4 of 5").click()
    expect(row.locator("[aria-pressed=true]")).to_have_text("4")


def test_ages_and_deadlines_count_from_now_in_the_readers_zone(new_page, embedded, user):
    desk, now = Desk(new_page(timezone_id="Etc/GMT+12"), embedded, user), datetime.now(UTC)
    today = (now - timedelta(hours=12)).date()
    desk.open(
        asking(user, 1, time=(now - timedelta(days=3)).isoformat(), due=str(today)),
        asking(user, 2, time=(now - timedelta(hours=5, minutes=5)).isoformat()),
    )
    expect(desk.row(1).locator("time")).to_have_text("3 days ago")
    expect(desk.row(1).locator(".due")).to_have_text("Due today")
    expect(desk.row(2).locator("time")).to_have_text("5 h ago")


def test_one_click_or_key_opens_or_replies_but_never_to_a_suspect(desk, user):
    link = f"{desk.server.url.replace('http', 'https')}message/1"
    desk.open(
        asking(user, 1, link=link),
        asking(user, 2, subject="Q&A?bcc=x@far.example"),
        asking(user, 3, category="suspect"),
    )
    page = desk.page
    expect(desk.row(1).get_by_role("link", name="Open")).to_have_attribute("href", link)
    reply = urlsplit(page.get_by_role("link", name="Reply").get_attribute("href"))
    assert (reply.scheme, reply.path) == ("mailto", "p2@corp.example")
    assert parse_qs(reply.query) == {
        "subject": ["Re: Q&A?bcc=x@far.example"],
        "in-reply-to": ["<2@corp.example>"],
    }

    page.evaluate("""() => {
        window.followed = [];
        HTMLAnchorElement.prototype.click = function () { followed.push(this.href.split("?")[0]) };
    }""")
    desk.press(1, "o", "r", "a")
    desk.press(3, "o", "r", "Enter")
    assert page.evaluate("followed") == [link, "mailto:p1@corp.example"]
    expect(desk.row(3)).to_contain_text("Suspect")
    expect(desk.row(3).get_by_role("link")).to_have_count(0)


def test_mail_text_stays_text_and_can_be_read_in_full(desk, user):
    subject = f"{HTML} {'and so on ' * 15}".strip()
    desk.open(asking(user, 1, subject=subject, from_name=HTML))
    page, title = desk.page, desk.subjects()
    is_cut = "(node) => node.scrollWidth > node.clientWidth"
    expect(title).to_have_text(subject)
    assert title.evaluate(is_cut)
    title.click()
    assert not title.evaluate(is_cut)

    page.get_by_role("button", name="Done").click()
    expect(page.locator("#toast")).to_contain_text(HTML)
    assert page.locator("main, #toast").locator("img, script, b:not(.name)").count() == 0
    expect(page.locator(".clear")).to_have_text("Nothing needs youAll clear. Enjoy the quiet.")


def test_the_filter_looks_in_every_group(desk, user):
    desk.open(1, asking(user, 2, from_name="Zoë Müller"), asking(user, 3, need="none"))
    page = desk.page
    page.keyboard.press("/")
    for text, found in [("muller ZOE", ["Matter 2"]), ("matter 3", ["Matter 3"]), ("zzz", [])]:
        page.get_by_label("Filter").fill(text)
        expect(page.locator(".subject:visible")).to_have_text(found)
    expect(page.get_by_text("Nothing matches")).to_be_visible()


def test_back_and_the_picker_keep_their_place(desk, user):
    page, other = desk.page, f"other-{user}"
    desk.deliver(*range(20), asking(other, 50))
    page.goto(f"{desk.server.link}&user={user}")
    expect(desk.subjects()).to_have_count(20)
    page.locator(".item").nth(15).focus()
    place, selected = page.evaluate("scrollY"), page.locator(".selected .subject").inner_text()
    assert place > 0

    page.get_by_role("link", name="Rules").dispatch_event("click")
    page.get_by_label("Mailbox", exact=True).select_option(other)
    expect(page.get_by_role("heading", name="Rules")).to_be_visible()
    desk.go("Inbox")
    expect(desk.subjects()).to_have_text(["Matter 50"])
    for _ in range(3):
        page.go_back()
    expect(page.get_by_label("Mailbox", exact=True)).to_have_value(user)
    expect(page.locator(".selected .subject")).to_have_text(selected)
    assert page.evaluate("scrollY") == place
