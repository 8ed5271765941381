import pytest

from inboxrank.models.mail.addresses import canonical, is_unattended, organisation_of, plain


def test_one_mailbox_has_one_canonical_spelling():
    spellings = ["Ana <A.na+shop@GMail.com> ", "ana@googlemail.com", "a.n.a@gmail.com"]
    assert set(map(canonical, spellings)) == {"ana@gmail.com"}
    assert plain(spellings[0]) == "a.na@gmail.com"
    assert canonical("a.na+shop@corp.example") == "a.na@corp.example"


@pytest.mark.parametrize(
    ("domain", "organisation"),
    [
        ("mail.university.example", "university.example"),
        ("web.agency.co.uk", "agency.co.uk"),
        ("kiln.onmicrosoft.com", "kiln.onmicrosoft.com"),
        ("orange.example", "orange.example"),
        ("localhost", "localhost"),
        *[(public, "") for public in ("gmail.com", "yahoo.co.uk", "mail.com", "web.de", "gmx.at")],
    ],
)
def test_organisations(domain, organisation):
    assert organisation_of(f"ana@{domain}") == organisation


@pytest.mark.parametrize(
    "address",
    [
        "no.reply@shop.example",
        "billing-DoNotReply@shop.example",
        "ne-pas-repondre@shop.example",
        "unsubscribe-7f3a@shop.example",
        "7f3a@unsubscribe2.shop.example",
        "abmelden@shop.example",
        "kiln+unsubscribe@googlegroups.com",
        "kiln+help@groups.io",
        "kiln-request@lists.corp.example",
        "majordomo@corp.example",
        "mailer-daemon@corp.example",
    ],
)
def test_only_a_program_reads_these(address):
    assert is_unattended(plain(address))


@pytest.mark.parametrize(
    "local", ["annual-leave", "it-request", "support", "reply", "ana+subscribe", "nora.epley"]
)
def test_people_read_these(local):
    assert not is_unattended(plain(f"{local}@corp.example"))
