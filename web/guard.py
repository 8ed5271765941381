"""Keeps other sites from using the server through somebody's browser."""

from collections.abc import Collection

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

POLICY = "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
HEADERS = [
    (b"content-security-policy", POLICY.encode()),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
    (b"cache-control", b"no-store"),
]


class Guard:
    """Refuses a foreign `Host` (DNS rebinding) or `Origin`, and sets the page's security policy."""

    def __init__(self, app: ASGIApp, names: Collection[str], origin: str | None) -> None:
        self.app, self.names, self.origin = app, names, origin

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *HEADERS]
            await send(message)

        # An orchestrator asks for /healthz by whatever address it gave the container.
        refusal = scope["path"] != "/healthz" and self._refusal(Headers(scope=scope))
        app = JSONResponse({"detail": refusal}, 403) if refusal else self.app
        await app(scope, receive, guarded)

    def _refusal(self, headers: Headers) -> str | None:
        host = headers.get("host", "").lower()
        name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
        if name not in self.names:
            return "This server does not answer to that name: add it to --allowed-hosts"
        origin = headers.get("origin", f"http://{host}").lower()
        if origin != self.origin and origin.partition("://")[2] != host:
            return "Requests from other sites are refused"
        return None
