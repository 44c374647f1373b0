"""What a worker keeps between requests, and what one request may see of it."""

import logging
import threading
import time
from typing import Annotated, Any, NamedTuple

from fastapi import Depends, Request, Response
from fastapi.dependencies.utils import get_flat_params
from pydantic_core import to_json

from segue.errors import SegueError
from segue.log import Log
from segue.recommender import Recommender
from segue.recommender.builds import load_quietly
from segue.storage import Home
from segue.web import limits

_RECHECK = 0.05  # seconds between looks at the home's manifest


class Service:
    """Holds the home's latest build. A request that is under way keeps the one that it started with."""

    def __init__(self, home: Home) -> None:
        self.home = home
        self._loading = threading.Lock()
        self._checked = time.monotonic()
        self._files = home.snapshot().files
        self._recommender = load_quietly(home)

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
            if (files := self.home.snapshot().files) != self._files:
                self._recommender = load_quietly(self.home)
        except (SegueError, OSError) as error:
            if files != self._files:
                logging.getLogger(__name__).warning("Still answering from the earlier build. %s", error)
        self._files = files


class Visit(NamedTuple):
    """One request's view: one build, and one person's rights."""

    home: Home
    recommender: Recommender
    person: str

    def log(self, of: str | None = None) -> Log:
        """The caller's own log in full or, of anyone else's, what they marked for friends or the public."""
        own = Log(self.home, person=self.person)
        return own if of is None else own.friend(of)


def visit_of(request: Request) -> Visit:
    if request.scope["query_string"]:  # FastAPI would pass over a parameter that it does not know
        known = {parameter.alias for parameter in get_flat_params(request.scope["route"].dependant)}
        if unknown := request.query_params.keys() - known:
            raise SegueError(f"This route has no parameter named {min(unknown)[: limits.LABEL]!r}.")
    service: Service = request.app.state.service
    return Visit(service.home, service.recommender(), request.user)


async def _visit(request: Request) -> Visit:  # FastAPI would give a plain function a thread
    return visit_of(request)


Caller = Annotated[Visit, Depends(_visit)]


class JsonResponse(Response):
    """Returned from a route, this skips FastAPI's check of the answer, which costs more than ranking."""

    media_type = "application/json"

    def render(self, content: Any) -> bytes:
        return to_json(content, inf_nan_mode="null")
