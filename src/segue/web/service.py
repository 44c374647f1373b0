"""What a worker keeps between requests, and what one request may see of it."""

import logging
import threading
import time
from collections.abc import Callable, Coroutine
from typing import Annotated, Any, NamedTuple, cast

from fastapi import Depends, Request, Response
from fastapi.dependencies.utils import get_flat_params
from fastapi.routing import APIRoute
from pydantic import BaseModel, ValidationError
from pydantic_core import to_json

from segue import recommender as recommending
from segue.errors import SegueError
from segue.log import Log
from segue.log.store import LOCK_TIMEOUT
from segue.recommender import Recommender
from segue.recommender.builds import load_quietly
from segue.recommender.conditions import Condition
from segue.recommender.rules import read_boosts
from segue.storage import Home
from segue.web import guard, limits
from segue.web.tokens import Identity

_LOCK_WAIT = 1.0  # seconds for which a request waits for a log that a command is changing
_RECHECK = 0.05  # seconds between looks at the home's manifest
_RETRY = 1.0  # and between attempts to load a build that would not


class Service:
    """Holds the home's live build, or the one named. A request keeps the build that it started with.

    The starter catalogue answers only if `starter` allows it, and only until the home has had data.
    """

    def __init__(self, home: Home, *, build: str | None = None, starter: bool = True) -> None:
        self.home = home
        self.is_behind = False  # whether the home has no usable build, so that an earlier one answers
        self._build = build
        self._loading = threading.Lock()
        self._checked = self._tried = time.monotonic()
        self._files = home.snapshot().files
        self._recommender = load_quietly(home, build=build, starter=starter)

    def recommender(self) -> Recommender:
        if time.monotonic() - self._checked > _RECHECK and self._loading.acquire(blocking=False):
            try:
                self._refresh()
            finally:
                self._checked = time.monotonic()
                self._loading.release()
        return self._recommender

    def _refresh(self) -> None:
        """Loading only maps files, so it is quick enough to do within a request."""
        files: dict[str, str] = {}
        try:
            files = self.home.snapshot().files
            if files != self._files or (self.is_behind and time.monotonic() - self._tried > _RETRY):
                self._tried, starter = time.monotonic(), self._recommender.build.starter
                self._recommender = load_quietly(self.home, build=self._build, starter=starter)
                self.is_behind = False
        except (SegueError, OSError) as error:
            if not self.is_behind:
                logging.getLogger(__name__).warning("Still answering from the earlier build. %s", error)
            self.is_behind = True
        self._files = files


class Visit(NamedTuple):
    """One request's view: one build, and one caller's rights."""

    home: Home
    recommender: Recommender
    caller: Identity
    access: guard.Access

    @property
    def person(self) -> str:
        """The caller's name. This refuses the request unless it came with a person's token."""
        return guard.person_of(self.caller)

    def require_service(self) -> None:
        guard.require_service(self.caller)

    def allowed(self, request: recommending.Request) -> recommending.Request:
        """Refuse a request that would show the caller a member's history, or a shop's own columns."""
        if request.user:
            self.require_service()
        is_open = self.access.person is not None  # on this machine, anyone may query all of the catalogue
        if not (is_open or self.caller.service or self.caller.person == self.access.owner):
            conditions = [*request.where, *dict(read_boosts(request.boost))]
            if columns := [*request.fields, *(Condition.parse(text).column for text in conditions)]:
                self._require_shown(columns, request.domain)
        return request

    def _require_shown(self, columns: list[str], domain: str) -> None:
        for name in [domain] if domain else self.recommender.domains:
            listings = self.recommender.shelves[name].listings
            for column in filter(listings.is_private, listings.names if "*" in columns else columns):
                guard.require_service(self.caller, f"The column {column}")

    def entitled(self, request: recommending.Request) -> recommending.Request:
        """An `allowed` request, tied to the caller's own log or, with none, kept away from all logs."""
        self.allowed(request)
        if self.caller.person or request.needs_log or (request.may_use_log and not request.dislike):
            request.caller = self.person
        else:
            request.log = False
        return request

    def log(self, of: str | None = None) -> Log:
        """The caller's own log in full or, of anyone else's, what they marked for friends or the public."""
        own = Log(self.home, person=self.person)
        return own if of is None else own.friend(of)


def visit_of(request: Request) -> Visit:
    LOCK_TIMEOUT.set(_LOCK_WAIT)
    if request.scope["query_string"]:  # FastAPI would pass over a parameter that it does not know
        known = {parameter.alias for parameter in get_flat_params(request.scope["route"].dependant)}
        if unknown := request.query_params.keys() - known:
            raise SegueError(f"This route has no parameter named {min(unknown)[: limits.LABEL]!r}.")
    service: Service = request.app.state.service
    recommender = service.recommender()
    request.scope["build"] = recommender.build.id  # for the access log
    return Visit(service.home, recommender, request.user, request.app.state.access)


async def _visit(request: Request) -> Visit:  # FastAPI would give a plain function a thread
    return visit_of(request)


async def _service_visit(request: Request) -> Visit:
    guard.require_service(request.user)
    return visit_of(request)


async def _owner_visit(request: Request) -> Visit:
    guard.require_owner(request.user, request.app.state.access)
    return visit_of(request)


Caller = Annotated[Visit, Depends(_visit)]
OwnerCaller = Annotated[Visit, Depends(_owner_visit)]
ServiceCaller = Annotated[Visit, Depends(_service_visit)]


class DirectRoute(APIRoute):
    """Calls an endpoint with its body and the request. FastAPI's solver would cost half a query."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        usual, endpoint = super().get_route_handler(), self.endpoint
        (body,) = self.dependant.body_params
        parse = cast(type[BaseModel], body.field_info.annotation).model_validate_json

        async def direct(request: Request) -> Response:
            try:
                sent = parse(await request.body())
            except ValidationError:
                return await usual(request)  # which words the refusal, and also reads UTF-16
            response: Response = await endpoint(sent, request)
            return response

        return direct


class JsonResponse(Response):
    """Returned from a route, this skips FastAPI's check of the answer, which costs more than ranking."""

    media_type = "application/json"

    def render(self, content: Any) -> bytes:
        return to_json(content, inf_nan_mode="null")
