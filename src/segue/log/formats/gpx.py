"""GPX 1.0 and 1.1: an event for each waypoint, and one for each track or route, at its first point."""

from collections.abc import Iterator
from functools import partial
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from segue.errors import SegueError
from segue.log.events import Event
from segue.log.reading import File, Format, Reading, places, values
from segue.text import after_last


def read(file: File, reading: Reading) -> Iterator[Event]:
    route: list[Event] = []
    try:
        with file.open() as stream:
            for number, (_, element) in enumerate(iterparse(stream), 1):
                tag = after_last(element.tag, "}")
                if tag in ("wpt", "trkpt", "rtept"):
                    unit = f"element {number}, point"
                    points = reading.each(file, [element], partial(_point, tag), unit=unit)
                    if tag == "wpt":
                        yield from points
                    else:
                        route.extend(points)
                    element.clear()
                elif tag in ("trk", "rte"):
                    yield from _route(route, values.text(element.findtext("{*}name")))
                    route.clear()
                    element.clear()
    except DefusedXmlException as error:
        problem = "it declares XML entities, which can expand without end. Export it again."
        raise SegueError(problem) from error
    except (ParseError, LookupError, ValueError) as error:
        reading.damaged(file, "from here on", error)
        yield from _route(route, "")


def _point(tag: str, element: Element) -> Event:
    position = values.position(element.attrib["lat"], element.attrib["lon"])
    time = values.written_time(values.text(element.findtext("{*}time")))
    if tag == "wpt":
        return places.visit("gpx", position, time, values.text(element.findtext("{*}name")))
    return places.fix("gpx", position, time)


def _route(points: list[Event], name: str) -> Iterator[Event]:
    if points:
        start = next((point.time for point in points if point.time), None)
        yield places.visit("gpx", values.position(points[0].latitude, points[0].longitude), start, name)
        yield from places.thinned(points)


def _recognises(file: File) -> bool:
    return file.head.startswith("<") and ("<gpx" in file.head or "<!DOCTYPE gpx" in file.head)


FORMATS = [Format("GPX", _recognises, read)]
