import re

from playwright.sync_api import expect

from inboxrank.models.contract.events import encode
from inboxrank.sources.company.story import company

from ..conftest import mail

SENTENCES = [
    ({"answers": 3}, "too early to say whether the ranking helps you: it has seen only 3"),
    ({"top3": 0.8}, "The ranking helps you: 80%"),
    ({"top3": 0.52}, "does about as well as newest first"),
    ({"top3": 0.3}, "does not help you yet"),
]
OUTSIDE = """(picture) => [...picture.querySelectorAll("text")].filter((label) => {
    const [inner, outer] = [label.getBoundingClientRect(), picture.getBoundingClientRect()];
    return inner.left < outer.left || inner.right > outer.right
        || inner.top < outer.top || inner.bottom > outer.bottom;
}).map((label) => label.textContent)"""


def test_insights_leads_with_a_sentence_and_shows_people(phone, user):
    events = [encode(event) for event in company(users=1, days=30)]
    body = b"[%s]" % b",".join(events).replace(b"ana@corp.example", user.encode())
    assert phone.server.http.post("/api/events", content=body).is_success
    phone.open(view="insights")
    page = phone.page
    expect(page.locator("#insights h2").first).to_have_text(
        re.compile(r"The ranking (helps you|does).*: \d+% of the mail that you answered")
    )
    expect(page.locator(".network .person", has_text="raj@corp.example")).to_be_visible()
    expect(page.locator(".person", has_text=re.compile("no-reply|news@"))).to_have_count(0)
    assert page.locator(".network").evaluate(OUTSIDE) == []
    expect(page.locator(".people li").first).to_have_text("Raj Patel")


def test_the_sentence_follows_the_figures_and_the_jargon_is_folded(phone):
    quality, page = {"answers": 50, "newest_top3": 0.5}, phone.page
    days = [{"day": f"2021-03-0{day}", "weights": [0.2] * 5} for day in (1, 2)]

    def with_figures(route):
        status = route.fetch().json()
        route.fulfill(
            json=status | {"quality": status["quality"] | figures, "expert_weights": days}
        )

    page.route("**/status", with_figures)
    for number, (changed, sentence) in enumerate(SENTENCES):
        figures = quality | changed
        phone.deliver(number) if number else phone.open(number, view="insights")
        expect(page.locator(".verdict h2")).to_contain_text(sentence)

    assert not re.search("MOSR|reciprocal|PageRank", page.locator("#insights").inner_text())
    page.get_by_text("How it works").click()
    expect(page.locator(".weights polygon:visible")).to_have_count(5)
    assert page.evaluate("document.documentElement.scrollWidth") <= 320


def test_the_people_change_while_it_is_open(desk, user):
    def exchange(number, contact):
        return mail(user, number, contact), mail(user, number + 1, user, type="sent", to=[contact])

    ann, bob, cy = (f"{name}@corp.example" for name in ("ann", "bob", "cy"))
    copied = mail(user, 9, cy, cc=[bob])
    desk.open(*exchange(1, ann), *exchange(3, bob), copied, view="insights")
    people = desk.page.locator(".people li")
    expect(people).to_have_count(2)
    desk.deliver(*exchange(11, cy))
    expect(people).to_have_count(3)
