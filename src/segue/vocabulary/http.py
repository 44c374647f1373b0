"""The one way that Segue reaches the network: identified, paced, and patient with passing faults."""

import hashlib
import logging
import math
import os
import re
import threading
import time
from collections.abc import Callable, Mapping
from email.utils import mktime_tz, parsedate_tz
from pathlib import Path
from typing import Any, Self, TypeVar
from urllib.parse import quote

import httpx

from segue.errors import SegueError
from segue.progress import progress_bar
from segue.version import __version__

T = TypeVar("T")
log = logging.getLogger(__name__)

# Requests a minute that Wikimedia allows, with and without a contact in the User-Agent (2026).
RATE = 200
ANONYMOUS_RATE = 10

_WIKIMEDIA = re.compile(r"(?:.*\.)?wiki(?:pedia|media|data)\.org")
_ATTEMPTS = 7
_FIRST_PAUSE = 0.5  # seconds; doubles with each attempt
_LONGEST_PAUSE = 600
_OFFLINE = (
    "Offline, `segue recommend` still works, and `segue vocab import`, `segue vocab import-dump` "
    "and `segue domain add` read local files."
)
_RESUME = "Run the command again later: it carries on where it stopped."


class NetworkError(SegueError):
    """A server could not be reached, or did not give what was asked."""

    def __init__(self, cause: str, remedy: str = "") -> None:
        super().__init__(f"{cause} {remedy}".strip())
        self.cause = cause


class NotFoundError(NetworkError):
    """The server has no such file, or will not say."""


class _PassingError(Exception):
    """A fault that may be gone after a pause."""

    def __init__(self, cause: str, pause: float | None = None) -> None:
        super().__init__(cause)
        self.pause = pause


def address(given: str | None, variable: str, default: str) -> str:
    """A service's address: the one given, else the environment variable's, else the usual one."""
    return (given or os.environ.get(variable) or default).strip()


