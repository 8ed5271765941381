"""Where the page is served, and to whom."""

import re
from urllib.parse import quote, urlsplit

from pydantic.dataclasses import dataclass

from ..models.settings import FINITE, setting
from ..state.errors import ServiceError

MIN_TOKEN = 16
LOOPBACK = ("127.0.0.1", "localhost", "::1")
EVERYWHERE = ("0.0.0.0", "::")
_URL = re.compile(r"https?://([\w.-]+|\[[0-9a-f:]+\])(:\d{1,5})?(/[\w./~%-]*)?", re.IGNORECASE)
_DOMAIN = re.compile(r"([\w-]+\.)+[a-z][\w-]*")


@dataclass(frozen=True, config=FINITE)
class Site:
    host: str = setting("127.0.0.1", "The address that the page and API listen on.")
    port: int = setting(8025, "Their port. 0: any free one.", 0, 65_535)
    token: str | None = setting(
        None, "The operator's token. Prefer the variable. None: one is made and kept.", secret=True
    )
    allowed_hosts: str | None = setting(None, "Other names of this server, comma-separated.")
    public_url: str | None = setting(None, "The page's URL behind a proxy, for links.")

    def __post_init__(self) -> None:
        token = self.token
        if token is not None and not (
            len(token) >= MIN_TOKEN and all("!" <= c <= "~" for c in token)
        ):
            raise ServiceError(f"--token takes {MIN_TOKEN} or more ASCII characters, with no space")
        if self.public_url and not _URL.fullmatch(self.public_url):
            raise ServiceError("--public-url takes a URL such as https://inbox.corp.example/")

    @property
    def names(self) -> set[str]:
        """What a request's `Host` may be."""
        public = urlsplit(self.public_url or "").hostname or ""
        return {*LOOPBACK, self.host.lower(), public, *self._allowed} - {"", *EVERYWHERE}

    @property
    def public_origin(self) -> str | None:
        """As a browser sends it. A proxy may pass on another `Host`, or one with no port."""
        if not self.public_url:
            return None
        scheme, place, *_ = urlsplit(self.public_url.lower())
        return f"{scheme}://{place.removesuffix(':443' if scheme == 'https' else ':80')}"

    @property
    def _allowed(self) -> list[str]:
        return [name.strip().lower() for name in (self.allowed_hosts or "").split(",")]

    def link_url(self, port: int) -> str:
        """Where other people find the page. An allowed domain name is taken for a TLS proxy's."""
        if self.public_url:
            return f"{self.public_url.rstrip('/')}/"
        proxy = next(filter(_DOMAIN.fullmatch, self._allowed), None)
        return f"https://{proxy}/" if proxy and self.host in LOOPBACK else self.url(port)

    def url(self, port: int) -> str:
        host = LOOPBACK[0] if self.host in EVERYWHERE else self.host
        return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


def sign_in_link(url: str, token: str) -> str:
    """A browser keeps the fragment to itself, so the token reaches no proxy's log."""
    return f"{url}#token={quote(token, safe='')}"
