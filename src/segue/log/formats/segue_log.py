"""A log that Segue exported as JSON Lines: the person's own, or a friend's."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from segue.errors import SegueError
from segue.log.events import Event
from segue.log.names import Name
from segue.log.reading import File, Format, Reading, records, values
from segue.log.reading.formats import Restored
from segue.log.sharing import jsonlines
from segue.log.store.database import visibility_level

_RESTORED = "restored"


def read(file: File, reading: Reading) -> Iterator[Event]:
    yield from reading.each(file, records.lines(file, reading), partial(_line, reading.restored), unit="line")
    del reading.skipped[_RESTORED]


def _line(restored: Restored, line: Any) -> Event | str:
    if "segue_log" in line:
        if line["segue_log"] > jsonlines.VERSION:
            raise SegueError("it was exported by a newer Segue. Upgrade Segue to add it.")
        if line["audience"] != "private":
            restored.shared_by = values.required(line["person"], "person")
        restored.visibilities = {name: visibility_level(word) for name, word in line["sources"].items()}
    elif "correction" in line:
        given = line["correction"]
        texts = {field: values.text(given[field]) for field in Name._fields if field != "year"}
        name = Name(year=values.year(given["year"]) or 0, **texts)
        restored.corrections[name] = values.text(line["article"]) or None
    elif "shown" in line:
        shown = values.text(line["shown"]), values.whole(line["times"]), values.checked_time(line["last"])
        restored.shown.append(shown)
    else:
        return jsonlines.event_from(line)
    return _RESTORED


FORMATS = [Format("Segue's own JSON Lines", lambda file: file.has_keys("segue_log"), read)]
