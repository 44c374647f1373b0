"""What speaks for and against a candidate being the thing that is sought.

Evidence is counted in points, and docs/matching.md has the table. Each method of `Scorer` weighs one sort
of evidence, and `score` adds them up.
How well known a candidate is counts only between equals, and is `Known.fame`.
"""

import re
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

from segue.matching.definitions import Definition, definition_in
from segue.matching.kinds import YEAR, announces, is_built_in, is_minor_form, kind_of
from segue.matching.known import Entity, Known, Listed
from segue.matching.names import Spelling
from segue.matching.names.people import are_alike, is_named_in, is_same_person, people_in
from segue.matching.records import Query
from segue.matching.typical import WHOLE_PAGE, TypicalLinks, TypicalWords
from segue.vocabulary import fold, split_qualifier

ENOUGH = 3
DATED_ITEM = 9  # the points of an item with the very title and year
RULED_OUT = -4
_WORK_LIKE = re.compile(r"(?:The|An?) \S|.* (?:of|the|and|in|to|an?|for|on|with) |.*(?:'s|[:!?])(?: |$)")
_NATIONALITY = re.compile(r"(?:an|ish|ese|ch|[A-Z]|\d)$")
_COUNTRIES = {"us": "american", "usa": "american", "uk": "british", "au": "australian"}
_MUCH_LINKED = 20
_PRINTING = 1500  # older works have no sure year, and their authors no one spelling


class Clue(NamedTuple):
    points: float = 0
    note: str = ""


NOTHING = Clue()


