"""The one way that Segue reaches the network: identified, paced, and retried after transient faults."""

import hashlib
import logging
import math
import os
import re
import time
from collections.abc import Callable, Mapping
from email.utils import mktime_tz, parsedate_tz
from pathlib import Path
from typing import Any, Self, TypeVar
from urllib.parse import quote

import httpx2
import tenacity
from socksio import SOCKSError

from segue.errors import SegueError
from segue.progress import progress_bar
from segue.storage.atomic import replace
from segue.version import __version__

T = TypeVar("T")
log = logging.getLogger(__name__)

SERVICES = {
    "api": "https://en.wikipedia.org/w/api.php",
    "wikidata": "https://query.wikidata.org/sparql",
    "dumps": "https://dumps.wikimedia.org",
    "grouplens": "https://files.grouplens.org/datasets",
    "goodbooks": "https://raw.githubusercontent.com/zygmuntz/goodbooks-10k/master",
    "listenbrainz": "https://data.metabrainz.org/pub/musicbrainz/listenbrainz",
}

# Wikimedia's robot policy (2026): requests a minute with and without a contact, and seconds.
RATE, ANONYMOUS_RATE = 200, 10
_RATE_OF_OTHER_SERVICES = 60
_SLOW_REPLY, _REST_AFTER_SLOW_REPLY = 1, 5
_WIKIMEDIA = re.compile(r"(?:.*\.)?wiki(?:pedia|media|data)\.org")
_CONTACT = re.compile(r"\S@\S+\.\w|https?://\S|; ?User:\S|\[\[User:\S")
_PLACEHOLDER = re.compile(r"[@./]example\.(?:com|org|net)\b", re.IGNORECASE)
_LONGEST_CONTACT = 400  # bytes; Wikimedia ignores a User-Agent of over 512

_ATTEMPTS = 7
_BUSY_ATTEMPTS = 120  # a wiki's replicas can lag for minutes, and it asks for 5 s each time
_BACKOFF = tenacity.wait_exponential(multiplier=0.5, max=32)
_LONGEST_PAUSE = 600  # seconds


class NetworkError(SegueError):
    """A server could not be reached, or did not give what was asked."""


class _TransientError(Exception):
    """A fault that may be gone after a pause."""

    def __init__(self, problem: str, pause: float | None = None, attempts: int = _ATTEMPTS) -> None:
        super().__init__(problem)
        self.pause, self.attempts = pause, attempts


def identifies(contact: str) -> bool:
    """Whether Wikimedia gives this contact an allowance of its own. A bare name gets none."""
    return bool(_CONTACT.search(contact)) and not _PLACEHOLDER.search(contact)


