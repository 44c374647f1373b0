"""Flickr's account data, with one JSON file for each photo."""

from collections.abc import Iterator
from typing import Any

from segue.log.events import Event, Precision
from segue.log.reading import File, Format, Reading, values


def read(file: File, reading: Reading) -> Iterator[Event]:
    return reading.each(file, [reading.document(file)], _photo, unit="photo")


def _photo(photo: Any) -> Event:
    geo = photo.get("geo")
    geo = geo[0] if geo and isinstance(geo, list) else geo
    position = values.position(geo["latitude"], geo["longitude"], per_degree=1e6) if geo else {}
    taken = photo.get("date_taken") or ""
    return Event(
        "flickr",
        "photo",
        values.required(photo["id"], "id"),
        values.text(photo.get("name")),
        tags=tuple(values.text(tag["tag"]) for tag in photo.get("tags") or ()),
        time=None if taken.startswith("0000") else values.written_time(taken),
        precision=Precision.LOCAL,
        private=photo.get("privacy", "public") != "public",
        **(position if any(position.values()) else {}),  # 0,0 stands for no position
    )


FORMATS = [Format("Flickr", lambda file: file.has_keys("id", "date_taken", "date_imported"), read)]
