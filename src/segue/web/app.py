"""The application: the API under `/api/v1`, the page everywhere else, and the guard before both."""

import logging
import mimetypes
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp

from segue.errors import DamagedError, SegueError, UnknownNameError
from segue.recommender import NothingKnownError
from segue.storage import Home, HomeLike
from segue.version import __version__
from segue.web import (
    builds,
    columns,
    history,
    household,
    live,
    logs,
    operations,
    recommending,
    setups,
    tastes,
)
from segue.web.answers import Problem
from segue.web.guard import API, METRICS, Access, Guard, Refusal, response_to
from segue.web.mistakes import in_words
from segue.web.monitoring import Monitor
from segue.web.remedies import worded
from segue.web.service import JsonResponse, Service
from segue.web.tokens import Tokens

_STATIC = Path(__file__).with_name("static")
_VIEWS = ("/", "/taste", "/saved", "/log", "/catalogues", "/people")
_ROUTES = (recommending, columns, tastes, setups, history, live, logs, builds, household, operations)
_STATUSES = {  # by cause
    "unknown-import": 404,
    "person-exists": 409,
    "setup-running": 409,
    "too-large": 413,
    "not-ready": 503,
    "locked-log": 503,
    "traces-left": 503,
    "store-down": 503,
}

_log = logging.getLogger(__name__)


def create_app(
    home: HomeLike = None,
    access: Access | None = None,
    *,
    build: str | None = None,
    starter: bool = True,
    access_log: bool = False,
) -> ASGIApp:
    """Segue as an ASGI application. By default it answers only to `localhost`.

    It follows the home's live build, unless given the id of another. Without `starter`, a home that has no
    data is an error. `access_log` prints a line of JSON for each request.
    """
    home, access = Home(home), access or Access()
    app = _Segue(
        title="Segue",
        summary="Recommend in any domain from taste in any other.",
        version=__version__,
        openapi_url=f"{API}/openapi.json",
        lifespan=_lifespan,
        docs_url=None,  # both of FastAPI's viewers load scripts from another host
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        generate_unique_id_function=lambda route: route.name,
        responses={"4XX": {"model": Problem, "description": "A mistake in the request"}},
        exception_handlers={
            SegueError: _refuse,
            RequestValidationError: _refuse_shape,
            Refusal: _refuse_caller,
            OSError: _fail,
            ClientDisconnect: _note_disconnect,
        },
    )
    app.state.service = Service(home, build=build, starter=starter)
    app.state.access = access
    app.state.monitor = Monitor(access_log=access_log)
    for routes in _ROUTES:
        app.include_router(routes.router, prefix=API)
    app.add_api_route(METRICS, operations.metrics, include_in_schema=False)
    for path in _VIEWS:
        app.add_api_route(path, _page, methods=["GET", "HEAD"], include_in_schema=False)
    mimetypes.add_type("text/javascript", ".js")  # Windows may say text/plain, which browsers will not run
    app.mount("/static", StaticFiles(directory=_STATIC))
    return Guard(app, access, Tokens(home), app.state.monitor)


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    yield
    app.state.monitor.flush()


class _Segue(FastAPI):
    def openapi(self) -> dict[str, Any]:
        """The guard checks tokens, so FastAPI does not know of them."""
        document = super().openapi()
        document["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        document["security"] = [{}, {"token": []}]
        return document


async def _page() -> FileResponse:
    return FileResponse(_STATIC / "index.html")


async def _refuse(request: Request, error: SegueError) -> JsonResponse:
    status = 404 if isinstance(error, UnknownNameError) else _STATUSES.get(error.cause, 422)
    if isinstance(error, DamagedError) or "path" in error.facts:  # only its operator may see a server's paths
        _log.error("%s", error)
        status, error = 503, SegueError("The server cannot use one of its files.", error.cause, **error.facts)
    problem: dict[str, Any] = {"detail": worded(error), "cause": error.cause}
    if isinstance(error, NothingKnownError):
        problem["meanings"] = [meaning.to_json() for meaning in error.meanings]
    return JsonResponse(problem, status, {"Retry-After": "1"} if status == 503 else None)


async def _refuse_shape(request: Request, error: RequestValidationError) -> JsonResponse:
    return JsonResponse({"detail": in_words(error.errors()), "cause": "bad-request"}, 422)


async def _refuse_caller(request: Request, refusal: Refusal) -> JSONResponse:
    return response_to(refusal)


async def _note_disconnect(request: Request, error: ClientDisconnect) -> JsonResponse:
    """Nobody reads this, but it spares a traceback."""
    return JsonResponse({"detail": "The body was cut short."}, 400)


async def _fail(request: Request, error: OSError) -> JsonResponse:
    _log.error("%s %s failed: %s", request.method, request.url.path, error)
    return JsonResponse({"detail": f"The server could not use its disk: {error.strerror}."}, 503)
