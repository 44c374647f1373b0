"""What every request passes first: who may ask, from where, and how much.

A web page elsewhere can make a browser send requests to this machine, and can point its own name at
127.0.0.1 to read the answers. The first gives itself away in Origin or Sec-Fetch-Site, the second in Host.
This is plain ASGI, because it is on the path of every recommendation.
"""

import ipaddress
import re
import time
from dataclasses import dataclass, field
from functools import lru_cache
from hmac import compare_digest
from urllib.parse import unquote

from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from segue.log import DEFAULT_PERSON
from segue.web import limits
from segue.web.monitoring import Monitor
from segue.web.tokens import Identity, Tokens

API = "/api/v1"
_UPLOADS = {f"{API}/log/imports", f"{API}/log/imports/preview"}
METRICS = "/metrics"
_LOGS = f"{API}/log"
_OPEN = {f"{API}/health", f"{API}/ready", f"{API}/openapi.json"}
_NOBODY = Identity()
_HOST = re.compile(rb"(?:\[(?P<ipv6>[0-9a-f:.]+)\]|(?P<name>[a-z0-9._-]+))(?::\d+)?")

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
)
_ALWAYS = [(b"x-content-type-options", b"nosniff"), (b"cross-origin-resource-policy", b"same-origin")]
_API_HEADERS = [*_ALWAYS, (b"cache-control", b"no-store")]
_PAGE_HEADERS = [
    *_ALWAYS,
    (b"cache-control", b"no-cache"),
    (b"content-security-policy", _POLICY.encode()),
    (b"cross-origin-opener-policy", b"same-origin"),
    (b"referrer-policy", b"same-origin"),  # the address holds a person's likes
]


@dataclass(frozen=True)
class Access:
    """Who may ask. By default, anyone on this machine may query the catalogue. A log always takes a token."""

    person: str | None = DEFAULT_PERSON  # whose log `token` opens; with None, every query needs a token
    hosts: frozenset[str] = frozenset()  # names of this server, beside localhost
    token: str | None = field(default=None, repr=False)  # it is stored nowhere, and ends with the server

    @property
    def owner(self) -> str:
        """The person who may run setup and add people."""
        return (self.person or DEFAULT_PERSON).strip().lower()


class Refusal(HTTPException):
    """One whose cause a program can read."""

    def __init__(self, status: int, detail: str, cause: str) -> None:
        super().__init__(status, detail, {"WWW-Authenticate": "Bearer"} if status == 401 else None)
        self.cause = cause


def response_to(refusal: HTTPException) -> JSONResponse:
    cause = {"cause": refusal.cause} if isinstance(refusal, Refusal) else {}
    return JSONResponse({"detail": refusal.detail, **cause}, refusal.status_code, refusal.headers)


def person_of(caller: Identity) -> str:
    if caller.service:
        raise HTTPException(403, "A service token opens no log. Name a like, or use a person's token.")
    if caller.person is None:
        raise _unauthorised("A log needs its owner's token. Open the link that `segue serve` printed.")
    return caller.person


def require_service(caller: Identity, what: str = "This") -> None:
    if not caller.service:
        problem = f"{what} needs a service token. Get one from `segue serve token add NAME --service`."
        raise HTTPException(403, problem) if caller.person else _unauthorised(problem)


def require_owner(caller: Identity, access: Access) -> None:
    problem = "Only the owner of this Segue may do that."
    if caller.person != access.owner:
        raise Refusal(403, problem, "not-owner") if caller.name else _unauthorised(problem)


def _require_same(caller: Identity, believed: bytes | None) -> None:
    """A tab may still show one person after another has signed in. It must not act for the second."""
    if believed is not None and unquote(believed).strip().lower() != caller.person:
        if caller.name is None:
            raise _unauthorised("Nobody is signed in.")
        raise Refusal(409, "Someone else is signed in now, so nothing was done.", "other-person")


def _unauthorised(problem: str, cause: str = "no-token") -> Refusal:
    return Refusal(401, f"{problem} Programs send a token as `Authorization: Bearer TOKEN`.", cause)


def is_loopback(host: str) -> bool:
    address = _address(host)
    return address.is_loopback if address else host.lower() == "localhost"


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


