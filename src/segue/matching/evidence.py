"""What speaks for and against a candidate being the thing that is sought.

Each method of `Scorer` weighs one sort of evidence, and `score` adds them up. How well known a candidate
is counts only between equals, and is `Known.popularity`.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from segue.matching.classifier import Classifier
from segue.matching.clues import ENOUGH, NOTHING, RULED_OUT, Clue
from segue.matching.kinds import YEAR, kind_of
from segue.matching.known import Entity, Known, Listed
from segue.matching.names import Spelling
from segue.matching.names.people import are_alike, is_named_in, is_same_person, people_in
from segue.matching.records import Query
from segue.matching.typical import WHOLE_PAGE
from segue.vocabulary import fold, qualifier_of, without_qualifier

_NATIONALITY = re.compile(r"(?:an|ish|ese|ch|[A-Z]|\d)$")
_COUNTRIES = {"us": "american", "usa": "american", "uk": "british", "au": "australian"}
_PRINTING = 1500  # older works have no sure year, and their authors no one spelling
_UNLISTED = Listed()


class Sought(NamedTuple):
    """All that is known of the thing, from the query and from its name."""

    query: Query
    kind: str
    year: int
    brackets: tuple[str, ...] = ()  # what the name has in brackets, other than a year or a kind
    is_kind_given: bool = True  # by the caller, and not just read from the name
    is_forgiving: bool = False

    @property
    def needed(self) -> float:
        """The points of a match. It may lack a little when a person is shown it."""
        return ENOUGH - 0.5 * self.is_forgiving


class Candidate(NamedTuple):
    entity: Entity
    points: float
    notes: list[str]
    penalty: float = 0  # for the spelling that found it
    listed: Listed | None = None  # if it is an item of the kind sought
    year: int = 0
    dated: bool = False  # its year is exactly the one asked for
    section: bool = False  # it was reached by a redirect to one of its sections

    @property
    def reason(self) -> str:
        return ", ".join(filter(None, self.notes))


class Scorer:
    """Weighs candidates by kind, year, creator and what the name has in brackets."""

    def __init__(self, known: Known) -> None:
        self._vocabulary = known.vocabulary
        self.classifier = Classifier(known)
        self._people = lru_cache(1 << 14)(self._read_creator)

    def score(self, entity: Entity, spelling: Spelling, sought: Sought, penalty: float = 0) -> Candidate:
        """`penalty` is for any difference between the spelling and the entity's own title."""
        query, kind = sought.query, sought.kind or spelling.kind
        penalty += spelling.penalty
        if listed := entity.listed_as(kind):
            of_kind = Clue(6, f"a known {listed.kind} item")
        elif kind:
            of_kind = self.classifier.judge(entity, kind, guess=sought.is_kind_given)
        else:
            of_kind = Clue(ENOUGH + 1, "same name")
        if of_kind.points <= RULED_OUT:  # nothing can save it: a soundtrack shares its film's year
            return Candidate(entity, of_kind.points, [of_kind.note], penalty)
        facts = listed or entity.listed_as("") or _UNLISTED
        kind = kind or facts.kind or kind_of(entity.qualifier)
        wanted = sought.year or spelling.year
        year = self._year_of(entity, facts, kind, wanted) if kind != "music" else 0
        clues = [of_kind, _year(year, wanted, query.latest, kind)] if year else [of_kind]
        if query.creator and kind != "music":
            clues.append(self._creator(entity, facts, kind, query.creator))
        if spelling.hint:
            clues.append(self._borne_out(entity, facts, kind, spelling.hint) or Clue(2 * RULED_OUT))
        if sought.brackets and not fold(spelling.text).endswith(fold(sought.brackets[-1])):
            clues.append(self._brackets(entity, facts, kind, sought))
        points, notes = 0.0, [spelling.note]
        for clue in clues:
            points += clue.points
            notes.append(clue.note)
        return Candidate(entity, points - penalty, notes, penalty, listed, year, 0 != year == wanted)

    def _year_of(self, entity: Entity, facts: Listed, kind: str, wanted: int) -> int:
        """As an item, in its qualifier or description, or else its categories' nearest to the one wanted."""
        if facts.year or entity.article is None:
            return facts.year
        if dated := YEAR.search(entity.qualifier):
            return int(dated[0])
        if (definition := self.classifier.definition(entity.article)) and definition.year:
            return definition.year
        years = self.classifier.category_years(entity.article, kind)
        return min(years, key=lambda year: abs(year - wanted)) if years else 0

    def _read_creator(self, creator: str) -> tuple[list[str], list[int]]:
        """The folded names in a list of creators, and their articles."""
        keys = list(dict.fromkeys(map(fold, people_in(creator))))
        return keys, [article for key in keys for _, article in self._vocabulary.named(key)]

    def _creator(self, entity: Entity, facts: Listed, kind: str, creator: str) -> Clue:
        vocabulary, agrees = self._vocabulary, Clue(4, f"by {creator}")
        keys, people = self._people(creator)
        if not keys:
            return NOTHING
        others, _ = self._people(facts.creator)
        if others:
            same = are_alike(keys, others) or is_same_person(creator, facts.creator)
            against = -3.5 if 0 != facts.year < _PRINTING else -7  # Laozi is also Lao Tzu
            return agrees if same else Clue(against, f"by {facts.creator}, not {creator}")
        if entity.article is None:
            return NOTHING
        qualifier = entity.qualifier
        maker = " ".join(qualifier.split(" ")[:-1]) if kind_of(qualifier) else qualifier
        if maker[:1].isupper():
            if any(key.endswith(fold(maker)) for key in keys):
                return agrees
            if kind in ("book", "album", "song") and not _NATIONALITY.search(maker):
                return Clue(-5, f"by {maker}, not {creator}")
        if any(vocabulary.linked(entity.article, person) for person in people):
            return agrees
        if summary := vocabulary.summary(entity.article):
            if is_named_in(keys, fold(summary)):
                return agrees
            if (definition := self.classifier.definition(entity.article)) and definition.is_credited:
                return Clue(-5, f"its description does not name {creator}")
        links = vocabulary.links_from[entity.article]
        if len(links) >= WHOLE_PAGE:
            return Clue(-5 if qualifier else -3.5, f"not linked with {creator}")
        # With no redirects, Dostoyevsky does not lead to Dostoevsky.
        if are_alike(keys, [fold(without_qualifier(vocabulary.title(link))) for link in links.tolist()]):
            return agrees
        return Clue(-3.5, f"not linked with {creator}") if len(links) else NOTHING

    def _borne_out(self, entity: Entity, facts: Listed, kind: str, hint: str) -> Clue | None:
        """Whether some words after a name are in the candidate's qualifier, or name its creator."""
        words = {_COUNTRIES.get(word, word) for word in map(fold, hint.split())}
        labels = [qualifier_of(title) for title in (entity.name, *facts.titles)]
        fits = Clue(4, f"“{hint}” fits")
        if words <= set(map(fold, " ".join([*labels, facts.creator]).split())):
            return fits
        by = self._creator(entity, facts, kind, hint) if " " in hint and kind != "music" else NOTHING
        return fits if by.points > 0 else None

    def _brackets(self, entity: Entity, facts: Listed, kind: str, sought: Sought) -> Clue:
        """After a work's name they may hold another title. After an artist's, they tell namesakes apart."""
        for text in sought.brackets:
            if fits := self._borne_out(entity, facts, kind, text):
                return fits
        if kind in ("music", "") and not sought.year:
            return Clue(-4.5, f"nothing shows “{sought.brackets[0]}”")
        return NOTHING


def _year(year: int, wanted: int, latest: int, kind: str) -> Clue:
    if not wanted:
        return Clue(-6, f"dated {year}, after {latest}") if 0 < latest < year else NOTHING
    if max(year, wanted) < _PRINTING:
        return NOTHING
    gap = wanted - year
    if abs(gap) <= 1:  # festivals and foreign releases often straddle a new year
        return Clue(3 - 2 * abs(gap), f"dated {year}")
    later_edition = gap > 0 and kind in ("book", "album")
    return Clue(-2.5 if later_edition or abs(gap) == 2 else -6, f"dated {year}, not {wanted}")
