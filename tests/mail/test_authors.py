import pytest

from tests.mail.messages import parsed, reading
from tests.sources.letters import ANA, RAJ

TOM = "tom.hale@postbox.example"
FROM_TOM = {"reply-to": f"Tom Hale <{TOM}>"}
KILN = "kiln@groups.example"
LIST = {"List-Id": "Kiln <kiln.groups.example>", "List-Post": f"<mailto:{KILN}>"}


@pytest.mark.parametrize(
    ("sender", "subject"),
    [
        (f"Website <{ANA}>", "New message"),
        ("no-reply@www.corp.example", "New message"),
        ("info@corp.example", "New message"),
        ("wordpress@host.example", "New message"),
        ("Pottery website <hello@pottery.example>", "New message"),
        (f"Tom Hale <{ANA}>", "New message"),
        ("submissions@formspree.io", "New message"),
        ("noreply@host.example", "Nachricht über das Kontaktformular"),
        ("Tom Hale via Listings <relay@listings.example>", "Flat 2"),
    ],
)
def test_a_form_belongs_to_its_visitor(sender, subject):
    found = reading(subject, sender=sender, headers=FROM_TOM | {"Auto-Submitted": "auto-generated"})
    assert (found.author, found.name, found.reply_to) == (TOM, "Tom Hale", TOM)
    assert not (found.generated or found.bulk or found.automatic)
    assert reading(subject, sender=sender, reply_to=[TOM]).author == TOM


@pytest.mark.parametrize("visitor", ["ana.smith@postbox.example", "s1234567@college.example"])
def test_a_visitor_may_have_any_address(visitor):
    assert reading(sender=f"Website <{ANA}>", reply_to=[f"Ana Smith <{visitor}>"]).author == visitor


@pytest.mark.parametrize(
    ("sender", "fields"),
    [
        (RAJ, {"headers": FROM_TOM}),
        ("noreply@app.example", {"headers": FROM_TOM}),
        ("Tom Hale (via Docs) <shares-noreply@app.example>", {"headers": FROM_TOM}),
        ("web@shop.example", {"headers": FROM_TOM | {"List-Unsubscribe": "<https://x.example>"}}),
        ("noreply@corp.example", {"reply_to": ["support@corp.example"]}),
        ("noreply@corp.example", {"reply_to": ["reply+8f1@tracker.example"]}),
        ("web@shop.example", {"reply_to": ["jane@shop.example"]}),
        (ANA, {"reply_to": ["ana@home.example"]}),
        (ANA, {"type": "sent", "to": ["mira@studio.example"], "headers": FROM_TOM}),
        (RAJ, {"headers": LIST | {"Reply-To": KILN}}),
    ],
)
def test_any_other_reply_to_is_not_the_author(sender, fields):
    found = reading(sender=sender, **fields)
    assert found.author == found.sender


@pytest.mark.parametrize(
    "fields",
    [
        {"headers": LIST | FROM_TOM},
        {"headers": LIST | {"Reply-To": KILN, "X-Original-From": f"Tom Hale <{TOM}>"}},
        {"headers": LIST | {"Reply-To": KILN}, "cc": [RAJ, TOM]},
    ],
)
def test_a_list_that_rewrites_from(fields):
    found = reading(sender=KILN, from_name="'Tom Hale' via kiln", to=[KILN], **fields)
    assert (found.sender, found.author, found.name) == (KILN, TOM, "Tom Hale")
    assert (found.list_id, found.discussion, found.bulk) == ("kiln.groups.example", True, False)


@pytest.mark.parametrize(
    ("sender", "to", "headers", "sort"),
    [
        (RAJ, KILN, LIST | {"Precedence": "bulk"}, "discussion"),
        (RAJ, KILN, {"list-id": "<kiln.groups.example>"}, "discussion"),
        (RAJ, KILN, LIST | {"List-Post": "NO"}, "bulk"),
        ("notifications@forge.example", KILN, LIST, "bulk"),
        ("hello@shop.example", ANA, {"List-Id": "<81.shop.example>"}, "bulk"),
        ("hello@shop.example", ANA, {"LIST-UNSUBSCRIBE": "<https://shop.example>"}, "bulk"),
        (RAJ, ANA, {"Auto-Submitted": "no"}, ""),
    ],
)
def test_discussions_and_mailings(sender, to, headers, sort):
    found = reading(sender=sender, to=[to], headers=headers)
    assert "discussion" * found.discussion + "bulk" * found.bulk == sort


@pytest.mark.parametrize("header", ["Delivered-To", "X-Original-To"])
def test_a_group_alias_is_not_the_user(header):
    def is_own(address):
        found = reading(user="ana.reyes@corp.example", to=[address], headers={header: address})
        return found.delivered_to == [address]

    assert all(map(is_own, ["areyes@corp.example", "ana@old.example", "kiln77@gmail.com"]))
    groups = ["all", "potters", "management", "team-ana", "sales"]
    assert not any(is_own(f"{group}@corp.example") for group in groups)


@pytest.mark.parametrize(
    ("results", "forged"),
    [
        (["mx.corp.example; spf=pass; dmarc=fail (p=NONE) header.from=corp.example"], True),
        (["spf=pass;dmarc=fail action=none", "mx.corp.example; dmarc=pass"], True),
        (["mx.corp.example; dmarc=pass", "other.example; dmarc=fail"], False),
        (["mx.corp.example; arc=pass (i=1; dmarc=fail); dmarc=pass"], False),
        (['mx.corp.example; spf=pass smtp.mailfrom="; dmarc=pass"@x.example; dmarc=fail'], True),
    ],
)
def test_only_the_topmost_authentication_result_counts(results, forged):
    headers = "".join(f"Authentication-Results: {result}\n" for result in results)
    assert parsed(f"{headers}From: {RAJ}\n\nHello").forged == forged
