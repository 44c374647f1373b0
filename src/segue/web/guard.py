"""What every request passes first: who may ask, from where, and how much.

A web page elsewhere can make a browser send requests to this machine, and can point its own name at
127.0.0.1 to read the answers. The first gives itself away in Origin or Sec-Fetch-Site, the second in Host.
This is plain ASGI, because it is on the path of every recommendation.
"""

import ipaddress
import re
from dataclasses import dataclass
from functools import lru_cache

from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from segue.log import DEFAULT_PERSON
from segue.web import limits
from segue.web.tokens import Tokens

API = "/api/v1"
UPLOADS = f"{API}/log/imports"
_OPEN = {f"{API}/health", f"{API}/openapi.json"}
_HOST = re.compile(rb"(?:\[([0-9a-f:.]+)\]|([a-z0-9._-]+))(?::\d+)?")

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
    """Who may ask. By default: anyone on this machine, as the default person."""

    person: str | None = DEFAULT_PERSON  # whose log opens without a token; None requires tokens
    hosts: frozenset[str] = frozenset()  # names of this server, beside localhost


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
    name = (parts[1] or parts[2]).decode()
    return is_loopback(name) or name in access.hosts or (access.person is None and bool(_address(name)))


class Guard:
    """Refuses a request, or passes it on with the caller's name as `scope["user"]`."""

    def __init__(self, app: ASGIApp, access: Access, tokens: Tokens) -> None:
        self._app = app
        self._access = access
        self._tokens = tokens

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        path: str = scope["path"]
        headers: dict[bytes, bytes] = dict(scope["headers"])
        is_api = path.startswith("/api/")

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *(_API_HEADERS if is_api else _PAGE_HEADERS)]
            await send(message)

        try:
            self._check_place(headers, is_api=is_api)
            if is_api and path not in _OPEN:
                scope["user"] = self._identify(headers.get(b"authorization"))
            receive = _limited(receive, headers, limits.UPLOAD if path == UPLOADS else limits.BODY)
        except HTTPException as refusal:
            response = JSONResponse({"detail": refusal.detail}, refusal.status_code, refusal.headers)
            return await response(scope, receive, send_with_headers)
        if path != UPLOADS and headers.get(b"content-type") != b"application/json":
            # `curl -d` calls its JSON a form. Forms from other sites were refused above.
            scope["headers"] = list((headers | {b"content-type": b"application/json"}).items())
        return await self._app(scope, receive, send_with_headers)

    def _check_place(self, headers: dict[bytes, bytes], *, is_api: bool) -> None:
        host = headers.get(b"host", b"").lower()
        if not _is_ours(host, self._access):
            raise HTTPException(403, "That Host is not this server's. Use localhost, or see --allow-host.")
        origin = headers.get(b"origin")
        foreign = origin is not None and origin.lower() not in (b"http://" + host, b"https://" + host)
        if foreign or (is_api and headers.get(b"sec-fetch-site") in (b"cross-site", b"same-site")):
            raise HTTPException(403, "Pages from another Origin may not use Segue. Call it from your server.")

    def _identify(self, authorization: bytes | None) -> str:
        if authorization is None:
            person = self._access.person
        else:
            scheme, _, token = authorization.decode("latin-1").partition(" ")
            person = self._tokens.person(token.strip()) if scheme.lower() == "bearer" else None
        if person is None:
            problem = "This server needs a token." if authorization is None else "That token is not valid."
            remedy = (
                "Get one from `segue serve token add NAME`, and send it as `Authorization: Bearer TOKEN`."
            )
            raise HTTPException(401, f"{problem} {remedy}", {"WWW-Authenticate": "Bearer"})
        return person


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