class Client:
    """Paces and retries requests. Threads may share one: its pace and its pauses hold for them all.

    `contact` is the operator's email or web address (default: `SEGUE_CONTACT`). `rate` is in requests
    a minute (default: `SEGUE_RATE`, else Wikimedia's published limit).
    """

    def __init__(self, *, contact: str | None = None, rate: float | None = None) -> None:
        self.contact = (contact or os.environ.get("SEGUE_CONTACT", "")).strip()
        self.requests = 0
        self._rate = _checked_rate(os.environ.get("SEGUE_RATE") if rate is None else rate)
        self._next_turn = -math.inf
        self._turns = threading.Lock()
        self._closed = threading.Event()
        self._reached: set[str] = set()
        who = quote(self.contact, safe=" @:/;,+=?&~%") or "no contact given"
        self._http = httpx.Client(
            headers={"User-Agent": f"Segue/{__version__} ({who}) httpx/{httpx.__version__}"},
            timeout=httpx.Timeout(65, connect=4),  # Wikidata gives a query 60 s
            follow_redirects=True,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._closed.set()  # wakes any thread that is waiting, so that Ctrl-C stops at once
        self._http.close()

    def rate(self, url: str) -> float:
        """The requests a minute that this address will be sent."""
        anonymous = not self.contact and _WIKIMEDIA.fullmatch(_host(url))
        return self._rate or (ANONYMOUS_RATE if anonymous else RATE)

    def text(self, url: str) -> str:
        return self._retry(url, lambda: _checked(self._http.get(url)).text)

    def json(self, url: str, parameters: Mapping[str, str] | None = None, *, post: bool = False) -> Any:
        """A JSON reply. With `post` the parameters go in the body, where their length is no problem."""

        def attempt() -> Any:
            response = _checked(
                self._http.post(url, data=parameters) if post else self._http.get(url, params=parameters)
            )
            try:
                reply = response.json()
            except ValueError:
                raise NetworkError(f"{url} did not answer in JSON. Check the address.") from None
            error = reply.get("error") if isinstance(reply, dict) else None
            if not isinstance(error, dict):
                return reply
            # The Action API reports errors with status 200.
            if error.get("code") in ("maxlag", "ratelimited"):
                raise _PassingError(f"it is busy: {error['code']}", _retry_after(response, 5))
            raise NetworkError(f"{url} refused a request: {error.get('info', error)}")

        return self._retry(url, attempt)

    def download(self, url: str, path: Path, *, checksum: str | None = None) -> None:
        """Fetch a file unless it is there already. `path` only ever holds a whole file.

        `checksum` is its SHA-1 or MD5 in hex.
        """
        if path.exists() and _has_sum(path, checksum):
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(f"{path.name}.partial")
        validator = path.with_name(f"{path.name}.etag")
        self._retry(url, lambda: self._continue(url, partial, validator, checked=checksum is not None))
        validator.unlink(missing_ok=True)
        if not _has_sum(partial, checksum):
            partial.unlink()
            raise NetworkError(
                f"{url} does not match its published checksum, and was discarded. "
                "Run the command again, or use another mirror."
            )
        partial.replace(path)

    def _continue(self, url: str, partial: Path, validator: Path, *, checked: bool) -> None:
        """Add to a partial file, if either its ETag or a checksum will show that it has not changed."""
        headers = {"Accept-Encoding": "identity"}
        known = validator.read_text(encoding="utf-8") if validator.exists() else ""
        held = partial.stat().st_size if partial.exists() and (known or checked) else 0
        if held:
            headers |= {"Range": f"bytes={held}-"} | ({"If-Range": known} if known else {})
        with self._http.stream("GET", url, headers=headers) as response:
            span = response.headers.get("Content-Range", "")
            if span == f"bytes */{held}":
                return
            resumed = response.status_code == httpx.codes.PARTIAL_CONTENT
            if held and (response.status_code == 416 or (resumed and not span.startswith(f"bytes {held}-"))):
                partial.unlink()
                raise _PassingError("it cannot resume the file", 0)
            _checked(response)
            start, length = held if resumed else 0, int(response.headers.get("Content-Length", 0))
            with (
                partial.open("ab" if resumed else "wb") as file,
                progress_bar(partial.stem, start + length if length else None, done=start) as advance,
            ):
                stamp = response.headers.get("ETag") or response.headers.get("Last-Modified", "")
                validator.write_text(stamp, encoding="utf-8")
                for piece in response.iter_bytes():
                    advance(file.write(piece))

    def _retry(self, url: str, attempt: Callable[[], T]) -> T:
        host = _host(url)
        for number in range(_ATTEMPTS):
            self._wait_for_turn(url)
            try:
                result = attempt()
            except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
                if host not in self._reached:  # no network at all, so waiting will not help
                    raise NetworkError(f"Cannot reach {url} ({error}).", _OFFLINE) from error
                fault = _PassingError("the connection failed")
            except httpx.TooManyRedirects as error:
                raise NetworkError(f"{url} redirects without end. Check the address.") from error
            except httpx.RequestError:
                fault = _PassingError("the connection dropped")
            except _PassingError as error:
                fault = error
            else:
                self._reached.add(host)
                return result
            self._reached.add(host)
            pause = _FIRST_PAUSE * 2**number if fault.pause is None else fault.pause
            if pause > _LONGEST_PAUSE:
                raise NetworkError(f"{host} asks for a pause of {pause / 60:.0f} minutes.", _RESUME)
            if number < _ATTEMPTS - 1:
                log.info("%s: %s. Trying again in %.0f s.", host, fault, pause)
                self._hold(pause)
        raise NetworkError(f"{url} failed {_ATTEMPTS} times ({fault}).", _RESUME)

    def _wait_for_turn(self, url: str) -> None:
        while True:
            with self._turns:
                wait = self._next_turn - time.monotonic()
                if wait <= 0:
                    self._next_turn = time.monotonic() + 60 / self.rate(url)
                    self.requests += 1
                    return
            if self._closed.wait(wait):
                raise NetworkError(f"The request to {url} was cancelled.")

    def _hold(self, seconds: float) -> None:
        with self._turns:
            self._next_turn = max(self._next_turn, time.monotonic() + seconds)


def _checked_rate(given: float | str | None) -> float | None:
    if given is None or given == "":
        return None
    try:
        rate = float(given)
    except ValueError:
        rate = 0
    if not rate > 0:
        raise SegueError(f"The rate {given!r} is not a positive number of requests a minute, such as {RATE}.")
    return rate


def _host(url: str) -> str:
    try:
        parsed = httpx.URL(url)
    except httpx.InvalidURL:
        parsed = httpx.URL()
    if parsed.scheme not in ("http", "https") or not parsed.host:
        raise NetworkError(f"{url!r} is not a web address. Give one that starts with https:// or http://.")
    return parsed.host


def _checked(response: httpx.Response) -> httpx.Response:
    status = f"{response.status_code} {response.reason_phrase}".strip()
    if response.status_code in (408, 429, 500, 502, 503, 504):
        raise _PassingError(f"it answered {status}", _retry_after(response, None))
    if not response.is_success:
        refused = response.status_code == httpx.codes.FORBIDDEN
        remedy = "Check the address" + (", and give your email with --contact." if refused else ".")
        kind = NotFoundError if response.status_code in (403, 404) else NetworkError
        raise kind(f"{response.url.copy_with(query=None)} answered {status}.", remedy)
    return response


def _retry_after(response: httpx.Response, default: float | None) -> float | None:
    """The pause that a server asks for, which it may give in seconds or as a date."""
    asked = response.headers.get("Retry-After", "").strip()
    if asked.isdecimal():
        return float(asked)
    date = parsedate_tz(asked)
    return max(0, mktime_tz(date) - time.time()) if date else default


def _has_sum(path: Path, checksum: str | None) -> bool:
    if checksum is None:
        return True
    with path.open("rb") as file:
        digest = hashlib.new("md5" if len(checksum) == 32 else "sha1", usedforsecurity=False)
        return hashlib.file_digest(file, lambda: digest).hexdigest() == checksum.lower()
