"""Mail messages: splitting a mailbox, and finding the words that a message's author wrote.

Only headers are left to the `email` package. It parses a mailbox 28 times slower than this, and 7 times even
on each message's first 64 KB, which more than doubles an import. fast-mail-parser keeps up, but has no wheel
for Windows on ARM.
"""

import binascii
import html
import quopri
import re
from collections.abc import Iterator
from email.errors import HeaderParseError
from email.header import decode_header
from email.utils import getaddresses
from functools import lru_cache
from typing import IO

from segue.log.events import Person
from segue.log.reading import values
from segue.text import before

SEPARATOR = re.compile(rb"From (?:\S*) +(\w{3},? [^\r\n]{0,20}\d\d?:\d\d[^\r\n]{0,30})\r?\n")
LONGEST = 1 << 20  # bytes kept of a message. Its text comes before its attachments.
LONGEST_HEADER = 4000  # characters

_NEXT = re.compile(b"\n" + SEPARATOR.pattern)
_BLOCK = 1 << 22
_OVERLAP = 400
_TEXT = 1 << 16  # bytes read of a text part
_BLANK_LINE = re.compile(rb"\n\r?\n")
_HEADER = re.compile(
    rb"\n(from|to|cc|date|subject|message-id|delivered-to|content-(?:type|transfer-encoding|disposition)"
    rb"|list-(?:id|unsubscribe|post)|precedence|x-(?:gmail-labels|spam-flag|spam-status)):(.*(?:\n[ \t].*)*)",
    re.IGNORECASE,
)
_PARAMETER = r'(?i)\b{}\s*=\s*(?:"(?P<quoted>[^"]*)"|(?P<bare>[^\s;]*))'
_BOUNDARY, _CHARSET = (re.compile(_PARAMETER.format(name)) for name in ("boundary", "charset"))

_HTML_UNWRITTEN = re.compile(
    r"(?is)<(head|style|script|blockquote)\b.*?(?:</\1>|\Z)"
    r"|<(?:div|hr)\b[^<>]*(?:gmail_quote|signature|divRplyFwdMsg|moz-cite-prefix|yahoo_quoted).*"
)
_HTML_BREAK = re.compile(r"(?i)</?(?:br|p|div|tr|td|li|h\d)\b[^<>]*>")
_HTML_TAG = re.compile(r"<[^<>]*>")
_QUOTE = re.compile(
    r"\n(?:>(?!From ).*|(?:On|Am|Le|El|Em|Op|Il) .{0,200}\n?.{0,200}"
    r"(?:wrote|schrieb.{0,99}|écrit|escribió|escreveu|schreef.{0,99}|scritto)\s?:[ \t]*(?=\n))"
)
_ENDING = re.compile(  # a signature, a sign-off or an earlier message: nothing after it is news
    r"\n[ \t]*(?:(?:--|__+|(?i:(?:best|kind|warm|many|all the)? ?(?:regards|wishes|thanks|best)|cheers|love"
    r"|thank you|(?:yours )?sincerely|yours(?: truly| faithfully)?)[,.!]?)[ \t]*\n"
    r"|-{2,} ?(?i:original|forwarded|ursprüngliche)|Begin forwarded message|Sent from |Get Outlook for"
    r"|\*?(?:From|Von|De):.*\n\*?(?:Sent|Date|To|Gesendet|Envoyé|Enviado))"
)


def split_mailbox(stream: IO[bytes]) -> Iterator[tuple[int, bytes]]:
    """Each message from the stream's position on, cut to `LONGEST`, after its offset."""
    offset = position = stream.tell()  # of the message in hand, and of `window`
    kept, window = b"", b""
    while block := stream.read(_BLOCK):
        window, start = window + block, 0
        for found in _NEXT.finditer(window):
            yield offset, (kept + window[start : min(found.start(), start + LONGEST)])[:LONGEST]
            kept, start = b"", found.start() + 1
            offset = position + start
        end = max(start, len(window) - _OVERLAP)  # a separator may straddle two blocks
        kept = (kept + window[start : min(end, start + LONGEST)])[:LONGEST]
        window, position = window[end:], position + end
    if message := kept + window:
        yield offset, message


def parse(message: bytes) -> tuple[dict[str, str], bytes]:
    """The headers that matter, by lower-case name, and the body. Of repeated headers the first counts."""
    message = b"\n" + message
    blank = _BLANK_LINE.search(message)
    end, start = blank.span() if blank else (len(message), len(message))
    found = reversed(_HEADER.findall(message, 0, end))
    headers = {name.decode().lower(): " ".join(_decode(value).split()) for name, value in found}
    return headers, message[start:]


def words(header: str) -> str:
    """A header's text, with its encoded words decoded."""
    if "=?" in header:
        try:
            pieces = decode_header(header[:LONGEST_HEADER])
        except HeaderParseError:
            return values.text(header)
        header = "".join(
            piece if isinstance(piece, str) else _decode(piece, charset or "raw-unicode-escape")
            for piece, charset in pieces
        )
    return values.text(header)


@lru_cache(1 << 14)
def persons(header: str) -> tuple[Person, ...]:
    pairs = getaddresses([header]) if header else ()
    return tuple(
        Person(words(name).strip("'"), values.text(address).lower())
        for name, address in pairs
        if "@" in address
    )


def own_words(headers: dict[str, str], body: bytes) -> str:
    """The first text in a message, without what it quotes and without its signature."""
    text = "\n" + (_first_text(headers, body, depth=5) or "").replace("\r", "") + "\n"
    if ending := _ENDING.search(text, len(text) - len(text.lstrip())):  # an opening "Thanks!" ends nothing
        text = text[: ending.start()] + "\n"
    return _QUOTE.sub("\n", text).strip()


def _first_text(headers: dict[str, str], body: bytes, depth: int) -> str | None:
    described = headers.get("content-type", "text/plain")
    kind = before(described, ";").strip().lower()
    if kind.startswith("multipart/") and depth and (boundary := _parameter(_BOUNDARY, described)):
        _preamble, *pieces = body.split(b"--" + boundary.encode(), 20)
        parts = (part for _, _, part in (piece.partition(b"\n") for piece in pieces))
        return next(filter(None, (_first_text(*parse(part), depth - 1) for part in parts)), None)
    if kind not in ("text/plain", "text/html") or "attachment" in headers.get("content-disposition", ""):
        return None
    data, encoding = body[:_TEXT], headers.get("content-transfer-encoding", "").lower()
    if encoding == "base64":
        data = b"".join(data.split())
        try:
            data = binascii.a2b_base64(data[: len(data) // 4 * 4])
        except binascii.Error:
            return None
    elif encoding == "quoted-printable":
        data = quopri.decodestring(data)
    text = _decode(data, _parameter(_CHARSET, described) or "utf-8")
    if kind == "text/html":
        text = _HTML_BREAK.sub("\n", " ".join(_HTML_UNWRITTEN.sub("<br>", text).split()))
        text = html.unescape(_HTML_TAG.sub("", text))
    return text.strip()


def _parameter(pattern: re.Pattern[str], header: str) -> str:
    found = pattern.search(header)
    return found["quoted"] or found["bare"] or "" if found else ""


def _decode(data: bytes, charset: str = "utf-8") -> str:
    try:
        return data.decode(charset, "replace")
    except (LookupError, ValueError):  # mail names charsets that do not exist, such as unknown-8bit
        return data.decode(errors="replace")
