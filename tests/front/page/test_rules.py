from playwright.sync_api import expect

from ..conftest import asking

UNDERSTOOD = {
    "*@shop.example": ["@shop.example"],
    "Shop.example ": ["@shop.example"],
    "*.shop.example": ["@shop.example"],
    "https://www.shop.example/deals?x=1": ["@shop.example"],
    "mailto:Ann%2Bnews@shop.example?subject=Hi": ["ann@shop.example"],
    "a@x.example b@y.example;c@z.example.": ["a@x.example", "b@y.example", "c@z.example"],
    'Ann Lee <a@x.example>, "Roe, Bo" <b@y.example>': ["a@x.example", "b@y.example"],
    "x.example, Bo <b@y.example>": ["@x.example", "b@y.example"],
    "Lee, Ann J. <a@x.example>": ["a@x.example"],
    "o'neil@bücher.example": ["o'neil@bücher.example"],
    "A.Lee@googlemail.com": ["alee@gmail.com"],
}
REFUSED = {
    " ": "Type an address",
    "Ann Lee": "“Ann” is neither",
    "ann@": "“ann@” is neither",
    "a@x.example, a@b@y.example": "“a@b@y.example” is neither",
    "news*@shop.example": "has a wildcard",
}


def test_what_people_type_is_understood_or_refused_with_a_reason(desk):
    desk.open(view="rules")
    parse = """async (text) => {
        const { parseSenders } = await import("./static/senders.js");
        try { return parseSenders(text) } catch (error) { return error.message }
    }"""
    for text, senders in UNDERSTOOD.items():
        assert desk.page.evaluate(parse, text) == senders
    for text, reason in REFUSED.items():
        assert reason in desk.page.evaluate(parse, text)


def test_a_typed_rule_matches_mail_and_a_bad_one_is_kept_for_mending(desk, user):
    senders = {1: "ann@mail.shop.example", 2: "a.lee@gmail.com"}
    desk.open(*(asking(user, n, **{"from": who}) for n, who in senders.items()), 3, view="rules")
    page, field = desk.page, desk.page.get_by_label("Addresses or domains")
    field.fill("shop")
    page.get_by_role("button", name="Mute").click()
    expect(page.locator("#sender-error")).to_contain_text("“shop” is neither")
    expect(field).to_have_value("shop")

    field.fill("*@shop.example, mailto:A.Lee@gmail.com ")
    page.get_by_role("button", name="Mute").click()
    desk.until_listed(3)
    expect(page.locator(".sender")).to_have_text(["Everyone at shop.example", "alee@gmail.com"])
    page.keyboard.press("u")
    desk.until_listed(1, 2, 3)


def test_a_double_click_removes_one_rule(desk, user):
    desk.deliver(1)
    for name in "abc":
        desk.tell(type="rule", sender=f"{name}@x.example", rule="mute")
    desk.open(view="rules")
    desk.page.get_by_role("button", name="Remove the rule for a@x.example").dblclick()
    desk.until_saved()
    assert set(desk.server.rules(user)) == {"b@x.example", "c@x.example"}
    desk.page.get_by_role("button", name="Put back").click()
    desk.until_saved()
    assert desk.server.rules(user)["a@x.example"] == "mute"
