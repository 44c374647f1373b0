"""The records of a JSON file, in bounded memory. A damaged one does not take its neighbours with it.

ijson would stream an array too, but it takes four times as long, and stops at the first damage.
"""

import json
import re
from collections.abc import Callable, Generator, Iterator
from typing import Any

import orjson

from segue.storage.tables import limits
from segue.storage.tables.files import File, Lines

Reject = Callable[[str, str], None]
"""Is told where a damaged record is, and what is wrong. The record is skipped unless this raises."""

NOT_JSON = "is cut off, or is not valid JSON."

_BLOCK = 1 << 17  # characters
_FIRST_KEY = re.compile(r'\s*\{\s*("[^"\\]*")')
_NEXT_VALUE = re.compile(r"[^\s,]")
_DECODER = json.JSONDecoder()  # slower than orjson, but it reads NaN and says where a value ends


def document(file: File) -> Any:
    """A whole file as one value."""
    try:
        return json.loads(file.read_text())
    except (ValueError, RecursionError) as error:
        raise file.error(f"{NOT_JSON} Export it again.") from error


def lines(block: str, first: int, reject: Reject) -> Iterator[tuple[int, Any]]:
    """The values in some JSON Lines, each after its line's number."""
    for number, line in enumerate(block.split("\n"), first):
        try:
            yield number, orjson.loads(line)
        except ValueError:
            try:
                yield number, _DECODER.decode(line)
            except (ValueError, RecursionError):
                if line.strip():
                    reject(f"row {number}", f"it {NOT_JSON}")


def array(file: File, text: Lines, reject: Reject, key: str = "") -> Iterator[Any]:
    """The values in the array at the top of a file, or under a key near its start.

    Records begin with the same key, and a bare quote cannot occur in a string. So `},{"key"` is a place
    where the text can be cut into blocks, and from where reading can go on after damage.
    """
    pending = text.read(_BLOCK)
    if not (opening := re.search(rf'"{key}"\s*:\s*\[' if key else r"\A\s*\[", pending)):
        raise file.error("holds no list of records. Export it again.")
    pending = pending[opening.end() :]
    first = _FIRST_KEY.match(pending)
    boundary = re.compile(rf"\}}\s*,(?=\s*\{{\s*{re.escape(first[1]) if first else ''})")
    while True:
        more, rest = text.read(max(_BLOCK, len(pending))), ""
        if cut := boundary.search(more):
            more, rest = more[: cut.start() + 1], more[cut.start() + 1 :]
        pending += more
        if cut or not more:
            pending = yield from _block(pending, boundary, reject, last=not more)
            if pending.startswith("]"):
                break
            if not more:
                return reject("its end", "it is cut off. What came before the cut was read.")
        pending += rest
        if len(pending) > limits.MAX_RECORD:
            raise file.error(limits.LONG_RECORD)
    if not key and (pending[1:] + rest + text.read(_BLOCK)).strip():
        reject("its end", "more follows the list of records. Put each list in a file of its own.")


def _block(text: str, boundary: re.Pattern[str], reject: Reject, *, last: bool) -> Generator[Any, None, str]:
    """Yield some records. Return the rest: the array's end, or a record that was cut at a nested boundary."""
    try:
        yield from orjson.loads(f"[{text.lstrip().removeprefix(',')}]")
        return ""
    except orjson.JSONDecodeError:
        place = 0
    while start := _NEXT_VALUE.search(text, place):
        place = start.start()
        if text[place] == "]":
            return text[place:]
        try:
            record, place = _DECODER.raw_decode(text, place)
        except (ValueError, RecursionError) as error:
            if not last and getattr(error, "pos", 0) == len(text):
                return text[place:]
            reject(f"the record that starts {' '.join(text[place : place + 60].split())}", f"it {NOT_JSON}")
            if not (resume := boundary.search(text, place)):
                return "]" if last else ""
            place = resume.end()
        else:
            yield record
    return ""


def records(file: File, reject: Reject, key: str = "") -> Iterator[Any]:
    """The values of an array, or else of JSON Lines."""
    with file.text("replace") as text:
        if key or file.head.startswith("["):
            yield from array(file, text, reject, key)
            return
        first = 1
        for block in text.blocks(_BLOCK):
            yield from (record for _, record in lines(block, first, reject))
            first += block.count("\n")
