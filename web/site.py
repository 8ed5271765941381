"""Where the page is served, and to whom."""

from urllib.parse import quote

from pydantic.dataclasses import dataclass

from ..models.settings import FINITE, setting
from ..state.errors import ServiceError

MIN_TOKEN = 16
LOOPBACK = ("127.0.0.1", "localhost", "::1")
EVERYWHERE = ("0.0.0.0", "::")


@dataclass(frozen=True, config=FINITE)
class Site:
    host: str = setting("127.0.0.1", "The address that the page and API listen on.")
    port: int = setting(8025, "Their port. 0: any free one.", 0, 65_535)
    token: str | None = setting(
        None, "The operator's token. Prefer the variable. None: one is made.", secret=True
    )
    allowed_hosts: str | None = setting(None, "Other names of this server, comma-separated.")

    def __post_init__(self) -> None:
        token = self.token
        if token is not None and not (
            len(token) >= MIN_TOKEN and all("!" <= c <= "~" for c in token)
        ):
            raise ServiceError(f"--token takes {MIN_TOKEN} or more ASCII characters, with no space")

    @property
    def names(self) -> set[str]:
        """What a request's `Host` may be."""
        given = [self.host, *(self.allowed_hosts or "").split(",")]
        return {*LOOPBACK, *(name.strip().lower() for name in given)} - {"", *EVERYWHERE}

    def url(self, port: int) -> str:
        host = LOOPBACK[0] if self.host in EVERYWHERE else self.host
        return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


def sign_in_link(url: str, token: str) -> str:
    """A browser keeps the fragment to itself, so the token reaches no proxy's log."""
    return f"{url}#token={quote(token, safe='')}"
