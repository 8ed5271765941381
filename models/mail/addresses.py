"""What an address says by itself: whose it is, and whether anybody reads it."""

import re
from collections.abc import Callable
from functools import cache, lru_cache

from .languages import mentions, phrases

NULL_SENDER = "mailer-daemon@sender.invalid"
"""It stands for `<>`, from which mail systems write so that nothing can bounce back."""
DAEMONS = ("mailer-daemon", "mail-daemon@", "maildaemon@", "mailerdaemon@")
_MAIL_SYSTEMS = (*DAEMONS, "postmaster@", "microsoftexchange", "system.administrator@")
_BRANDS = frozenset(
    """gmail googlemail outlook hotmail live msn yahoo ymail rocketmail aol icloud protonmail gmx
    fastmail yandex posteo tutanota zohomail""".split()  # noqa: SIM905
)
"""Public providers that have a domain in many countries."""
_PROVIDERS = frozenset(
    """me.com mac.com proton.me pm.me mail.com email.com zoho.com hey.com tuta.com tuta.io duck.com
    mailbox.org comcast.net att.net verizon.net sbcglobal.net bellsouth.net cox.net charter.net
    earthlink.net juno.com btinternet.com sky.com virginmedia.com talktalk.net bigpond.com shaw.ca
    rogers.com web.de t-online.de freenet.de arcor.de mail.de bluewin.ch aon.at orange.fr wanadoo.fr
    free.fr sfr.fr laposte.net neuf.fr bbox.fr skynet.be telenet.be ziggo.nl kpnmail.nl xs4all.nl
    planet.nl home.nl hetnet.nl libero.it virgilio.it alice.it tiscali.it tin.it telefonica.net
    terra.com.br uol.com.br bol.com.br sapo.pt telia.com online.no mail.dk elisanet.fi luukku.com
    simnet.is wp.pl o2.pl onet.pl interia.pl seznam.cz mail.ru bk.ru inbox.ru list.ru ukr.net qq.com
    163.com 126.com sina.com foxmail.com naver.com daum.net rediffmail.com""".split()  # noqa: SIM905
)
_TENANTS = ".onmicrosoft.com"
"""Each name under it is another organisation, which the public suffix list does not say."""

_NO_REPLY = phrases("no_reply")
_LEAVING = frozenset(phrases("unsubscribe"))
_PROGRAMS = frozenset(
    """daemon bounce bounces notification notifications notify listserv majordomo sympa
    mailman""".split()  # noqa: SIM905
)
_COMMANDS = frozenset({"request", "subscribe", "join", "leave", "confirm", "help", "off", "remove"})
"""Only at a list's host do these mean a program: people read `leave-request@`."""
_LIST_HOST = re.compile(r"(?:^|\.)(?:lists?|listserv|mailman|vger|\w*groups|freelists)\.")
_SEPARATORS = re.compile(r"[-_.+=]")


@lru_cache(1 << 14)
def plain(address: str) -> str:
    """The address as a list shows it: without a display name, letter case or `+tag`."""
    address = address.strip()
    if address.endswith(">") and "<" in address:
        address = address[address.rindex("<") + 1 : -1].strip()
    local, at, domain = address.lower().rpartition("@")
    name, _, tag = local.partition("+")
    # `team+unsubscribe@` is not the team.
    commands = tag.partition("-")[0] in _LEAVING or (tag in _COMMANDS and _LIST_HOST.search(domain))
    return f"{local if commands else name or local}{at}{domain}"


@lru_cache(1 << 14)
def canonical(address: str) -> str:
    """The one spelling of all that reach the same mailbox."""
    address = plain(address)
    local, _, domain = address.rpartition("@")
    if domain in ("gmail.com", "googlemail.com"):
        return f"{local.replace('.', '')}@gmail.com"
    return address


def domain_of(address: str) -> str:
    return address.rpartition("@")[2]


@lru_cache(1 << 14)
def organisation_of(address: str) -> str:
    """The registered domain, or nothing for a public provider, where anybody can get an address."""
    domain = domain_of(address)
    if domain.endswith(_TENANTS):
        return ".".join(domain.split(".")[-3:])
    if domain.count(".") > 1:
        domain = _registered()(domain) or domain
    return "" if domain in _PROVIDERS or domain.partition(".")[0] in _BRANDS else domain


@lru_cache(1 << 14)
def is_unattended(address: str) -> bool:
    """Whether only a program reads it: a no-reply, unsubscribe or list-command address."""
    local, _, domain = address.rpartition("@")
    words, host = local_words(address), domain.partition(".")[0]
    if mentions("".join(words), _NO_REPLY) or local in _LEAVING or not _LEAVING.isdisjoint(words):
        return True
    if host.rstrip("0123456789") in _LEAVING and domain.count(".") > 1:
        return True
    return not _PROGRAMS.isdisjoint(words) or (
        names_command(address) and _LIST_HOST.search(domain) is not None
    )


def is_mail_system(address: str) -> bool:
    """Whether it is one that reports on deliveries. A person may write from some of them."""
    return address.startswith(_MAIL_SYSTEMS)


def names_command(address: str) -> bool:
    """Whether it is spelled as a list's command address is, such as `dev-join@` or `leave-81@`."""
    words = local_words(address)
    return len(words) > 1 and (words[-1] in _COMMANDS or words[0] in ("leave", "join", "remove"))


def local_words(address: str) -> list[str]:
    return _SEPARATORS.split(address.rpartition("@")[0])


@cache
def _registered() -> Callable[[str], str | None]:
    from publicsuffixlist import PublicSuffixList  # slow to load, and most domains have two labels

    return PublicSuffixList().privatesuffix