class Client:
    """Sends one request at a time, paced and retried.

    `contact` is the operator's email or web address (default: `SEGUE_CONTACT`). `rate` is in requests
    a minute (default: `SEGUE_RATE`, else Wikimedia's published limit). `addresses` replaces any of
    `SERVICES` (default: a variable such as `SEGUE_API_URL`).
    """

    def __init__(
        self,
        *,
        contact: str | None = None,
        rate: float | None = None,
        addresses: Mapping[str, str | None] | None = None,
    ) -> None:
        self.contact = (contact or os.environ.get("SEGUE_CONTACT", "")).strip()
        self.addresses = {name: _address(name, (addresses or {}).get(name)) for name in SERVICES}
        self._rate = _checked_rate(os.environ.get("SEGUE_RATE") if rate is None else rate)
        self._next_turn = -math.inf
        self._reached: set[str] = set()
        who = quote(self.contact, safe=" @:/;,+=?&~%[]") or "no contact given"
        if len(who) > _LONGEST_CONTACT:
            raise SegueError("The contact is too long. Give just your email or web address.")
        try:
            self._http = httpx2.Client(
                headers={"User-Agent": f"Segue/{__version__} ({who}) httpx2/{httpx2.__version__}"},
                timeout=httpx2.Timeout(65, connect=4),  # Wikidata gives a query 60 s
                follow_redirects=True,
            )
        except (ValueError, httpx2.InvalidURL) as error:
            remedy = "It must start with http://, https://, socks5:// or socks5h://."
            raise SegueError(
                f"The proxy in ALL_PROXY, HTTPS_PROXY or HTTP_PROXY is unusable. {remedy}"
            ) from error

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._http.close()

    def rate(self, url: str) -> float:
        """The requests a minute that this address will be sent."""
        if self._rate or not _WIKIMEDIA.fullmatch(_host(url)):
            return self._rate or RATE
        if not identifies(self.contact):
            return ANONYMOUS_RATE
        return RATE if url.endswith("/api.php") else _RATE_OF_OTHER_SERVICES

    def text(self, url: str) -> str:
        return self._retry(url, lambda: _checked(self._http.get(url)).text)

    def json(self, url: str, parameters: Mapping[str, str] | None = None, *, post: bool = False) -> Any:
        """A JSON reply. With `post` the parameters go in the body, where their length is no problem."""

        def attempt() -> Any:
            response = (
                self._http.post(url, data=parameters) if post else self._http.get(url, params=parameters)
            )
            # A rate that was chosen for some other wiki is all that its operator asks.
            under_policy = url.endswith("/api.php") and (not self._rate or _WIKIMEDIA.fullmatch(_host(url)))
            if under_policy and response.elapsed.total_seconds() > _SLOW_REPLY:
                self._hold(_REST_AFTER_SLOW_REPLY)
            return _parsed(url, _checked(response))

        return self._retry(url, attempt)

    def download(self, url: str, path: Path, *, checksum: str | None = None, most: float = math.inf) -> None:
        """Fetch a file unless it is there already. `path` only ever holds a whole file.

        `checksum` is its SHA-1 or MD5 in hex. With `most`, about that many bytes stand for the whole.
        """
        if path.exists() and _has_sum(path, checksum):
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        partial, etag = (path.with_name(f"{path.name}.{suffix}") for suffix in ("partial", "etag"))
        self._retry(url, lambda: self._continue(url, partial, etag, most, checked=checksum is not None))
        etag.unlink(missing_ok=True)
        if not _has_sum(partial, checksum):
            partial.unlink()
            problem = f"{url} does not match its published checksum, and was discarded."
            raise NetworkError(f"{problem} Try again, or use another mirror.")
        replace(partial, path)

    # No library does this part: cut off halfway, pooch and pypdl (on one connection) start again at byte 0.
    def _continue(self, url: str, partial: Path, etag: Path, most: float, *, checked: bool) -> None:
        """Add to a partial file, if either its ETag or a checksum will show that it has not changed."""
        headers = {"Accept-Encoding": "identity"}
        known = etag.read_text(encoding="utf-8") if etag.exists() else ""
        held = partial.stat().st_size if partial.exists() and (known or checked) else 0
        if held:
            headers |= {"Range": f"bytes={held}-"} | ({"If-Range": known} if known else {})
        with self._http.stream("GET", url, headers=headers) as response:
            span = response.headers.get("Content-Range", "")
            if span == f"bytes */{held}":
                return
            resumed = response.status_code == httpx2.codes.PARTIAL_CONTENT
            if held and (response.status_code == 416 or (resumed and not span.startswith(f"bytes {held}-"))):
                partial.unlink()
                raise _TransientError("it cannot resume the file", 0)
            _checked(response)
            start, length = held if resumed else 0, int(response.headers.get("Content-Length", 0))
            with (
                partial.open("ab" if resumed else "wb") as file,
                progress_bar(
                    partial.stem, int(min(start + length, most)) if length else None, done=start
                ) as advance,
            ):
                stamp = response.headers.get("ETag") or response.headers.get("Last-Modified", "")
                etag.write_text(stamp, encoding="utf-8")
                for piece in response.iter_bytes():
                    advance(file.write(piece))
                    if file.tell() >= most:
                        break

    def _retry(self, url: str, attempt: Callable[[], T]) -> T:
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(_TransientError),
            wait=lambda state: _BACKOFF(state) if _fault(state).pause is None else _fault(state).pause,
            stop=lambda state: state.attempt_number >= _fault(state).attempts,
            before_sleep=lambda state: log.info(
                "%s: %s. Trying again in %.0f s.", _host(url), _fault(state), state.upcoming_sleep
            ),
            sleep=self._hold,
        )
        try:
            return retrying(lambda: self._attempt(url, attempt))
        except tenacity.RetryError as error:
            last = error.last_attempt
            problem = f"{url} failed {last.attempt_number} times ({last.exception()})."
            raise NetworkError(problem, "try-later") from error

    def _attempt(self, url: str, attempt: Callable[[], T]) -> T:
        host = _host(url)
        time.sleep(max(self._next_turn - time.monotonic(), 0))
        self._hold(60 / self.rate(url))
        was_reached = host in self._reached
        self._reached.add(host)
        try:
            return attempt()
        except (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError, SOCKSError) as error:
            if was_reached:
                raise _TransientError("the connection failed") from error
            self._reached.remove(host)  # no network, or a bad certificate: waiting will not help
            raise NetworkError(f"Cannot reach {url} ({error}).", "offline") from error
        except httpx2.TooManyRedirects as error:
            raise NetworkError(f"{url} redirects without end. Check the address.") from error
        except httpx2.RequestError as error:
            raise _TransientError("the connection dropped") from error

    def _hold(self, seconds: float) -> None:
        self._next_turn = max(self._next_turn, time.monotonic() + seconds)


