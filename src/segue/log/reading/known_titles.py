"""What the catalogue can tell about titles whose file does not say what they are."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from segue.errors import SegueError
from segue.log.events import Event
from segue.log.reading.formats import Reading
from segue.matching import Match, Matcher, Query
from segue.text import capitalised

_GUESSES = ("film", "series", "book", "artist")
_MUSIC = ("track", "album", "artist")
_LATIN = re.compile("[A-Za-z0-9]")
_SAMPLE = 100  # titles by which a file is judged
_FEWEST = 3  # bare titles that show anything about a file


class KnownTitles:
    """With no catalogue, it knows nothing and doubts nothing."""

    def __init__(self, reading: Reading) -> None:
        self._catalogue = reading.catalogue
        self._matcher = reading.catalogue and Matcher.of(reading.catalogue)

    def kinds(self, event: Event, among: Iterable[str] = _GUESSES) -> list[str]:
        """Those of which there is a work with this title, or the best of them if it has a year too."""
        matches = {kind: match for kind in among if _works(match := self._match(event, kind))}
        best = max((match.support for match in matches.values()), default=0) if event.year else 0
        return [kind for kind, match in matches.items() if match.support >= best]

    def has_title(self, title: str) -> bool:
        catalogue = self._catalogue
        return bool(catalogue and (catalogue.names.named(title) or catalogue.vocabulary.names.named(title)))

    def usual_kind(self, events: Sequence[Event]) -> str:
        """That of two thirds of the known titles, if one kind stands out so. A year makes a title telling."""
        sample = _sample(events)
        known = [kinds for kinds in map(self.kinds, sample) if kinds]
        counts = Counter(kind for kinds in known for kind in kinds)
        (kind, most), (_, second), *_ = *counts.most_common(2), ("", 0), ("", 0)
        fewest = 1 if all(event.year or event.creator for event in sample) else _FEWEST
        return kind if most > second and most >= max(fewest, 2 * len(known) / 3) else ""

    def require_works(self, events: Sequence[Event]) -> None:
        """Any text has lines, and any table a first column: a tenth must be works, or a third of a few."""
        sample = _sample(events)
        known = sum(map(self._is_work, sample))
        legible = sum(bool(_LATIN.search(event.title)) for event in sample)  # `Сталкер` shows nothing
        is_little = known < max(len(sample) / 10, min(_FEWEST, legible / 3))
        if self._catalogue and is_little and not self._are_all_of_a_kind(sample):
            examples = ", ".join(repr(event.title[:40]) for event in sample[:3])
            looked = f"{len(sample)} {'sampled ' * (len(sample) < len(events))}titles"
            problem = f"the catalogue knows {known} of its {looked}, which begin {examples}."
            raise SegueError(f"{problem} It may be no list of works.", "little-matched")

    def _are_all_of_a_kind(self, events: Sequence[Event]) -> bool:
        return any(all(self.kinds(event, [kind]) for event in events) for kind in _GUESSES)

    def _is_work(self, event: Event) -> bool:
        """`Milk` names a film, but alone on a line it more likely means what Wikipedia means by it."""
        kinds = _GUESSES if event.kind == "item" else [event.kind]
        works = {node for kind in kinds for node in _works(self._match(event, kind))}
        is_described = event.kind != "item" or event.year or event.creator or event.rating
        if is_described or not (works and self._catalogue):
            return bool(works)
        vocabulary = self._catalogue.vocabulary
        plain = self._catalogue.exact(capitalised(event.title))
        is_other_article = plain is not None and plain not in works and plain < len(vocabulary)
        return not is_other_article or bool(vocabulary.disambiguation[plain])

    def _match(self, event: Event, kind: str) -> Match:
        if not self._matcher:
            return Match(event.title, "none")
        if event.kind in _MUSIC:
            return self._matcher.match(Query(event.creator or event.title), "music")
        query = Query(event.title, event.year or 0, event.creator, ids=tuple(event.identifier.split()))
        return self._matcher.match(query, kind)


def _works(match: Match) -> tuple[int, ...]:
    """The work that was found, or the namesakes between which it is tied."""
    if match.node is not None:
        return (match.node,)
    return match.same if len(match.same) > 1 else ()


def _sample(events: Sequence[Event]) -> Sequence[Event]:
    return events[:: len(events) // _SAMPLE + 1]
