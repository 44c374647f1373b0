"""The events that a context picks, after section 5.4.1.4 of Loizou's thesis.

A place, a person or a calendar entry stands for intervals of time, and picks whatever happened in them.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import partial
from itertools import compress
from typing import TYPE_CHECKING

import numpy as np

from segue import matching
from segue.domains import Catalogue
from segue.errors import SegueError, UnknownNameError
from segue.log.contexts import Context
from segue.log.events import DAY, KINDS, Person
from segue.log.store import View
from segue.log.trips import during, entry_places, on_clock, on_trips
from segue.storage import Floats, Home, Mask
from segue.text import after_last, before
from segue.vocabulary import fold

if TYPE_CHECKING:
    from segue.matching import Gazetteer, Place

DEFAULT_RADIUS = 25.0  # kilometres around bare coordinates

_WORD = re.compile(r"[^\W_]+")
_KIND_WORDS: dict[str, tuple[str, ...]] = {kind: (kind,) for kind in KINDS} | {
    "music": ("track", "album", "artist"),
    "movie": ("film",),
    "tv": ("series", "episode"),
    "calendar": ("event",),
    "web": ("page",),
    "email": ("mail",),
    "game": ("game", "board game"),
}


def select(view: View, context: Context, catalogue: Catalogue, home: Home) -> Mask:
    """The events that tell of taste and pass every filter. A source that this log lacks has none."""
    is_situated = context.near or context.person or context.event or context.category
    filters = _situations(view, context, catalogue, home) if is_situated else plain_filters(view, context)
    masks = [view.counted, *filters]
    if context.sparql:
        from segue.log.sharing.sparql import select_events

        masks.append(select_events(view, catalogue, context.sparql))
    chosen: Mask = np.logical_and.reduce(masks)
    return chosen


def check_names(context: Context, known: Collection[str]) -> None:
    """Refuse a context that names any other source, or an unknown kind."""
    for word in (*context.source, *(word for word in context.without if not _kinds(word))):
        source_named(word, known)
    for word in context.kind:
        if not _kinds(word):
            raise UnknownNameError.among("kind", word, _KIND_WORDS)


def source_named(word: str, known: Collection[str]) -> str:
    """One of these sources, however it is spelled: `Last.fm` is `lastfm`."""
    for name in known:
        if fold(name) == fold(word):
            return name
    raise UnknownNameError.among("source", word, known)


def nothing_selected(context: Context) -> SegueError:
    return SegueError(f"This context selects nothing in the log: {context}.", "empty-context")


def _kinds(word: str) -> tuple[str, ...]:
    return _KIND_WORDS.get(word) or _KIND_WORDS.get(word.removesuffix("s"), ())


def plain_filters(view: View, context: Context) -> Iterator[Mask]:
    if context.source:
        yield view.from_source(*context.source)
    if context.kind:
        yield view.of_kind(*(kind for word in context.kind for kind in _kinds(word)))
    for word in context.without:
        yield ~(view.of_kind(*_kinds(word)) if _kinds(word) else view.from_source(word))
    if context.since or context.until:
        first, last = context.interval
        yield view.dated & (view.ends >= first) & (view.starts <= last)
    if context.weekday:  # 1 January 1970 was a Thursday
        yield view.dated & np.isin(np.arange(7), context.days)[(view.starts // DAY + 3) % 7]


def _situations(view: View, context: Context, catalogue: Catalogue, home: Home) -> Iterator[Mask]:
    """The filters of a context that names a place, a person or an entry. Days are those of the place."""
    gazetteer = matching.Gazetteer.open(home)
    places, entries = entry_places(view, catalogue, gazetteer), list(_entries(view, context))
    mail, meetings = _with_person(view, context.person) if context.person else (None, None)
    if context.near:
        place = gazetteer.at(*context.position) if context.position else gazetteer.find(context.near)
        view = on_clock(view, place.time_zone) if place else view
    else:
        anchors = np.logical_or.reduce(entries if meetings is None else [*entries, meetings])
        view = on_trips(view, _by_zone(view, anchors, places))
    yield from plain_filters(view, context)
    yield from (during(view, anchors) for anchors in entries)
    if mail is not None and meetings is not None:
        yield mail | during(view, meetings)
    if context.near:
        inside = partial(_inside, context, place, gazetteer)
        named = _naming_place(view, _spellings(context, place, catalogue))
        named |= _held(view, places, place, inside)
        located = ~np.isnan(view.events["latitude"])
        located[located] = inside(view.events["latitude"][located], view.events["longitude"][located])
        yield named | during(view, located, gap=DAY) | during(view, named & view.of_kind("event"))


def _entries(view: View, context: Context) -> Iterator[Mask]:
    if context.event:
        wanted, entries = _phrase(context.event), view.store.subjects.calendar_titles()
        yield view.about([entry for entry, title in entries if wanted in _phrase(title)])
    if context.category:
        wanted, entries = fold(context.category), view.store.subjects.calendar_categories()
        yield view.about([entry for entry, tag in entries if fold(tag) == wanted])


def _by_zone(view: View, anchors: Mask, places: Mapping[int, "Place"]) -> dict[str, Mask]:
    subjects = defaultdict(list)
    for subject in places.keys() & set(view.subjects[anchors].tolist()):
        subjects[places[subject].time_zone].append(subject)
    return {zone: view.about(own) for zone, own in sorted(subjects.items())}


def _inside(
    context: Context, place: "Place | None", gazetteer: "Gazetteer", latitudes: Floats, longitudes: Floats
) -> Mask:
    """Which positions are near the context's place."""
    if not (context.position or context.kilometres):
        return gazetteer.contains(place, latitudes, longitudes) if place else np.zeros(len(latitudes), bool)
    if not (centre := context.position or (place and (place.latitude, place.longitude))):
        remedy = "Give its coordinates, or leave the radius out."
        raise SegueError(f"{context.near!r} is no known place, so a radius has no centre. {remedy}")
    return matching.distance_km(latitudes, longitudes, *centre) <= (context.kilometres or DEFAULT_RADIUS)


