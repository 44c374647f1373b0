"""The log as RDF, in schema.org, FOAF, iCal and WGS84 terms."""

from collections.abc import Iterable, Iterator
from hashlib import sha1
from typing import IO, NamedTuple
from urllib.parse import quote

from segue.domains import Catalogue
from segue.errors import require
from segue.log.events import Event, Person, Precision, Stance, iso_time
from segue.log.store import Transaction

require("pyoxigraph", extra="rdf")

from pyoxigraph import Literal, NamedNode, Quad, RdfFormat, serialize  # noqa: E402

PREFIXES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "xsd": "http://www.w3.org/2001/XMLSchema#",
    "schema": "https://schema.org/",
    "foaf": "http://xmlns.com/foaf/0.1/",
    "ical": "http://www.w3.org/2002/12/cal/ical#",
    "geo": "http://www.w3.org/2003/01/geo/wgs84_pos#",
    "segue": "urn:segue:term:",
}


class _Type(NamedTuple):
    verb: str
    thing: str


_TYPES = {  # by kind
    "film": _Type("Watch", "schema:Movie"),
    "series": _Type("Watch", "schema:TVSeries"),
    "episode": _Type("Watch", "schema:TVEpisode"),
    "book": _Type("Read", "schema:Book"),
    "track": _Type("Listen", "schema:MusicRecording"),
    "album": _Type("Listen", "schema:MusicAlbum"),
    "artist": _Type("Listen", "schema:MusicGroup"),
    "page": _Type("View", "schema:WebPage"),
    "photo": _Type("Photograph", "schema:Photograph"),
    "mail": _Type("Communicate", "schema:EmailMessage"),
    "event": _Type("Join", "ical:Vevent"),
    "place": _Type("Arrive", "schema:Place"),
    "game": _Type("Play", "schema:VideoGame"),
    "board game": _Type("Play", "schema:Game"),
    "item": _Type("Consume", "schema:Thing"),
}
_ACTIONS = {
    Stance.LIKE: "Like",
    Stance.DISLIKE: "Dislike",
    Stance.WISH: "Want",
    Stance.LISTED: "Bookmark",
    Stance.FIX: "Travel",
}

Value = NamedNode | Literal | str | float | None
Facts = Iterable[tuple[str, Value]]


class LogGraph:
    """An event is a schema.org action, whose object is its subject."""

    def __init__(self, store: Transaction, catalogue: Catalogue) -> None:
        self._store = store
        self._base = f"urn:segue:{quote(store.person)}:"
        self._wiki = f"https://{catalogue.vocabulary.language}.wikipedia.org/wiki/"
        self._terms: dict[str, NamedNode] = {}

    def id_in(self, node: object, what: str) -> int | None:
        """The id behind the node of an `event` or a `subject`."""
        number = node.value.removeprefix(f"{self._base}{what}:") if isinstance(node, NamedNode) else ""
        return int(number) if number.isdecimal() and len(number) < 10 else None

    def write(self, file: IO[bytes], syntax: str) -> None:
        chosen = RdfFormat.TURTLE if syntax == "turtle" else RdfFormat.N_TRIPLES
        serialize(self.quads(), file, chosen, prefixes=PREFIXES)

    def quads(self) -> Iterator[Quad]:
        me, articles = NamedNode(f"{self._base}self"), self._store.subjects.articles()
        yield from self._say(me, [("rdf:type", self._term("foaf:Person")), ("foaf:nick", self._store.person)])
        current, thing, met = None, me, set[Person]()
        for number, subject, event in self._store.events():
            if subject != current:
                current, thing = subject, NamedNode(f"{self._base}subject:{subject}")
                yield from self._say(thing, self._subject(event, articles.get(subject, [])))
                for person in sorted(set(event.people) - met):
                    met.add(person)
                    yield from self._say(self._someone(person), self._acquaintance(person))
            yield from self._say(NamedNode(f"{self._base}event:{number}"), self._action(event, me, thing))

    def _action(self, event: Event, me: NamedNode, thing: NamedNode) -> Facts:
        verb = _ACTIONS.get(event.stance) or _TYPES[event.kind].verb
        yield "rdf:type", self._term(f"schema:{verb}Action")
        yield "schema:agent", me
        yield "schema:object", thing
        yield "segue:source", event.source
        yield "schema:startTime", self._time(event.time, event.precision)
        yield "schema:endTime", self._time(event.end, event.precision)
        yield "schema:ratingValue", event.rating
        yield "segue:repeats", event.repeats if event.repeats != 1 else None
        yield "geo:lat", event.latitude
        yield "geo:long", event.longitude

    def _subject(self, event: Event, articles: list[str]) -> Facts:
        yield "rdf:type", self._term(_TYPES[event.kind].thing)
        yield "schema:name", event.title
        yield "schema:creator", event.creator
        yield "schema:copyrightYear", event.year
        yield "schema:url", event.url
        yield "schema:identifier", event.identifier
        for article in articles:
            path = quote(article.replace(" ", "_"), safe="()',:!*;@$/")
            yield "schema:about", NamedNode(self._wiki + path)
        in_calendar = event.kind == "event"
        yield from (("ical:categories" if in_calendar else "schema:keywords", tag) for tag in event.tags)
        for place, person in enumerate(event.people):
            relation = "ical:attendee" if in_calendar else "schema:recipient" if place else "schema:sender"
            yield relation, self._someone(person)
        if in_calendar:
            yield "ical:summary", event.title
            yield "ical:location", event.details.get("location")
            yield "ical:dtstart", self._time(event.time, event.precision)
            yield "ical:dtend", self._time(event.end, event.precision)

    def _acquaintance(self, person: Person) -> Facts:
        yield "rdf:type", self._term("foaf:Person")
        yield "foaf:name", person.name
        if person.address:
            yield "foaf:mbox", NamedNode(f"mailto:{quote(person.address, safe='@+')}")

    def _someone(self, person: Person) -> NamedNode:
        identity = (person.address or person.name).encode()
        return NamedNode(f"{self._base}person:{sha1(identity, usedforsecurity=False).hexdigest()[:16]}")

    def _time(self, seconds: int | None, precision: Precision) -> Literal | None:
        """Always a dateTime, since SPARQL cannot compare one with a date."""
        if seconds is None:
            return None
        text = iso_time(seconds, Precision.LOCAL if precision == Precision.LOCAL else Precision.SECOND)
        return Literal(text, datatype=self._term("xsd:dateTime"))

    def _say(self, node: NamedNode, facts: Facts) -> Iterator[Quad]:
        for predicate, value in facts:
            if value is not None and value != "":
                term = value if isinstance(value, NamedNode | Literal) else Literal(value)
                yield Quad(node, self._term(predicate), term)

    def _term(self, name: str) -> NamedNode:
        if name not in self._terms:
            prefix, _, local = name.partition(":")
            self._terms[name] = NamedNode(PREFIXES[prefix] + local)
        return self._terms[name]