class Sought(NamedTuple):
    """All that is known of the thing, from the query and from its name."""

    query: Query
    kind: str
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
    notes: tuple[str, ...]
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
        self._known = known
        self._vocabulary = known.vocabulary
        self._links = TypicalLinks(known.vocabulary)
        self._words = TypicalWords(known.vocabulary)
        self._definition = lru_cache(1 << 12)(self._read_definition)
        self._category = cache(self._read_category)
        self._telling = cache(self._is_telling)
        self._people = lru_cache(1 << 14)(self._read_creator)

    @cached_property
    def is_silent(self) -> bool:
        """Whether nothing could show a plain title's kind, as in a small table of links alone."""
        return not (self._known.kinds or len(self._vocabulary.category_names) or self._links.has_examples)

    def score(self, entity: Entity, spelling: Spelling, sought: Sought, penalty: float = 0) -> Candidate:
        """`penalty` is for any difference between the spelling and the entity's own title."""
        query, kind = sought.query, sought.kind or spelling.kind
        listed = next((one for one in entity.listed if one.kind == kind or not kind), None)
        qualifier = split_qualifier(entity.name)[1]
        of_kind = self._kind(entity, listed, kind, guess=sought.is_kind_given)
        if of_kind.points <= RULED_OUT:  # nothing can save it: a soundtrack shares its film's year
            return Candidate(entity, of_kind.points, (of_kind.note,))
        facts = listed or (entity.listed[0] if entity.listed else Listed())
        kind = kind or facts.kind or kind_of(qualifier)
        wanted = query.year or spelling.year
        year = self._year_of(entity, facts, kind, wanted) if kind != "music" else 0
        clues = [of_kind, _year(year, wanted, query.latest, kind)]
        if query.creator and kind != "music":
            clues.append(self._creator(entity, facts, kind, query.creator))
        if spelling.hint:
            clues.append(self._borne_out(entity, facts, kind, spelling.hint) or Clue(2 * RULED_OUT))
        if sought.brackets and not fold(spelling.text).endswith(fold(sought.brackets[-1])):
            clues.append(self._brackets(entity, facts, kind, sought))
        penalty += spelling.penalty
        points = sum(clue.points for clue in clues) - penalty
        notes = (spelling.note, *(clue.note for clue in clues))
        return Candidate(entity, points, notes, penalty, listed, year, dated=0 != year == wanted)

    def _read_definition(self, article: int) -> Definition | None:
        return definition_in(self._vocabulary.description(article), self._vocabulary.text(article))

    def _read_category(self, kind: str, category: int) -> int | None:
        """None unless a category announces this kind. Then the year that it gives, or else 0."""
        name = self._vocabulary.category_names[category]
        if not (announces(name, kind) if kind else kind_of(name)):
            return None
        return int(name[:4]) if YEAR.match(name) and not name.endswith("endings") else 0

    def _is_telling(self, category: int) -> bool:
        """Whether a category says what its articles are, as `1950 births` does and `Sand` does not."""
        name = self._vocabulary.category_names[category]
        return name.endswith((" births", " people")) or bool(kind_of(name))

    def _kind(self, entity: Entity, listed: Listed | None, kind: str, *, guess: bool) -> Clue:
        if listed:
            return Clue(6, f"a known {listed.kind} item")
        if not kind:
            return Clue(ENOUGH + 1, "same name")
        others = [
            one.kind for one in entity.listed if not kind.endswith(one.kind)
        ]  # `board game` is a `game`
        name, qualifier = split_qualifier(entity.name)
        if qualifier and entity.article is not None and announces(qualifier, kind):
            return self._kind_by_qualifier(entity.article, qualifier, kind)
        if kind == "tv" and "film" in others:  # film catalogues list miniseries, which their year shows
            return Clue(-0.5, "a known film item")
        if is_built_in(kind) and any(map(is_built_in, others)):
            return Clue(RULED_OUT, f"a known {others[0]} item")
        if entity.article is None:
            return Clue(RULED_OUT if any(map(is_built_in, others)) else ENOUGH, "an item of this name")
        if is_built_in(kind) and qualifier and kind_of(qualifier):
            return Clue(RULED_OUT, "its qualifier names another kind")
        if by_infobox := self._vocabulary.kinds(entity.article):
            if kind in by_infobox:
                return Clue(5, "its infobox fits")
            if is_built_in(kind) and all(map(is_built_in, by_infobox)):
                return Clue(RULED_OUT, f"its infobox is of another kind: {by_infobox[0]}")
        definition = self._definition(entity.article)
        if definition and definition.announces(kind):
            return Clue(5, "its description fits")
        if labelled := self._kind_by_categories(entity.article, kind):
            return labelled
        if definition and definition.is_telling and is_built_in(kind):
            return Clue(RULED_OUT, "its description does not fit")
        if kind != "music" and qualifier.rpartition(" ")[2].islower():  # artists' qualifiers are endless
            return Clue(RULED_OUT, "its qualifier names another kind")
        if len(others) < len(entity.listed) and not qualifier:
            return Clue(ENOUGH + 1, "an item of a wider kind")
        if not guess:  # learning a kind's links takes longer than someone who is typing should wait
            return Clue(ENOUGH - bool(qualifier), "nothing shows its kind")
        return self._kind_by_guess(entity.article, name, qualifier, kind)

    def _kind_by_qualifier(self, article: int, qualifier: str, kind: str) -> Clue:
        """`Heat (Goldman novel)` shows that other books have the name, which a vocabulary may lack."""
        has_rivals = kind == "book" and (qualifier[0].isupper() or is_minor_form(qualifier))
        if has_rivals and not (len(self._vocabulary.links_from[article]) or self._vocabulary.text(article)):
            return Clue(ENOUGH - 0.1, "other books may have this name")
        return Clue(5, "its qualifier fits")

    def _kind_by_categories(self, article: int, kind: str) -> Clue | None:
        categories = self._vocabulary.categories[article].tolist()
        others = [category for category in categories if self._category(kind, category) is None]
        fitting, contrary = len(categories) - len(others), sum(map(self._telling, others))
        if fitting and (fitting >= contrary or kind == "music"):  # singers also act and write
            return Clue(5, "its categories fit")
        return Clue(RULED_OUT, "its categories do not fit") if contrary or len(categories) >= 3 else None

    def _kind_by_guess(self, article: int, name: str, qualifier: str, kind: str) -> Clue:
        """With no label to go by: its links, its words, and how likely its name is to mean something else."""
        points = _distinctiveness(name, kind) - 2 * bool(qualifier) + 0.7 * self._words.leaning(article, kind)
        if (definition := self._definition(article)) and not (definition.year or definition.is_credited):
            points -= 2  # it is something else, such as a city
        leaning = self._links.leaning(article, kind)
        if leaning is None:  # with no links of its own, a much-linked title is seldom a work's
            points -= len(self._vocabulary.links_to[article]) > _MUCH_LINKED * (3 if kind == "music" else 1)
        else:
            points += 2 * leaning - 0.5
        # Films keep company with the people and places that they are named after, so it says nothing of them.
        if kind != "film" and 1.5 <= points < ENOUGH:
            points += 2.2 * self._links.company(article, kind) - 0.1
        note = "its links or words fit" if points >= ENOUGH else "nothing shows its kind"
        return Clue(min(max(points, RULED_OUT), ENOUGH + 1), note)

    def _year_of(self, entity: Entity, facts: Listed, kind: str, wanted: int) -> int:
        """As an item, in its qualifier or description, or else its categories' nearest to the one wanted."""
        if facts.year or entity.article is None:
            return facts.year
        if dated := YEAR.search(split_qualifier(entity.name)[1]):
            return int(dated[0])
        if (definition := self._definition(entity.article)) and definition.year:
            return definition.year
        categories = self._vocabulary.categories[entity.article].tolist()
        years = [year for category in categories if (year := self._category(kind, category))]
        return min(years, key=lambda year: abs(year - wanted), default=0)

    def _read_creator(self, creator: str) -> tuple[list[str], list[int]]:
        """The folded names in a list of creators, and their articles."""
        keys = list(dict.fromkeys(map(fold, people_in(creator))))
        return keys, [article for key in keys for _, article in self._vocabulary.named(key)]

    def _creator(self, entity: Entity, facts: Listed, kind: str, creator: str) -> Clue:
        vocabulary, agrees = self._vocabulary, Clue(4, f"by {creator}")
        keys, people = self._people(creator)
        if not keys:
            return NOTHING
        if self._people(facts.creator)[0]:
            same = are_alike(keys, self._people(facts.creator)[0]) or is_same_person(creator, facts.creator)
            against = -3.5 if 0 != facts.year < _PRINTING else -7  # Laozi is also Lao Tzu
            return agrees if same else Clue(against, f"by {facts.creator}, not {creator}")
        if entity.article is None:
            return NOTHING
        qualifier = split_qualifier(entity.name)[1]
        maker = qualifier.rpartition(" ")[0] if kind_of(qualifier) else qualifier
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
            if (definition := self._definition(entity.article)) and definition.is_credited:
                return Clue(-5, f"its description does not name {creator}")
        links = vocabulary.links_from[entity.article]
        if len(links) >= WHOLE_PAGE:
            return Clue(-5 if qualifier else -3.5, f"not linked with {creator}")
        # With no redirects, Dostoyevsky does not lead to Dostoevsky.
        if are_alike(keys, [fold(split_qualifier(vocabulary.title(link))[0]) for link in links.tolist()]):
            return agrees
        return Clue(-3.5, f"not linked with {creator}") if len(links) else NOTHING

    def _borne_out(self, entity: Entity, facts: Listed, kind: str, hint: str) -> Clue | None:
        """Whether some words after a name are in the candidate's qualifier, or name its creator."""
        words = {_COUNTRIES.get(word, word) for word in map(fold, hint.split())}
        labels = [split_qualifier(title)[1] for title in (entity.name, *facts.titles)]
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
        if kind in ("music", "") and not sought.query.year:
            return Clue(-4.5, f"nothing shows “{sought.brackets[0]}”")
        return NOTHING


def _year(year: int, wanted: int, latest: int, kind: str) -> Clue:
    if not wanted:
        return Clue(-6, f"dated {year}, after {latest}") if 0 < latest < year else NOTHING
    if not year or max(year, wanted) < _PRINTING:
        return NOTHING
    gap = wanted - year
    if abs(gap) <= 1:  # festivals and foreign releases often straddle a new year
        return Clue(3 - 2 * abs(gap), f"dated {year}")
    later_edition = gap > 0 and kind in ("book", "album")
    return Clue(-2.5 if later_edition or abs(gap) == 2 else -6, f"dated {year}, not {wanted}")


def _distinctiveness(name: str, kind: str) -> float:
    """Points for a name that is unlikely to be the name of anything else."""
    words = name.split()
    if len(words) == 1:
        return 2 if kind == "music" else 2.4
    if all(word.islower() for word in words[1:]):
        return 1  # Wikipedia writes the names of plain things in sentence case
    if kind != "music" and (len(words) > 3 or _WORK_LIKE.match(name)):
        return 3.5
    return 2.9  # it may be a person or a place
