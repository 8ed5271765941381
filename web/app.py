"""The application: the API under /api, and the page."""

from importlib.metadata import version
from pathlib import Path
from typing import Any

from fastapi import FastAPI, HTTPException, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse, RedirectResponse
from fastapi.staticfiles import StaticFiles
from starlette.requests import ClientDisconnect

from ..models.contract.events import InvalidEvent
from ..models.contract.schema import components
from ..state.errors import ServiceError
from . import accounts, live, reading, writing
from .backend import Backend
from .guard import Guard
from .site import Site, sign_in_link
from .tokens import Tokens

STATIC = Path(__file__).with_name("static")
FAILURES = (RequestValidationError, InvalidEvent, ClientDisconnect, ServiceError)


class App(FastAPI):
    def openapi(self) -> dict[str, Any]:
        document = super().openapi()
        schemas = document["components"]["schemas"]
        schemas.update(components() | schemas)
        schemas.pop("ValidationError", None)
        schemas["HTTPValidationError"] = {"properties": {"detail": {"type": "string"}}}
        return document


def create_app(backend: Backend, site: Site, tokens: Tokens, port: int) -> FastAPI:
    # FastAPI's own documentation pages load their scripts from another site.
    app = App(title="inboxrank", version=version("inboxrank"), docs_url=None, redoc_url=None)
    app.state.backend, app.state.tokens = backend, tokens
    app.state.public_url = site.link_url(port)
    app.add_middleware(Guard, names=site.names, origin=site.public_origin)
    for failure in FAILURES:
        app.add_exception_handler(failure, _explain)
    if backend.uses_redis:
        from ..state.redis.client import REDIS_ERRORS  # redis is slow to import

        for failure in REDIS_ERRORS:
            app.add_exception_handler(failure, _explain_redis)
    for routes in (reading, live, writing, accounts):
        app.include_router(routes.router, prefix="/api")
    app.mount("/static", StaticFiles(directory=STATIC))

    @app.get("/healthz")
    async def healthz() -> dict[str, str]:
        """The server is up. It needs no token."""
        return {"status": "ok"}

    @app.get("/", include_in_schema=False)
    async def page() -> FileResponse:
        return FileResponse(STATIC / "index.html")

    @app.get("/open/{ticket}", include_in_schema=False)
    async def open_page(ticket: str) -> RedirectResponse:
        if token := tokens.redeem(ticket):
            return RedirectResponse(sign_in_link("/", token))
        raise HTTPException(404, "This link works once. Use the one in the terminal")

    return app


async def _explain(_: Request, error: Exception) -> JSONResponse:
    """Every failure is one line of `detail`."""
    if isinstance(error, RequestValidationError):
        text = "; ".join(f"{problem['loc'][-1]}: {problem['msg']}" for problem in error.errors())
    else:
        text = str(error)
    status = 503 if isinstance(error, ServiceError) else 422
    return JSONResponse({"detail": text}, status)


async def _explain_redis(request: Request, _: Exception) -> JSONResponse:
    return await _explain(request, ServiceError("Redis cannot be reached"))
