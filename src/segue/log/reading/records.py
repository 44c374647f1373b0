"""The records of a JSON export, in bounded memory. A damaged one does not take its neighbours with it."""

import io
import json
import re
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from typing import IO, Any

import orjson

from segue.errors import SegueError
from segue.log.reading.files import File
from segue.log.reading.formats import Reading

MAX_RECORD = 1 << 26  # characters
_BLOCK = 1 << 17
_FIRST_KEY = re.compile(r'\s*\{\s*("[^"\\]*")')
_BETWEEN = re.compile(r"[\s,]*")
_NOT_JSON = "it is cut off, or is not valid JSON"


def document(file: File) -> Any:
    """A whole file as one value."""
    try:
        return json.loads(file.read().decode(file.encoding, "replace"))
    except (ValueError, RecursionError) as error:
        raise SegueError(f"{_NOT_JSON}. Export it again.") from error


def lines(file: File, reading: Reading) -> Iterator[Any]:
    """The values of JSON Lines."""
    with _text(file) as stream:
        for number, line in enumerate(iter(lambda: _bounded(stream.readline(MAX_RECORD + 1)), ""), 1):
            try:
                yield orjson.loads(line)
            except ValueError:
                if line.strip():
                    reading.damaged(file, f"line {number}", _NOT_JSON)


def array(file: File, reading: Reading, key: str = "") -> Iterator[Any]:
    """The objects in the array at the top of a file, or under a key near its start.

    Records begin with the same key, and a bare quote cannot occur in a string. So `},{"key"` is a place
    where the text can be cut into blocks, and from where reading can go on after damage.
    """
    with _text(file) as stream:
        text = stream.read(_BLOCK)
        opening = re.search(rf'"{key}"\s*:\s*\[' if key else r"\A\s*\[", text)
        if not opening:
            raise SegueError("it holds no list of records. Export it again.")
        text = text[opening.end() :]
        first = _FIRST_KEY.match(text)
        boundary = re.compile(rf"\}}\s*,(?=\s*\{{\s*{re.escape(first[1]) if first else ''})")
        while more := stream.read(max(_BLOCK, len(text))):
            if cut := boundary.search(more):
                if (yield from _block(text + more[: cut.start() + 1], boundary, file, reading)):
                    return
                text = more[cut.end() :]
            else:
                text = _bounded(text + more)
        if not (yield from _block(text, boundary, file, reading)):
            reading.note(f"{file.path.name} is cut off. What came before the cut was read.")


def _block(text: str, boundary: re.Pattern[str], file: File, reading: Reading) -> Generator[Any, None, bool]:
    """Yield some records, and return whether the array ended among them."""
    try:
        records = orjson.loads(f"[{text}]")
    except ValueError:
        pass
    else:
        yield from records
        return False
    decoder, place = json.JSONDecoder(), 0
    while (place := _BETWEEN.match(text, place).end()) < len(text):  # type: ignore[union-attr]
        if text[place] == "]":
            return True
        try:
            record, place = decoder.raw_decode(text, place)
        except (ValueError, RecursionError):
            reading.damaged(
                file, f"the record that starts {' '.join(text[place : place + 60].split())}", _NOT_JSON
            )
            if not (resume := boundary.search(text, place)):
                return text.rstrip().endswith("]")
            place = resume.end()
        else:
            yield record
    return False


def _bounded(text: str) -> str:
    if len(text) > MAX_RECORD:
        raise SegueError(f"one record is longer than the limit of {MAX_RECORD >> 20} MB. Export it again.")
    return text


@contextmanager
def _text(file: File) -> Iterator[IO[str]]:
    with io.TextIOWrapper(file.open(), file.encoding, errors="replace", newline="") as stream:
        yield stream