def _address(service: str, given: str | None) -> str:
    return (given or os.environ.get(f"SEGUE_{service.upper()}_URL") or SERVICES[service]).strip().rstrip("/")


def _fault(state: tenacity.RetryCallState) -> Any:
    return state.outcome and state.outcome.exception()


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
        parsed = httpx2.URL(url)
    except httpx2.InvalidURL:
        parsed = httpx2.URL()
    if parsed.scheme not in ("http", "https") or not parsed.host:
        raise NetworkError(f"{url!r} is not a web address. Give one that starts with https:// or http://.")
    return parsed.host


def _checked(response: httpx2.Response) -> httpx2.Response:
    status = f"{response.status_code} {response.reason_phrase}".strip()
    if response.status_code in (408, 429, 500, 502, 503, 504):
        raise _TransientError(f"it answered {status}", _retry_after(response, None))
    if not response.is_success:
        cause = {403: "forbidden", 404: "not-found"}.get(response.status_code, "")
        raise NetworkError(
            f"{response.url.copy_with(query=None)} answered {status}. Check the address.", cause
        )
    return response


def _parsed(url: str, response: httpx2.Response) -> Any:
    """The JSON of a reply, unless it is one of the errors that the Action API sends with status 200."""
    try:
        reply = response.json()
    except ValueError:
        raise NetworkError(f"{url} did not answer in JSON. Check the address.") from None
    error = reply.get("error") if isinstance(reply, dict) else None
    if not isinstance(error, dict):
        return reply
    code = str(error.get("code"))
    if code in ("maxlag", "ratelimited", "readonly"):
        raise _TransientError(f"it is busy: {code}", _retry_after(response, 5), _BUSY_ATTEMPTS)
    if code.startswith("internal_api_error"):
        raise _TransientError(f"it answered {code}", _retry_after(response, None))
    raise NetworkError(f"{url} refused a request: {error.get('info', error)}")


def _retry_after(response: httpx2.Response, default: float | None) -> float | None:
    """The pause that a server asks for, which it may give in seconds or as a date."""
    asked = response.headers.get("Retry-After", "").strip()
    if date := parsedate_tz(asked):
        asked = str(max(0, math.ceil(mktime_tz(date) - time.time())))
    if not asked.isdecimal():
        return default
    if (pause := float(asked)) > _LONGEST_PAUSE:
        raise NetworkError(f"{response.url.host} asks for a pause of {pause / 60:.0f} minutes.", "try-later")
    return pause


def _has_sum(path: Path, checksum: str | None) -> bool:
    if checksum is None:
        return True
    with path.open("rb") as file:
        digest = hashlib.new("md5" if len(checksum) == 32 else "sha1", usedforsecurity=False)
        return hashlib.file_digest(file, lambda: digest).hexdigest() == checksum.lower()