@lru_cache(maxsize=64)
def _is_ours(host: bytes, access: Access) -> bool:
    if not (parts := _HOST.fullmatch(host)):
        return False
    name = (parts["ipv6"] or parts["name"]).decode()
    return is_loopback(name) or name in access.hosts or (access.person is None and bool(_address(name)))


class Guard:
    """Refuses a request, or passes it on with the caller's `Identity` as `scope["user"]`. It records both."""

    def __init__(self, app: ASGIApp, access: Access, tokens: Tokens, monitor: Monitor) -> None:
        self._app = app
        self._access = access
        self._tokens = tokens
        self._monitor = monitor

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started = time.perf_counter()
        path, root = scope["path"], scope.get("root_path", "")
        if root and path.startswith(f"{root}/"):  # as routes see it, when this is mounted in another app
            path = path.removeprefix(root)
        headers: dict[bytes, bytes] = dict(scope["headers"])
        request_id = self._monitor.request_id(headers.get(b"x-request-id"))
        is_api = path.startswith("/api/") or path == METRICS

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                self._monitor.record(scope, _route(scope, path), request_id, message["status"], started)
                added = _API_HEADERS if is_api else _PAGE_HEADERS
                message["headers"] = [*message["headers"], *added, (b"x-request-id", request_id)]
            await send(message)

        app, scope["user"] = self._app, _NOBODY
        try:
            self._check_place(headers, is_api=is_api)
            if is_api and path not in _OPEN:
                scope["user"] = self._identify(headers.get(b"authorization"))
                _require_same(scope["user"], headers.get(b"segue-person"))
                self._check_rights(path, scope["user"])
            receive = _limited(receive, headers, limits.UPLOAD if path in _UPLOADS else limits.BODY)
        except HTTPException as refusal:
            app = response_to(refusal)
        if path not in _UPLOADS and headers.get(b"content-type") != b"application/json":
            # `curl -d` calls its JSON a form. Forms from other sites were refused above.
            scope["headers"] = list((headers | {b"content-type": b"application/json"}).items())
        return await app(scope, receive, send_with_headers)

    def _check_place(self, headers: dict[bytes, bytes], *, is_api: bool) -> None:
        host = headers.get(b"host", b"").lower()
        if not _is_ours(host, self._access):
            raise HTTPException(403, "That Host is not this server's. Use localhost, or see --allow-host.")
        origin = headers.get(b"origin")
        foreign = origin is not None and origin.lower() not in (b"http://" + host, b"https://" + host)
        if foreign or (is_api and headers.get(b"sec-fetch-site") in (b"cross-site", b"same-site")):
            raise HTTPException(403, "Pages from another Origin may not use Segue. Call it from your server.")

    def _identify(self, authorization: bytes | None) -> Identity:
        access, remedy = self._access, "Get one from `segue serve token add NAME`."
        if authorization is None:
            if access.person is None:
                raise _unauthorised(f"This server needs a token. {remedy}")
            return _NOBODY
        scheme, _, token = authorization.decode("latin-1").partition(" ")
        token = token.strip() if scheme.lower() == "bearer" else ""
        if access.person and access.token and compare_digest(token.encode(), access.token.encode()):
            return Identity(access.person)
        if holder := self._tokens.holder(token):
            return holder
        raise _unauthorised(f"That token is not valid. {remedy}", "invalid-token")

    def _check_rights(self, path: str, caller: Identity) -> None:
        if path.startswith(_LOGS):
            person_of(caller)  # its routes check too, but only after they have taken in a whole upload
        elif path == METRICS and self._access.person is None:
            require_service(caller)


def _route(scope: Scope, path: str) -> str:
    """The template that a request matched, as in `/api/v1/builds/{id}/use`."""
    if "route" not in scope:
        return "other"
    return f"{API if path.startswith(API) else ''}{scope['route'].path}"


def _limited(receive: Receive, headers: dict[bytes, bytes], limit: int) -> Receive:
    """Refuse a long body by its declared length or, if it comes in chunks, as soon as it is too long.

    Starlette's own limit would answer in plain text, with no `detail` and without naming the limit.
    """
    size = 0

    def check(length: int) -> None:
        if length > limit:
            raise HTTPException(413, f"The body is over the limit of {limit >> 20:,} MiB. Send it in parts.")

    async def receive_counted() -> Message:
        nonlocal size
        message = await receive()
        size += len(message.get("body", b""))
        check(size)
        return message

    check(int(headers.get(b"content-length", 0)))
    return receive_counted
