"""The big providers: their servers, and what each wants in place of the usual password."""

from typing import NamedTuple

APP_PASSWORD = "It takes an app password, made in the account's security settings"
SWITCHED_ON = "IMAP must be switched on in the account's settings"


class Provider(NamedTuple):
    host: str
    domains: str
    advice: str
    """The likely cure for a refused password."""


GMAIL = Provider(
    "imap.gmail.com",
    "gmail.com googlemail.com",
    "Gmail takes an app password, from https://myaccount.google.com/apppasswords, "
    "which needs 2-Step Verification",
)
MICROSOFT = Provider(
    "outlook.office365.com",
    "outlook.com outlook.de outlook.es outlook.fr hotmail.com hotmail.co.uk hotmail.de hotmail.es "
    "hotmail.fr hotmail.it live.com live.co.uk live.de live.fr msn.com",
    "Microsoft takes no password: register an app and give its --client-id, as docs/imap.md shows",
)
PROVIDERS = (
    GMAIL,
    MICROSOFT,
    Provider(
        "imap.mail.yahoo.com",
        "yahoo.com yahoo.ca yahoo.co.uk yahoo.de yahoo.es yahoo.fr yahoo.it ymail.com",
        APP_PASSWORD,
    ),
    Provider("imap.aol.com", "aol.com", APP_PASSWORD),
    Provider("imap.mail.me.com", "icloud.com me.com mac.com", APP_PASSWORD),
    Provider("imap.fastmail.com", "fastmail.com fastmail.fm", APP_PASSWORD),
    Provider("imap.yandex.com", "yandex.com yandex.ru", APP_PASSWORD),
    Provider("imap.zoho.com", "zoho.com zohomail.com", SWITCHED_ON),
    Provider("imap.gmx.net", "gmx.net gmx.de gmx.at gmx.ch", SWITCHED_ON),
    Provider("imap.gmx.com", "gmx.com", SWITCHED_ON),
    Provider("imap.web.de", "web.de", SWITCHED_ON),
)


def of_address(address: str) -> Provider | None:
    """Only a known domain counts: a guessed host would be handed the password."""
    domain = address.strip().lower().rpartition("@")[2]
    return next((each for each in PROVIDERS if domain in each.domains.split()), None)


def of_host(host: str) -> Provider | None:
    return next((each for each in PROVIDERS if each.host == host.lower()), None)
