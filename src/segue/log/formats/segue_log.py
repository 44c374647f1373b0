"""A log that Segue exported as JSON Lines: the person's own, or a friend's."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from segue.log.events import Event
from segue.log.reading import File, Format, Reading
from segue.log.sharing import jsonlines
from segue.log.store import Restored

_RESTORED = "restored"


def read(file: File, reading: Reading) -> Iterator[Event]:
    yield from reading.each(file, reading.records(file), partial(_line, reading.restored), unit="line")
    del reading.skipped[_RESTORED]


def _line(restored: Restored, line: Any) -> Event | str:
    return jsonlines.read_line(line, restored) or _RESTORED


FORMATS = [Format("Segue's own JSON Lines", lambda file: file.has_keys("segue_log"), read)]
