"""A log that Segue exported as JSON Lines: the person's own, or a friend's."""

from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import Any

from segue.errors import Note, SegueError
from segue.log.events import Event
from segue.log.reading import File, Format, Reading
from segue.log.sharing import jsonlines
from segue.log.store import Restored

_RESTORED = "restored"


def read(file: File, reading: Reading) -> Iterator[Event]:
    """What is left of one that was cut short is restored, since it may be all that there is."""
    lines = reading.records(file)
    header, count, sources = next(lines, None), 0, set()
    convert = partial(_line, reading.restored)
    for event in reading.each(file, chain([header], lines), convert, unit="line"):
        sources.add(event.source)
        count += 1
        yield event
    if not reading.restored.is_log:
        raise SegueError("its first line is damaged, so nothing shows whose log it is.")
    count += reading.skipped.pop(_RESTORED) - 1
    if missing := jsonlines.shortfall(header, count, sources):
        problem = f"{file.path.name} is incomplete, as if cut short: {missing}. The rest is restored."
        reading.problems.insert(0, Note(problem, "incomplete-backup"))


def _line(restored: Restored, line: Any) -> Event | str:
    return jsonlines.read_line(line, restored) or _RESTORED


FORMATS = [Format("Segue's own JSON Lines", lambda file: file.has_keys("segue_log"), read)]
