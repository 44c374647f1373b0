"""Mail, as mbox files or as a folder with a file for each message. Of a body, only names are kept."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from email.utils import mktime_tz, parsedate_tz
from functools import partial
from hashlib import blake2b
from itertools import islice
from zlib import crc32

from segue import matching
from segue.errors import Note
from segue.log.events import Event, Person
from segue.log.reading import File, Format, Outcome, Reading, messages, values
from segue.text import after_last

_SURVEY = 20_000  # messages of each file from which the person's addresses are worked out
_MARK = 2000  # bytes by which a sync knows that a mailbox has only grown
_SENT = {"sent", "sent mail", "sent items", "sent messages", "gesendet", "enviados", "envoyés", "verzonden"}
_SPAM = {"spam", "junk", "junk e-mail", "junk email"}
_TRASH = {"trash", "bin", "deleted items", "deleted messages"}
_TRASH_ABROAD = {"papierkorb", "corbeille", "papelera", "lixeira", "cestino", "prullenbak"}
_UNWANTED = _SPAM | _TRASH | _TRASH_ABROAD | {"draft", "drafts"}
_ZONE_BEFORE_YEAR = re.compile(r"([-+]\d{4}) (\d{4})")
_LOOSE_MESSAGE = re.compile(
    rb"(?is)(?=[\w-]+: )(?=.*^from: [^\n]*@)(?=.*^(?:to|message-id|date): )", re.MULTILINE
)


def read(files: Sequence[File], reading: Reading) -> Iterator[Event]:
    own = {address.strip().lower() for address in reading.options.addresses}
    if not own:
        own = set(reading.cursors.get("addresses") or _own_addresses(files))
        reading.cursors["addresses"] = sorted(own)
        reading.note(Note(f"Took {', '.join(sorted(own)[:5]) or 'no address'} to be yours.", "own-address"))
    for file in files:
        convert = partial(_message, own, _folders(file))
        yield from reading.each(file, _unread(file, reading), convert, unit="message")


def _unread(file: File, reading: Reading) -> Iterator[bytes]:
    """The messages from the last one read, which may have been half written then."""
    with file.open() as stream:
        if not messages.SEPARATOR.match(stream.read(_MARK)):
            stream.seek(0)
            yield stream.read(messages.LONGEST)
            return
        offset, length, mark = reading.cursors.get(str(file.path), (0, 0, 0))
        stream.seek(offset)
        stream.seek(offset if crc32(stream.read(length)) == mark else 0)
        for offset, message in messages.split_mailbox(stream):
            reading.cursors[str(file.path)] = [offset, len(message[:_MARK]), crc32(message[:_MARK])]
            yield message


def _own_addresses(files: Sequence[File]) -> set[str]:
    """Those that sent mail came from or that mail was delivered to, or else the one in most messages."""
    proven: set[str] = set()
    involved: Counter[str] = Counter()
    received: Counter[str] = Counter()
    for file in files:
        for message in islice(_unread(file, Reading()), _SURVEY):
            headers, _ = messages.parse(message)
            labels = _lowered(_labels(headers)) | _folders(file)
            if not labels & _UNWANTED:
                proven |= _addresses(headers, "from" if labels & _SENT else "delivered-to")
                involved.update(_addresses(headers, "from") | _addresses(headers, "to"))
                received.update(_addresses(headers, "to"))
    return proven or set(sorted(involved, key=lambda one: (-involved[one], -received[one], one))[:1])


def _message(own: set[str], folders: set[str], message: bytes) -> Outcome:
    headers, body = messages.parse(message)
    if "from" not in headers:
        raise ValueError("it has no sender")
    labels = _labels(headers)
    filed = _lowered(labels) | folders
    flagged = headers.get("x-spam-flag", headers.get("x-spam-status", "")).lower().startswith("yes")
    if flagged or filed & _UNWANTED:
        return "spam, trash or draft"
    if not (filed & _SENT or own & _addresses(headers, "from")):
        bulk = headers.get("precedence", "").lower() in ("bulk", "list", "junk")
        if bulk or any(name.startswith("list-") for name in headers):
            return "mailing list"
        if not own & _addresses(headers, "to"):
            return "not sent straight to you"
    title, time = messages.words(headers.get("subject", "")), _time(headers, message)
    identity = headers.get("message-id") or f"{headers['from']} {time} {title}"
    return Event(
        "mail",
        "mail",
        blake2b(identity.encode(), digest_size=12).hexdigest(),
        title,
        tags=labels,
        people=tuple(person for field in ("from", "to", "cc") for person in _persons(headers, field)),
        mentions=tuple(map(values.text, matching.find_names(messages.own_words(headers, body)))),
        time=time,
    )


def _time(headers: dict[str, str], message: bytes) -> int | None:
    """The Date header's or, where that is unsound or has no zone, the separator's."""
    separator = messages.SEPARATOR.match(message)
    received = _ZONE_BEFORE_YEAR.sub(r"\2 \1", separator[1].decode(errors="replace")) if separator else ""
    for written in (headers.get("date", ""), received):
        try:
            if parts := parsedate_tz(written):  # which takes a missing zone for UTC
                return values.unix_time(mktime_tz(parts))
        except (ValueError, IndexError, OverflowError):
            continue
    return None


def _persons(headers: dict[str, str], field: str) -> tuple[Person, ...]:
    return messages.persons(headers.get(field, "")[: messages.LONGEST_HEADER])


def _addresses(headers: dict[str, str], field: str) -> set[str]:
    return {person.address for person in _persons(headers, field)}


def _labels(headers: dict[str, str]) -> tuple[str, ...]:
    return values.split(messages.words(headers.get("x-gmail-labels", "")))


def _lowered(labels: Sequence[str]) -> set[str]:
    return {label.lower() for label in labels}


def _folders(file: File) -> set[str]:
    """The mail folder: a mailbox's own name, or that of the Maildir or Apple Mail folder around it."""
    path = file.path
    folder = path.parent.parent if path.parent.name in ("cur", "new") else path.parent
    names = (path.name, folder.name) if path.name == "mbox" or path.suffix != ".mbox" else (path.name,)
    return {after_last(name.lower().removesuffix(".mbox"), ".") for name in names}


def _recognises(file: File) -> bool:
    return bool(messages.SEPARATOR.match(file.start) or _LOOSE_MESSAGE.match(file.start))


FORMATS = [Format("mail (mbox, Maildir)", _recognises, read_together=read, takes=("addresses",))]