def _held(
    view: View, places: Mapping[int, "Place"], near: "Place | None", inside: Callable[[Floats, Floats], Mask]
) -> Mask:
    """The calendar entries that took place there. One in `Portugal` may not have been in Lisbon."""
    known = {entry: place for entry, place in places.items() if place.level == "town" or place == near}
    positions = np.array([(place.latitude, place.longitude) for place in known.values()]).reshape(-1, 2)
    return view.about(list(compress(known, inside(*positions.T))))


def _spellings(context: Context, place: "Place | None", catalogue: Catalogue) -> set[str]:
    """A calendar may name a venue that the gazetteer lacks, so what was typed is one of them."""
    spellings = {context.near} if context.near and not context.position else set()
    if place:
        article = place.article(catalogue.vocabulary)
        spellings |= {place.name} | (set() if article is None else {catalogue.name(article)})
    return spellings


def _naming_place(view: View, spellings: set[str]) -> Mask:
    """Mail, calendar entries, photos and waypoints that name a place, even one that has no article."""
    names, venues = view.store.names.of_places(spellings), view.store.subjects.calendar_venues()
    phrases = [_phrase(spelling) for spelling in spellings]
    there = [entry for entry, venue in venues if any(phrase in _phrase(venue) for phrase in phrases)]
    return view.about(there) | (view.naming(names) & view.of_kind("mail", "event", "photo", "place"))


def _with_person(view: View, person: str) -> tuple[Mask, Mask]:
    """Their mail, which says nothing of what one was doing at the time, and the entries that do."""
    people, by_address = view.store.subjects.people(), "@" in person
    if by_address:
        named, addresses = set(), {after_last(person.lower(), "<").removeprefix("mailto:").strip(" >")}
    else:
        words = set(_phrase(person).split())
        named = {one for one in people if words and words <= _name_words(one)}
        addresses = {one.address for one in named if one.address}
    meant = (one for one in people if one in named or one.address in addresses)
    involved = view.about([subject for one in meant for subject in people[one]])
    mail = involved & view.of_kind("mail")
    return mail, involved & ~mail & (not (by_address and mail.any()))


def _name_words(person: Person) -> set[str]:
    return set(_phrase(person.name or before(person.address, "@")).split())


def _phrase(text: str) -> str:
    """Folded words with a space on each side, so that `in` finds whole words only."""
    return f" {' '.join(map(fold, _WORD.findall(text))) or text} "
