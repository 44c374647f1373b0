"""Wishes: what is on a watchlist or a to-read shelf, or was saved here, and has not been had since."""

from dataclasses import dataclass, replace

import numpy as np

from segue.domains import Catalogue
from segue.errors import SegueError
from segue.log.events import FEEDBACK, Event, Stance
from segue.log.profiles import Weigher
from segue.log.store import View
from segue.log.store.columns import UNDATED
from segue.matching import kind_name, parse_name

_EVENT_KINDS = {"music": "artist", "tv": "series"}


@dataclass(frozen=True)
class Wish:
    title: str
    kind: str  # as an event's
    creator: str
    year: int | None
    identifier: str
    name: str | None  # of the item or article that it is, as results have it
    source: str
    time: int | None

    def to_event(self) -> Event:
        about = (self.title, self.creator, self.year)
        event = Event(self.source, self.kind, self.title, *about, identifier=self.identifier)
        return event._replace(stance=Stance.WISH, time=self.time)


def wished_nodes(view: View, catalogue: Catalogue) -> frozenset[int]:
    if not (wishing := view.events["stance"] == Stance.WISH).any():
        return frozenset()
    weigher = Weigher(view, catalogue)
    return frozenset(weigher.meant(wishing).values()) - _had(view, weigher)


def refuse_if_had(view: View, node: int, catalogue: Catalogue) -> None:
    if node in _had(view, Weigher(view, catalogue)):
        problem = f"The log shows that you already know {catalogue.name(node)}, so it is no wish."
        raise SegueError(problem, "already-had")


def wishes(view: View, catalogue: Catalogue) -> list[Wish]:
    """Newest first, and each once, however many lists it is on."""
    weigher, wishing = Weigher(view, catalogue), view.events["stance"] == Stance.WISH
    meant, had, fulfilled = weigher.meant(wishing), _had(view, weigher), view.tally(view.counted)
    subjects, times = view.subjects[wishing].tolist(), view.events["time"][wishing].tolist()
    described = view.store.subjects.described(subjects)
    sources = {number: name for name, number in view.source_ids.items()}
    found: dict[object, Wish] = {}
    for time, subject in sorted(zip(times, subjects, strict=True), reverse=True):
        title, creator, year, identifier = described[subject]
        node, kind, source = meant.get(subject), view.kind_of[subject].decode(), view.source_of[subject]
        name = None if node is None else catalogue.name(node)
        wish = Wish(title, kind, creator, year, identifier, name, sources[source], _known(time))
        if node is None or kind in ("album", "track"):  # whose node is only their artist's
            if not fulfilled[subject]:
                found.setdefault((kind, title, creator, year), wish)
        elif node not in had:
            found.setdefault(node, _as_listed(wish, node, catalogue) if wish.source == FEEDBACK else wish)
    return list(found.values())


def _had(view: View, weigher: Weigher) -> set[int]:
    """To have visited a film's page, or to have mail about it, is not to have seen it."""
    return set(weigher.meant(view.counted).values())


def _known(time: int) -> int | None:
    return None if time == UNDATED else time


def _as_listed(saved: Wish, node: int, catalogue: Catalogue) -> Wish:
    """A saved wish, as its domain describes the item."""
    for domain, item in catalogue.listings(node):
        kind, parsed = kind_name(domain.about.kind or domain.name), parse_name(domain.title(item))
        places = np.flatnonzero(domain.by_identifier.items == item).tolist()
        identifiers = (domain.by_identifier.keys[place] for place in places)
        return replace(
            saved,
            title=parsed.title,
            kind=_EVENT_KINDS.get(kind, kind),
            creator=domain.creators[item],
            year=int(domain.years[item]) or parsed.year or None,
            identifier=next((key for key in identifiers if key.startswith(("imdb:", "isbn:"))), ""),
        )
    return saved
