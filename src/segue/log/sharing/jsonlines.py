"""The log as JSON Lines. docs/privacy.md describes the format."""

import re
from collections.abc import Iterator
from typing import IO, Any

import orjson

from segue.errors import SegueError
from segue.log.events import KINDS, Event, Person, Precision, Stance, iso_time
from segue.log.names import Name
from segue.log.reading import values
from segue.log.references import Reference
from segue.log.store import Restored, Transaction, View, visibility_named
from segue.log.store.corrections import Correction
from segue.log.store.showings import Showing

VERSION = 1
_TIMES = ("time", "end", "rated")
_DEFAULTS = [(name, Event._field_defaults.get(name)) for name in Event._fields]


def write_lines(store: Transaction, file: IO[bytes]) -> None:
    file.writelines(orjson.dumps(line, option=orjson.OPT_APPEND_NEWLINE) for line in _lines(store))


def _lines(store: Transaction) -> Iterator[dict[str, Any]]:
    """A header that counts the other lines: events, corrections and, in a private export, showings."""
    view = View(store)
    visible = set(view.mentions["name"].tolist())
    others = [_correction(*pair) for number, pair in store.names.corrections().items() if number in visible]
    for result, times, last in store.showings.all() if store.audience == "private" else ():
        others.append({"shown": result.name, "item": result.item, "times": times, "last": last})
    sources = {name: source.visibility for name, source in store.sources().items()}
    header = {"segue_log": VERSION, "person": store.person, "audience": store.audience, "sources": sources}
    header["lines"] = int((~view.again).sum()) + len(others)
    yield header | ({"shared_by": friend} if (friend := store.imports.shared_by()) else {})
    articles = store.subjects.articles()
    for stored in store.events():
        yield _record_of(stored.event) | {"articles": articles.get(stored.subject, [])}
    yield from others


def _correction(name: Name, correction: Correction) -> dict[str, Any]:
    article, item = correction.meaning or (None, "")
    return {"correction": name._asdict(), "article": article, "item": item, "corrected": correction.time}


def shortfall(header: Any, lines: int, sources: set[str]) -> str:
    """What shows that an export is not whole, if anything. One of an older Segue does not count its lines."""
    if isinstance(expected := header.get("lines"), int):
        return f"it has {lines:,} of its {expected:,} lines" if lines < expected else ""
    missing = [name for name in header["sources"] if name not in sources and header["audience"] == "private"]
    return f"it has nothing of {', '.join(missing)}" if missing else ""


def read_line(line: Any, restored: Restored) -> Event | None:
    """A line's event. Any other line goes into `restored`. It may be anyone's, so every field is checked."""
    if "segue_log" in line:
        if line["segue_log"] > VERSION:
            raise SegueError("it was exported by a newer Segue. Upgrade Segue to add it.")
        if line["audience"] != "private" or "shared_by" in line:
            restored.shared_by = values.text(line.get("shared_by") or line.get("person")) or "someone"
        restored.visibilities = {name: visibility_named(word) for name, word in line["sources"].items()}
        restored.is_log = True
    elif "correction" in line:
        given = line["correction"]
        texts = {field: values.text(given[field]) for field in Name._fields if field != "year"}
        name = Name(year=values.year(given["year"]) or 0, **texts)
        meaning = _reference(line, "article") if line["article"] else None
        restored.corrections[name] = Correction(meaning, values.checked_time(line.get("corrected", 0)))
    elif "shown" in line:
        times, last = values.whole(line["times"]), values.checked_time(line["last"])
        restored.showings.append(Showing(_reference(line, "shown"), times, last))
    else:
        return _event_from(line)
    return None


def _reference(line: Any, name: str) -> Reference:
    return Reference(values.text(line[name]), values.text(line.get("item")))


def _record_of(event: Event) -> dict[str, Any]:
    """The fields that differ from their defaults."""
    record: dict[str, Any] = {
        name: value for (name, default), value in zip(_DEFAULTS, event, strict=True) if value != default
    }
    record.pop("precision", None)  # the spelling of the time tells it
    record["stance"] = event.stance.name.lower()
    record |= {name: iso_time(record[name], event.precision) for name in _TIMES if name in record}
    if event.earlier:
        record["earlier"] = [iso_time(time, event.precision) for time in event.earlier]
    return record | ({"people": [person._asdict() for person in event.people]} if event.people else {})


def _event_from(record: Any) -> Event:
    if record["kind"] not in KINDS or not re.fullmatch(r"[\w-]{1,40}", record["source"]):
        raise ValueError("its kind or source is not one that Segue writes")
    start, end, rated = (None if name not in record else _seconds(record[name]) for name in _TIMES)
    if end is not None and (start is None or end < start):
        raise ValueError("it ends before it starts")
    details = {
        values.text(name): _texts(value) if name in ("all_artists", "folders") else values.text(value)
        for name, value in record.get("details", {}).items()
    }
    return Event(
        record["source"],
        record["kind"],
        record["key"].encode().decode(),
        title=values.text(record.get("title")),
        creator=values.text(record.get("creator")),
        url=values.web_address(record.get("url")),
        identifier=values.text(record.get("identifier")),
        year=values.year(record.get("year")),
        tags=_texts(record.get("tags", ())),
        people=tuple(Person(*_texts([one["name"], one["address"]])) for one in record.get("people", ())),
        mentions=_texts(record.get("mentions", ())),
        details=details,
        stance=Stance[record["stance"].upper()],
        slot=values.whole(record.get("slot", 0), least=-(2**62), most=2**62),
        time=start,
        end=end,
        precision=_precision(record.get("time", "Z")),
        rating=values.rating(record.get("rating"), 1),
        repeats=values.whole(record.get("repeats", 1), least=0),
        rated=rated,
        private=bool(record.get("private")),
        earlier=tuple(map(_seconds, record.get("earlier", ()))),
        **(values.position(record["latitude"], record["longitude"]) if "latitude" in record else {}),
    )


def _precision(written: str) -> Precision:
    if "Z" in written:
        return Precision.SECOND
    return Precision.LOCAL if "T" in written else Precision.DAY


def _seconds(written: str) -> int:
    return values.written_time(written) or 0


def _texts(given: Any) -> tuple[str, ...]:
    return tuple(map(values.text, given))
