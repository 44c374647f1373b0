"""The events that a context picks, after section 5.4.1.4 of Loizou's thesis.

A place, a person or a calendar entry stands for intervals of time, and picks whatever happened in them.
"""

import re
from collections.abc import Collection, Iterator

import numpy as np

from segue import matching
from segue.domains import Catalogue
from segue.errors import SegueError, UnknownNameError
from segue.log.contexts import Context
from segue.log.events import DAY, KINDS, Person
from segue.log.store import View
from segue.storage import Home, Mask
from segue.vocabulary import fold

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
    masks = [view.counted, *plain_filters(view, context), *_situations(view, context, catalogue, home)]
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
    if context.near:
        yield _near(view, context, catalogue, home)
    if context.person:
        yield _with_person(view, context.person)
    if context.event:
        wanted, entries = _phrase(context.event), view.store.subjects.calendar_titles()
        yield _during(view, view.about([entry for entry, title in entries if wanted in _phrase(title)]))
    if context.category:
        wanted, entries = fold(context.category), view.store.subjects.calendar_categories()
        yield _during(view, view.about([entry for entry, tag in entries if fold(tag) == wanted]))
    if context.sparql:
        from segue.log.sharing.sparql import select_events

        yield select_events(view, catalogue, context.sparql)


def _during(view: View, anchors: Mask, *, gap: int = 0) -> Mask:
    """The anchors, and all that overlaps them. Anchors less than `gap` apart form one interval."""
    timed = (anchors & view.dated).nonzero()[0]
    if not len(timed):
        return anchors
    timed = timed[view.starts[timed].argsort()]
    starts, reach = view.starts[timed], np.maximum.accumulate(view.ends[timed])
    first = np.append(True, starts[1:] - reach[:-1] >= gap)
    starts, ends = starts[first], reach[np.append(first[1:], True)]
    latest = starts.searchsorted(view.ends, "right") - 1
    mask: Mask = anchors | (view.dated & (latest >= 0) & (view.starts <= ends[latest]))
    return mask


def _near(view: View, context: Context, catalogue: Catalogue, home: Home) -> Mask:
    gazetteer = matching.Gazetteer.open(home)
    located = (~np.isnan(view.events["latitude"])).nonzero()[0]
    latitudes, longitudes = view.events["latitude"][located], view.events["longitude"][located]
    fixes = np.zeros(len(view.events), bool)
    centre, name, radius = context.position, context.near or "", context.kilometres
    place = gazetteer.at(*centre) if centre else gazetteer.find(name)
    if centre or radius:
        if not (centre := centre or (place and (place.latitude, place.longitude))):
            remedy = "Give its coordinates, or leave the radius out."
            raise SegueError(f"{name!r} is no known place, so a radius has no centre. {remedy}")
        fixes[located] = matching.distance_km(latitudes, longitudes, *centre) <= (radius or DEFAULT_RADIUS)
    elif place:
        fixes[located] = gazetteer.contains(place, latitudes, longitudes)
    spellings = set() if context.position else {name}  # a calendar may name a venue that the gazetteer lacks
    if place:
        article = place.article(catalogue.vocabulary)
        spellings |= {place.name} | (set() if article is None else {catalogue.name(article)})
    named = _naming_place(view, spellings)
    return named | _during(view, fixes, gap=DAY) | _during(view, named & view.of_kind("event"))


def _naming_place(view: View, spellings: set[str]) -> Mask:
    """Mail, calendar entries, photos and waypoints that name a place, even one that has no article."""
    names, venues = view.store.names.of_places(spellings), view.store.subjects.calendar_venues()
    phrases = [_phrase(spelling) for spelling in spellings]
    there = [entry for entry, venue in venues if any(phrase in _phrase(venue) for phrase in phrases)]
    return view.about(there) | (view.naming(names) & view.of_kind("mail", "event", "photo", "place"))


def _with_person(view: View, person: str) -> Mask:
    """Mail says nothing of what one was doing at the time, so only calendar entries give intervals."""
    people, by_address = view.store.subjects.people(), "@" in person
    if by_address:
        named, addresses = set(), {person.lower().rpartition("<")[2].removeprefix("mailto:").strip(" >")}
    else:
        words = set(_phrase(person).split())
        named = {one for one in people if words and words <= _name_words(one)}
        addresses = {one.address for one in named if one.address}
    meant = (one for one in people if one in named or one.address in addresses)
    involved = view.about([subject for one in meant for subject in people[one]])
    mail = involved & view.of_kind("mail")
    return mail if by_address and mail.any() else mail | _during(view, involved & ~mail)


def _name_words(person: Person) -> set[str]:
    return set(_phrase(person.name or person.address.partition("@")[0]).split())


def _phrase(text: str) -> str:
    """Folded words with a space on each side, so that `in` finds whole words only."""
    return f" {' '.join(map(fold, _WORD.findall(text))) or text} "
